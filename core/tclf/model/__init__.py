"""One deployable model: its scores, its file and its explanations."""

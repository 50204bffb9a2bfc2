"""The Python interface, which joins workflows to their reports."""

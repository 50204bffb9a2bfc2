"""The formats of particular tools: one module for each."""

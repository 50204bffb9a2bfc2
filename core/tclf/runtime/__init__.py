"""The definition of a saved model's answers, in NumPy and regex alone.

`tclf export` copies this package, so it imports nothing else of tclf, and itself only relatively.
"""

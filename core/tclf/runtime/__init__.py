"""The definition of a saved model's answers, in NumPy and regex alone.

`tclf export` copies this package and `base/errors.py`, so it imports only those, and relatively.
"""

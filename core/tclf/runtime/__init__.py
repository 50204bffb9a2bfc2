"""The definition of a saved model's answers, in NumPy and regex alone.

`tclf export` copies this package and `InputError`, so it imports no more of tclf, and relatively.
"""

"""A student's own algorithm, from a Python file, as one more demo."""

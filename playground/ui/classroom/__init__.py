"""Lessons in the window: going through one, presenting it, editing it and printing it."""

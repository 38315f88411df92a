"""Regression."""

__all__: list[str] = []

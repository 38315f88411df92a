"""Neighbors."""

__all__: list[str] = []

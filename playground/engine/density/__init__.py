"""Density."""

__all__: list[str] = []

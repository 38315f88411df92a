"""Projection."""

__all__: list[str] = []

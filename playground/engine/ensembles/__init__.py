"""Ensembles."""

__all__: list[str] = []

"""Evaluation."""

__all__: list[str] = []

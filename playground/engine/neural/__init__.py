"""Neural networks."""

__all__: list[str] = []

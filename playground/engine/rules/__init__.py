"""Association rules."""

__all__: list[str] = []

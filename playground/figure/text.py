"""One way to write numbers, everywhere."""

import math

UNDEFINED = "undefined"


def number(value: float | None, digits: int = 3) -> str:
    """About `digits` significant figures, with a true minus sign: 0.123, −45.6, 12,345, 1.2e−9."""
    if value is None or math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    value = float(value)
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        text = f"{float(mantissa):g}e{int(exponent)}"
    else:
        decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
        text = f"{value:,.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if decimals else text
    return text.replace("-", "−")


def fixed(value: float | None, decimals: int = 3) -> str:
    """A score on a known scale, such as an AUC, at a steady width."""
    if value is None or math.isnan(value):
        return UNDEFINED
    if abs(value) >= 1e4:
        return number(value)
    return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−")


def percent(share: float | None, decimals: int = 1) -> str:
    return UNDEFINED if share is None or math.isnan(share) else f"{fixed(100 * share, decimals)}%"


def count(amount: int, noun: str, plural: str | None = None) -> str:
    """1 point, 2,000 points."""
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listing(names: list[str], most: int = 4) -> str:
    """a, b and c."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"

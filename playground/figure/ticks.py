"""Where an axis has its ticks and what they say."""

import math

from playground.figure.panels import Axis
from playground.figure.text import number


def ticks(axis: Axis, start: float, end: float, most: int) -> tuple[list[tuple[float, str]], str]:
    """About `most` ticks at the most, and the axis label. On a log axis, positions are log₁₀.

    Ticks stay short: a common offset or power of ten moves into the label.
    """
    low, high = sorted((start, end))
    if axis.ticks is not None:
        named = [(math.log10(at) if axis.log else at, text) for at, text in axis.ticks]
        return [(at, text) for at, text in named if low <= at <= high], axis.label
    if axis.percent:
        found, label = ticks(Axis(f"{axis.label}, %"), 100 * low, 100 * high, most)
        return [(at / 100, text) for at, text in found], label
    if axis.log:
        return _log_ticks(low, high, most), axis.label

    rough = (high - low) / max(2, most)
    power = math.floor(math.log10(rough))
    step = next(m for m in (1, 2, 5, 10) if m * 10.0**power >= rough * 0.999) * 10.0**power
    if math.floor(high / step + 1e-9) <= math.ceil(low / step - 1e-9):
        step *= 0.4 if step == 5 * 10.0**power else 0.5  # one tick alone gives no scale
    step = max(step, 1.0) if axis.whole else step
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    label, base, unit = axis.label, 0, 1.0
    if min(abs(first), abs(last)) > 5000:
        base = first
        sign = "−" if base > 0 else "+"
        label += f" {sign} {number(abs(base * step), len(str(abs(base))) + 1)}"
    largest = max(abs(first - base), abs(last - base)) * step
    if largest >= 1e5 or 0 < largest < 1e-3:
        unit = 10.0 ** math.floor(math.log10(largest))
        label += f" (× 1e{round(math.log10(unit))})".replace("-", "−")
    steps = range(first, last + 1)
    return [(i * step, number((i - base) * step / unit, 6)) for i in steps], label.strip()


def _log_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    stride = max(1, math.ceil((high - low) / max(2, most)))
    if stride > 1 and high // stride - math.ceil(low / stride) < 1:
        stride -= 1  # one tick alone gives no scale
    multiples = (1, 2, 5) if (high - low) * 3 <= most + 1 else (1,)
    found = []
    for power in range(math.floor(low), math.ceil(high) + 1):
        for multiple in multiples if power % stride == 0 else ():
            if low <= (at := power + math.log10(multiple)) <= high:
                text = number(10.0**at) if -4 < power < 5 else f"{multiple}e{power}"
                found.append((at, text.replace("-", "−")))
    return found

"""Which panels are on show, and where they go on an exported page."""

from dataclasses import dataclass

from playground.demos.declare import PanelInfo
from playground.document.state import Document, View
from playground.engine.errors import unknown
from playground.figure.panels import CANVAS, Size

SLOTS = 3
ALL = "all"
GAP, CAPTION_HEIGHT = 10, 40
Box = tuple[int, int, int, int]  # left, top, width, height


@dataclass(frozen=True)
class Layout:
    large: tuple[str, ...]  # the canvas or the panel in its place, and perhaps one beside it
    small: tuple[str, ...]
    spans: tuple[int, ...]
    panels: dict[str, PanelInfo]  # all that the demo has, but the canvas

    @classmethod
    def of(cls, document: Document, view: View) -> "Layout":
        demo = document.demo
        panels = demo.panels(document.task)
        large = [CANVAS, *([demo.beside] if demo.beside in panels else [])]
        small: list[str] = []
        spans: list[int] = []
        for key in dict.fromkeys([*view.panels, *panels]):
            if key in panels and key not in large and sum(spans) < SLOTS:
                small.append(key)
                spans.append(min(panels[key].span, SLOTS - sum(spans)))
        swap = {CANVAS: view.large, view.large: CANVAS} if view.large in large + small else {}
        large, small = ([swap.get(key) or key for key in keys] for keys in (large, small))
        return cls(tuple(large), tuple(small), tuple(spans), panels)

    def page(self, what: str, size: Size) -> dict[str, Box]:
        """The boxes of one panel, or with ALL of the whole figure, above room for its caption."""
        width, height = size
        if what != ALL:
            if what != CANVAS and what not in self.panels:
                raise unknown("panel", what, [CANVAS, *self.panels, ALL])
            return {what: (0, 0, width, height)}
        low = round(0.26 * height) if self.small else 0
        high = max(1, height - low - CAPTION_HEIGHT)
        return _row(self.large, (1,) * len(self.large), 0, width, high) | _row(
            self.small, self.spans, height - low, width, low
        )


def _row(
    keys: tuple[str, ...], spans: tuple[int, ...], top: int, width: int, height: int
) -> dict[str, Box]:
    boxes, left = {}, 0.0
    for key, span in zip(keys, spans, strict=True):
        share = (width + GAP) * span / sum(spans)
        boxes[key] = (round(left), top, max(1, round(share - GAP)), height)
        left += share
    return boxes

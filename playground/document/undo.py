"""Undo and redo. Documents are immutable and share what they have in common, so each is kept."""

from collections.abc import Callable

from playground.document.state import Document, same

MOST_STEPS = 1000
MOST_CELLS = 100_000_000  # summed over the steps, as if none were shared


class Undo:
    def __init__(self, document: Document) -> None:
        self._steps = [document]
        self._at = 0
        self._live: Document | None = None

    @property
    def document(self) -> Document:
        return self._live or self.before_gesture

    @property
    def before_gesture(self) -> Document:
        return self._steps[self._at]

    @property
    def in_gesture(self) -> bool:
        return self._live is not None

    @property
    def can_undo(self) -> bool:
        return self._at > 0

    @property
    def can_redo(self) -> bool:
        return self._at < len(self._steps) - 1

    def begin(self) -> None:
        """Until `end`, all changes make one step."""
        self._live = self.document

    def end(self) -> None:
        document, self._live = self.document, None
        self.push(document)

    def push(self, document: Document) -> None:
        if self._live is not None:
            self._live = document
        elif not same(document, self.document):
            data = document.dataset
            cells = 1 if data is None else max(1, len(data) * len(data.columns))
            most = max(20, min(MOST_STEPS, MOST_CELLS // cells))
            self._steps = [*self._steps[: self._at + 1], document][-most - 1 :]
            self._at = len(self._steps) - 1

    def amend(self, document: Document) -> None:
        """Change the present document without making a step."""
        if self._live is not None:
            self._live = document
        else:
            self._steps[self._at] = document

    def rewrite(self, change: Callable[[Document], Document]) -> None:
        """Change every step, as when the catalog has changed under them."""
        self._steps = list(map(change, self._steps))
        self._live = self._live and change(self._live)

    def move(self, steps: int) -> None:
        """−1 undoes and 1 redoes."""
        self._at = min(max(self._at + steps, 0), len(self._steps) - 1)

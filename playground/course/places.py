"""A place in the app that a term or a search leads to, and the document that shows it."""

from dataclasses import dataclass, replace

from playground.course.shipped import spec_of
from playground.demos.core.declare import Example
from playground.demos.spec import all_settings
from playground.document import changes, comparing
from playground.document.state import Document, View


@dataclass(frozen=True)
class LivePicture:
    """A live picture, named as a shipped slide names its own."""

    demo: str  # with any settings, such as "knn; k=1"
    data: str | None = None  # as on the command line; None for the demo's example
    step: int | None = None
    panel: str | None = None  # it goes beside the canvas

    @property
    def demo_id(self) -> str:
        return self.demo.partition(";")[0]

    @property
    def view(self) -> View:
        return View(self.step, beside=self.panel)

    def shown_in(self, document: Document) -> Document:
        """The user's input is shelved, and so comes back with the next demo that it suits."""
        own, shelved = document.input, document.shelved
        if own is not None and (changes.is_own(own) or not own.origin.example):
            shelved = (own, *shelved)
        spec = spec_of(self.demo)
        example = Example(self.data) if self.data else None
        data = changes.example_input(spec, document.seed, example)
        chosen = changes.choose_demo(comparing.alone(document), spec.demo)
        return replace(chosen, specs=(spec,), input=data, shelved=shelved, colors=(), guess=None)


def with_setting_in_use(document: Document, name: str) -> Document:
    """A setting that does not apply has no control, so those that it depends on are changed."""
    for other, allowed in all_settings(document.demo)[name].when.items():
        document = with_setting_in_use(document, other)
        if changes.current_values(document.spec)[other] not in allowed:
            document = changes.set_settings(document, {other: allowed[0]})
    return document

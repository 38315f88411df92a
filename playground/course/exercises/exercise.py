"""An exercise is data: where its numbers come from, its words, and which quantities it asks for."""

from dataclasses import dataclass, replace
from typing import Literal

from playground.course.conditions import Condition
from playground.course.exercises.recipe import ExerciseRecipe
from playground.document.files import check_input
from playground.document.state import Document
from playground.engine.errors import InputError

MOST_QUESTIONS, MOST_CONDITIONS, MOST_TITLE, MOST_TEXT, MOST_ADDED = 12, 12, 200, 4000, 20
MOST_ENTRIES = 24  # numbers in one answer

Form = Literal["number", "name", "points", "line", "goal"]


@dataclass(frozen=True)
class Question:
    """`quantity` is an expression over the working. By `form`, it gives:

    number  A number, or a list of them.
    name    One of the `choices`, such as a class.
    points  The names of some points, in any order.
    line    [w₁, w₂, b], for the line w₁x₁ + w₂x₂ + b = 0.
    goal    Whether the student's own document has reached the goal.
    """

    text: str
    quantity: str
    form: Form = "number"
    tolerance: float = 0.01
    hint: str = ""
    step: int | None = None  # None for the exercise's own
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        Condition(self.quantity)
        if not self.text.strip() or max(len(self.text), len(self.hint)) > MOST_TEXT:
            raise InputError(f"A question needs a text, of at most {MOST_TEXT:,} characters.")
        if not 0 <= self.tolerance < 1e100:
            raise InputError("A question’s tolerance is a number from 0 up.")
        if self.step is not None and self.step < 0:
            raise InputError("A step is numbered from 0.")


@dataclass(frozen=True)
class Freedom:
    """What a student may change to reach a goal. All else must stay as it was given."""

    settings: tuple[str, ...] = ()
    points: int = 0  # how many may be added
    apart: float = 0.0  # the least distance from an added point to any other
    # An expression for a list of attempts, such as {'k': 5} or {'add': [[3, 4, 'A']]}. A draw is
    # used only if one of them reaches the goal, and that one is the key's answer.
    attempts: str = ""

    def __post_init__(self) -> None:
        if self.attempts:
            Condition(self.attempts)
        if not 0 <= self.points <= MOST_ADDED:
            raise InputError(f"A student may be allowed to add from 0 to {MOST_ADDED} points.")


@dataclass(frozen=True, eq=False)
class Exercise:
    title: str
    text: str  # Markdown, in which {name} is one of the recipe's values
    questions: tuple[Question, ...]
    recipe: ExerciseRecipe | None = None
    document: Document | None = None
    varies: bool = False  # the document's points change from one variant to the next
    conditions: tuple[str, ...] = ()  # which a draw must meet
    step: int | None = None  # the one that conditions and questions are about; None for the last
    freedom: Freedom = Freedom()
    id: str = ""

    def __post_init__(self) -> None:
        try:
            self._check()
        except InputError as error:
            raise self.fault(error) from None

    def _check(self) -> None:
        if not self.title.strip() or len(self.title) > MOST_TITLE or len(self.text) > MOST_TEXT:
            raise InputError(
                f"It needs a title of at most {MOST_TITLE} characters, and a text of at most "
                f"{MOST_TEXT:,}."
            )
        if (self.recipe is None) == (self.document is None):
            raise InputError("It needs either a recipe or a document.")
        if not 1 <= len(self.questions) <= MOST_QUESTIONS:
            raise InputError(f"It needs from 1 to {MOST_QUESTIONS} questions.")
        if len(self.conditions) > MOST_CONDITIONS:
            raise InputError(f"It may have at most {MOST_CONDITIONS} conditions.")
        if self.step is not None and self.step < 0:
            raise InputError("A step is numbered from 0.")
        if self.kind == "achieve" and len(self.questions) > 1:
            raise InputError("A goal must be its only question.")
        for condition in self.conditions:
            Condition(condition)
        if self.document is not None:
            check_input(self.document)

    def fault(self, reason: object) -> InputError:
        return InputError(f"The exercise “{self.title[:80]}”: {reason}")

    @property
    def demo(self) -> str:
        if self.document is not None:
            return self.document.spec.demo
        assert self.recipe is not None
        return self.recipe.demo

    @property
    def kind(self) -> Literal["compute", "point", "achieve"]:
        forms = {question.form for question in self.questions}
        if "goal" in forms:
            return "achieve"
        return "point" if forms & {"points", "line"} else "compute"

    @property
    def has_variants(self) -> bool:
        return self.recipe is not None or self.varies

    def step_of(self, question: Question) -> int | None:
        return self.step if question.step is None else question.step

    def for_students(self) -> "Exercise":
        """Its questions name quantities and hold no values, but conditions and attempts may.

        Without its conditions a document's other draws could be unfair, so it keeps to its own.
        """
        freedom = replace(self.freedom, attempts="")
        if self.document is None:
            return replace(self, freedom=freedom)
        varies = self.varies and not (self.conditions or self.freedom.attempts)
        return replace(self, conditions=(), varies=varies, freedom=freedom)

"""The perceptron: each mistake, the vector that it adds, and the bound on their number."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import data_points, point_size, step_plot
from playground.demos.core.kinds.decision import positive_sign
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit
from playground.demos.core.scene import Fit
from playground.demos.linear.levels import zero_line
from playground.demos.linear.perceptron_working import (
    PerceptronScene,
    best_separation,
    class_codes,
    mean_loss,
    point_margins,
    query_working,
    step_working,
)
from playground.demos.shared import weight_space as space
from playground.demos.shared.buttons import NEW_START
from playground.demos.shared.linear_working import (
    hyperplane_stats,
    kernel_sum_in_words,
    weighted_sum_in_words,
)
from playground.demos.shared.pulls import with_class_spokes
from playground.engine.base import Array, positive_class
from playground.engine.linear.mistakes import margins
from playground.engine.linear.perceptron import Perceptron, PerceptronModel
from playground.figure.edits import SetSettings
from playground.figure.marks import Handles, Lines, Mark, Points, Rule, Segments, curve
from playground.figure.panels import Answer, Axis, Button, Panel, Plot, Stats
from playground.figure.text import count, number
from playground.figure.working import Working


def _place(model: PerceptronModel) -> Array:
    """The first two weights of the last vector."""
    weights = model.weights
    return np.zeros(2) if weights is None else weights[:2, -1]


def _usual_sign(classes: tuple[str, ...]) -> int:
    """`positive_sign` while no class is chosen. Typed first weights follow it."""
    return -1 if len(classes) == 2 and positive_class(classes) == 0 else 1


@per_fit
def _losses(scene: PerceptronScene, most: int, steps_so_far: int) -> Array:
    codes = class_codes(scene)
    return scene.series(
        lambda model: mean_loss(margins(model.decision_function(model.X), codes)), most
    )


class PerceptronDemo(Demo[Perceptron, PerceptronModel]):
    id = "perceptron"
    title = "Perceptron"
    algorithm = Perceptron
    example = Example("blobs:n=40,classes=2,noise=1")
    beside = "weights"
    first_panels = ("bound", "loss", "confusion")
    pace = 1.2
    explanation = Explanation(
        "The perceptron is a linear classifier: the sign of w·x + b gives the class. It visits "
        "the points in turn. When a point is misclassified, it adds y·x to w and y to b. This is "
        "stochastic gradient descent on the perceptron loss L, with a learning rate of 1. If the "
        "classes are linearly separable with margin γ, a start at zero makes at most (R/γ)² "
        "mistakes. The dual form stores how often each point was misclassified, so it can use a "
        "kernel.",
        r"f(x) = w \cdot x + b"
        "\n"
        r"L = \frac{1}{N}\sum_i \max(0, -y_i f(x_i))"
        "\n"
        r"\text{if } y_i f(x_i) \le 0:"
        "\n"
        r"w \leftarrow w + y_i x_i,\ \ b \leftarrow b + y_i",
        (
            "Rewind and step. Each mistake adds one arrow in weight space.",
            "Drag the start in weight space. The run ends on a different hyperplane.",
            "Drag a point deep into the other class. Now the dual form with the RBF kernel "
            "converges, but the primal form does not.",
        ),
        symbols={
            "f(x)": "the score",
            "w": "the weight vector",
            "b": "the bias",
            "xᵢ": "training point i",
            "yᵢ": "its class, +1 or −1",
            "N": "the number of training points",
            "L": "the perceptron loss",
            "R": "the greatest length of a vector (xᵢ, 1)",
            "γ": "the largest margin that separates those vectors",
        },
        also_called=(
            "perceptron learning algorithm",
            "PLA",
            "kernel perceptron",
            "pocket algorithm",
            "linear separability",
            "mistake bound",
        ),
        conventions="The points are visited in their order, and y f(x) ≤ 0 is a mistake. A step "
        "is one mistake with its update.",
    )

    def run(
        self, fit: Fit[Perceptron], algorithm: Perceptron, start: PerceptronModel | None
    ) -> Iterator[PerceptronModel]:
        if fit.problem and _usual_sign(fit.problem.classes) < 0:
            algorithm = replace(algorithm, start=tuple(-weight for weight in algorithm.start))
        return super().run(fit, algorithm, start)

    @layer("points", Depth.POINTS)
    def sized_points(self, scene: PerceptronScene) -> list[Mark]:
        if scene.model.kernel is None:
            return data_points(scene.data)
        most = max(4.0, scene.last.counts.max())
        sizes = point_size(scene.data) * (0.65 + 1.9 * np.sqrt(scene.model.counts / most))
        return data_points(scene.data, sizes)

    @layer("update", Depth.OVER)
    def update(self, scene: PerceptronScene) -> list[Mark]:
        model, data = scene.model, scene.data
        if model.row is None:
            return []
        before, xy = scene.history[scene.step - 1], data.train.xy[[model.row]]
        marks: list[Mark] = []
        if len(model.classes) == 2:
            straight = model.weights is not None
            line = zero_line(scene, lambda X: before.decision_function(X)[:, 0], straight)
            marks.append(Lines("before", line, "muted", 1.4, "dashed", label="before"))
        if model.weights is not None:
            origin = data.to_canvas(np.zeros((1, model.X.shape[1])))
            marks.append(Segments("vector", origin, xy, "accent", 2.4, arrow=True))
        return [
            *marks,
            Points("flash", xy, "accent", size=34, alpha=0.22),
            Points("updated", xy, "accent", "ring", 34, label="this update"),
        ]

    def working(self, scene: PerceptronScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: PerceptronScene, X: Array) -> Working:
        return query_working(scene, X)

    def stats(self, scene: PerceptronScene) -> Stats:
        working = self.working(scene)
        updates = ("updates", f"{working['updates']:,}")
        return (*super().stats(scene), updates, *hyperplane_stats(working))

    def buttons(self, scene: PerceptronScene) -> tuple[Button, ...]:
        algorithm = scene.algorithm
        if algorithm.shuffle or (algorithm.form, algorithm.init) == ("primal", "random"):
            return (NEW_START,)
        if algorithm.form == "dual":
            return ()
        return (
            Button("Random start", "Start from random weights.", SetSettings({"init": "random"})),
        )

    def caption(self, scene: PerceptronScene) -> str:
        model, train = scene.model, scene.data.train
        working = self.working(scene)
        left = f"{working['misclassified']:,} of {count(len(train), 'point')} misclassified"
        if (point_margins(scene) == 0).any():
            left += " or on the boundary"
        if model.status == "start":
            if model.state.any():
                return f"The first weights leave {left}."
            return "The weights start at zero, so the first point counts as a mistake."
        passes = count(-(-model.visits // len(train)), "pass", "passes")
        if model.row is None:
            done = f"after {count(model.mistakes, 'update')} in {passes}"
            if model.status == "converged":
                return f"Converged {done}: every training point is classified correctly."
            return (
                f"{'Cycling' if model.status == 'cycling' else 'Stopped'} {done}. It keeps the "
                f"best weights, from update {model.kept:,}, which leave {left}."
            )
        name = scene.data.classes[train.y[model.row]]
        if model.kernel is not None:
            move = f"its count α rises to {model.counts[model.row]:.0f}"
        elif len(model.classes) > 2:
            move = "x is added to its class’s weights and subtracted from the best other’s"
        else:
            move = f"x is {'added to' if working['y'] > 0 else 'subtracted from'} w"
        return f"Mistake {model.mistakes:,} is a point of {name}, so {move}. That leaves {left}."

    def why(self, scene: PerceptronScene, xy: Array) -> Answer:
        answer, model, data = super().why(scene, xy), scene.model, scene.data
        X = data.to_model(xy[None])
        working = self.query_working(scene, X)
        whose = "The score" if len(model.classes) == 2 else "Its score, the highest,"
        f = number(working["f"])
        if model.weights is not None:
            terms = weighted_sum_in_words(working)
            return replace(answer, sentence=f"{answer.sentence} {whose} is {terms} = {f}.")
        assert model.kernel is not None
        pulls = model.kernel(X, model.X)[0] * model.state[:, model.decision_function(X).argmax()]
        reason = (
            f"The kernel terms of past mistakes {kernel_sum_in_words(working)}, and "
            f"b = {number(working['b'])}. {whose} is {f}."
        )
        return with_class_spokes(scene, xy, answer, np.arange(len(pulls)), pulls, reason)

    @panel("Weight space")
    def weights(self, scene: PerceptronScene) -> Panel:
        """With a kernel the weights cannot be drawn, and the counts α take their place."""
        model, weights = scene.model, scene.model.weights
        if weights is None:
            return self._counts(scene)
        rows, notes = space.contour_rows(len(model.X))
        X, codes = model.X[rows], class_codes(scene)[rows]
        f, columns = model.decision_function(X), np.column_stack([X, np.ones(len(X))])[:, :2]
        if f.shape[1] == 1:
            f = np.column_stack([np.zeros(len(f)), f])
        rival = f[:, :-1].max(axis=1)
        # Only the last class's score moves, so each point's loss is max(scores) − its own score.
        is_last, own = codes == f.shape[1] - 1, f[np.arange(len(f)), codes]

        lead = np.vstack([columns.T, f[:, -1] - rival])
        level = (rival - own).mean()
        slope = is_last @ columns / len(f)

        sign = positive_sign(scene)

        def surface(places: Array) -> Array:
            moves = np.column_stack([sign * places - weights[:2, -1], np.ones(len(places))])
            leads = moves @ lead
            excess = np.maximum(leads, 0, out=leads).mean(axis=1)
            return np.asarray(excess + level - moves[:, :2] @ slope)

        visited = sign * np.array([_place(step) for _, step in scene.history.sample(100)])
        path = sign * np.array([_place(step) for _, step in scene.history.sample(300, scene.step)])
        marks: list[Mark] = [Segments("w", np.zeros((1, 2)), path[-1:], "muted", 1.2, "dashed")]
        room = 0.6 * np.sqrt((columns**2).mean(axis=0))
        names = [f"weight of {name}" for name in scene.data.feature_names[:2]] + ["bias"]
        if weights.size > 2:
            notes += (f"{count(weights.size - 2, 'other weight')} fixed at this step’s value.",)
        to_start = space.DragPair("start", {"init": "manual"})
        mirror = sign * _usual_sign(scene.data.classes)
        drag = space.Mirrored(to_start, mirror) if model.kernel is None else None
        plot = space.weight_space(
            scene, surface, space.weight_window(np.vstack([visited, [0, 0]]), room, 0.15),
            (names[0], names[1]), path=path, marks=marks, drag=drag, notes=notes,
            equal=bool(room.max() < 4 * room.min()),
        )  # fmt: skip
        top: list[Mark] = [Points("now", path[-1:], "accent", size=11, label="w")]
        if model.row is not None:
            before = sign * _place(scene.history[scene.step - 1])[None]
            top.append(Segments("added", before, path[-1:], "accent", 2.6, arrow=True))
        if drag:
            top.append(Points("origin", path[:1], hollow=True, label="start"))
            top.append(Handles("start", path[:1], (drag,), "ink"))
        last = scene.data.classes[model.classes[-1]]
        title = f"Weight space of {last}" if len(model.classes) > 2 else ""
        return replace(plot, marks=[*plot.marks, *top], title=title)

    def _counts(self, scene: PerceptronScene) -> Panel:
        train, counts = scene.data.train, scene.model.counts
        slots, places = scene.data.slots[train.y], np.arange(len(counts))
        marks: list[Mark] = [
            Segments("stems", curve(places, 0 * counts), curve(places, counts), slots, 1.6),
            Points("counts", curve(places, counts), slots, slots, 8, rows=train.ids),
        ]
        top = max(3.0, scene.last.counts.max())
        up = Axis("mistakes α", (-0.05 * top, 1.1 * top), whole=True)
        return Plot(marks, Axis("training point", whole=True), up, title="Dual weights")

    @panel("Mistakes")
    def bound(self, scene: PerceptronScene) -> Panel:
        # A kernel's margin costs too much to follow a drag.
        found = None if scene.preview and scene.model.weights is None else best_separation(scene)
        steps = [step for _, step in scene.history.sample(150) if step.mistakes]
        made = np.array([(step.visits, step.mistakes) for step in steps], float).reshape(-1, 2)
        model, bound = scene.model, found.mistake_bound if found else np.inf
        marks: list[Mark] = [
            Lines("made", made, "accent"),
            Points("now", np.array([[model.visits, model.mistakes or np.nan]]), "accent", size=8),
        ]
        stats: Stats = ()
        top, notes = max(2.0, scene.last.mistakes), tuple[str, ...]()
        if found and found.margin:
            marks.append(Rule("bound", y=bound, color="warn", width=1.6, label="bound (R/γ)²"))
            stats, top = (("R", number(found.radius)), ("γ", number(found.margin))), max(top, bound)
            if scene.history[0].state.any():
                notes = ("The bound is for a start at zero.",)
        elif not scene.preview:
            notes = (
                "Not separable, so there is no bound."
                if found
                else "Too much data to find the margin.",
            )
        x, y = Axis("points visited", whole=True), Axis("mistakes", (0.7, 2 * top), log=True)
        return Plot(marks, x, y, stats=stats, notes=notes)

    @panel("Perceptron loss")
    def loss(self, scene: PerceptronScene) -> Panel:
        most = 30 if scene.preview or len(scene.model.X) > 1000 else 150
        losses = _losses(scene, most, len(scene.history))
        stats = (("loss", number(self.working(scene)["perceptron loss"])),)
        return step_plot(scene, [Lines("loss", losses, "accent")], Axis("loss"), stats)

    def report(self, scene: PerceptronScene) -> dict[str, Any]:
        model, working = scene.model, self.working(scene)
        report: dict[str, Any] = {
            "mistakes": working["updates"],
            "converged": model.status == "converged",
            "radius": working["R"],
            "margin": working["γ"],
            "mistake_bound": working["mistake bound"],
        }
        if model.weights is not None:
            report |= {"coefficients": working["w"], "intercept": working["b"]}
        if model.kernel is not None:
            report["counts"] = model.counts.astype(int)
        return report

    def equivalent(self, scene: PerceptronScene) -> Equivalent | None:
        model = scene.model
        if model.weights is None or len(model.classes) > 2 or scene.history[0].state.any():
            return None
        if model.status != "converged" or scene.algorithm.shuffle:
            return None
        passes = max(1, -(-model.visits // len(model.X)))
        return Equivalent(
            "from sklearn.linear_model import Perceptron\n"
            f"model = Perceptron(shuffle=False, tol=None, max_iter={passes})"
        )

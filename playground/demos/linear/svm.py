"""The support vector machine: its margin, its support vectors and its dual."""

from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import rings
from playground.demos.core.kinds.decision import positive_sign
from playground.demos.core.layers import Depth, layer
from playground.demos.linear.svm_working import (
    SVMScene,
    contest_name,
    deciding_machine,
    planes,
    query_working,
    step_working,
)
from playground.demos.shared.equivalents import kernel_arguments, svc
from playground.demos.shared.linear_working import hyperplane_stats, kernel_sum_in_words
from playground.demos.shared.pulls import with_class_spokes
from playground.demos.shared.smo_pictures import gap_plot, just_updated
from playground.engine.base import Array
from playground.engine.linear.svm import SVM, SVMModel
from playground.figure.colors import class_color
from playground.figure.contours import contour_lines
from playground.figure.marks import Lines, Mark, Points, Rule, Segments, curve
from playground.figure.panels import Answer, Axis, Panel, Plot, Stats
from playground.figure.text import count, listing, number
from playground.figure.viewport import grid_points
from playground.figure.working import Working

MOST_CLASSES_WITH_MARGINS = 5


class SVMDemo(Demo[SVM, SVMModel]):
    id = "svm"
    title = "Support vector machine"
    algorithm = SVM
    example = Example("moons:n=200,noise=0.22", test_fraction=0.25)
    first_panels = ("roc", "confusion", "kkt")
    pace = 8.0
    warm_steps = 12
    explanation = Explanation(
        "A support vector machine (SVM) separates two classes by the hyperplane f(x) = 0 with the "
        "largest margin, 1/‖w‖. A soft margin lets point i lie inside the margin or on the wrong "
        "side, by its slack ξᵢ. The objective adds C times the total slack. A kernel replaces "
        "inner products, which makes the boundary curved. Sequential minimal optimization (SMO) "
        "solves the dual problem, two multipliers α at a time. Only the support vectors, which "
        "have α > 0 and are ringed, determine the boundary.",
        r"f(x) = \sum_i \alpha_i y_i\, k(x_i, x) + b"
        "\n"
        r"\min_{w,b}\ \frac{1}{2}\|w\|^2 + C\sum_i \xi_i"
        "\n"
        r"y_i f(x_i) \ge 1 - \xi_i,\ \ \xi_i \ge 0"
        "\n"
        r"\text{RBF: } k(u,v) = e^{-\gamma\|u-v\|^2}"
        "\n"
        r"\text{Poly: } k(u,v) = (1+\gamma\, u \cdot v)^d",
        (
            "Drag a point that has no ring. The boundary stays until the point enters the margin.",
            "Lower C to 0.1. The margin widens, and there are more support vectors.",
            "Raise γ to 100. Training accuracy rises, and test accuracy falls.",
        ),
        symbols={
            "f(x)": "the score, whose sign gives the class",
            "xᵢ": "training point i",
            "yᵢ": "its class, +1 or −1",
            "αᵢ": "its Lagrange multiplier",
            "ξᵢ": "its slack",
            "w": "the weight vector, perpendicular to the hyperplane",
            "b": "the intercept",
            "C": "the penalty for each unit of slack",
            "k(u, v)": "the kernel of two points u and v",
            "γ": "the kernel’s scale",
            "d": "the degree of the polynomial kernel",
        },
        also_called=(
            "SVM",
            "maximum margin classifier",
            "support vector classifier",
            "soft margin",
            "hard margin",
            "slack",
            "SMO",
            "KKT conditions",
        ),
        conventions="It minimizes ½‖w‖² + C Σ ξ.",
    )

    def grid_scores(self, scene: SVMScene, xs: Array, ys: Array) -> Array | None:
        f = _separable_values(scene, xs, ys) if len(scene.model.machines) == 1 else None
        return None if f is None else scene.model.scores_from(f).reshape(len(ys), len(xs), -1)

    @layer("margins")
    def margins(self, scene: SVMScene) -> list[Mark]:
        """For each class, where its closest contest is won by exactly 1."""
        model, spacing = scene.model, 14 if scene.preview else 5
        if len(model.classes) > MOST_CLASSES_WITH_MARGINS:
            return []
        xs, ys = scene.view.xs(spacing), scene.view.ys(spacing)
        f = _separable_values(scene, xs, ys)
        if f is None:
            f = model.decision_function(scene.data.to_model(grid_points(xs, ys)))
        marks: list[Mark] = []
        for side, slot in enumerate(scene.data.slots[model.classes]):
            signs = np.array([(m.positive == side) - (m.negative == side) for m in model.machines])
            closest = (f * signs)[:, signs != 0].min(axis=1).reshape(len(ys), len(xs))
            xy = contour_lines(xs, ys, closest, [1.0])
            marks.append(Lines(f"margin {slot}", xy, class_color(slot), 1.4, "dashed"))
        return marks

    @layer("slack")
    def slack(self, scene: SVMScene) -> list[Mark]:
        """From each point with slack uphill to its own edge of the margin, by Newton's method."""
        model, data = scene.model, scene.data
        machine = model.machines[0]
        inside = machine.margins < 1 - 10 * scene.algorithm.tolerance
        inside &= len(model.machines) == 1 and not data.sliced and inside.sum() <= 300
        start, side = data.train.xy[machine.rows[inside]], machine.y[inside]
        pixel, end = scene.view.pixel, start
        probes = np.array([[0, 0], [0.5, 0], [0, 0.5]]) * pixel
        shortfall = np.zeros(len(start))
        for _ in range(0 if not len(start) else 4 if scene.preview else 6):
            f = model.decision_function(data.to_model((end + probes[:, None]).reshape(-1, 2)))
            here, across, up = f.reshape(3, -1) * side
            slope, shortfall = 2 * np.column_stack([across - here, up - here]), 1 - here
            steepness = np.maximum(np.hypot(*slope.T), 1e-12)
            reach = 2000 if model.kernel.name == "linear" else 40
            pixels = np.clip(shortfall / steepness, -reach, reach)
            end = end + slope * (pixels / steepness)[:, None] * pixel
        arrived = np.abs(shortfall) < 0.05
        slots = data.slots[data.train.y[machine.rows[inside]]]
        return [Segments("slack", start[arrived], end[arrived], slots[arrived], 1.2, alpha=0.6)]

    @layer("rings", Depth.OVER)
    def support(self, scene: SVMScene) -> list[Mark]:
        return [rings("support", scene.data, scene.model.support_vectors, label="support vector")]

    @layer("update", Depth.OVER)
    def update(self, scene: SVMScene) -> list[Mark]:
        machine = scene.model.machines[scene.model.active]
        return just_updated(scene, machine.rows[list(machine.dual.moved)])

    def working(self, scene: SVMScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: SVMScene, X: Array) -> Working:
        return query_working(scene, X)

    def stats(self, scene: SVMScene) -> Stats:
        working = self.working(scene)
        support = ("support vectors", f"{working['support vectors']:,}")
        return (*super().stats(scene), support, *hyperplane_stats(working))

    def notes(self, scene: SVMScene) -> tuple[str, ...]:
        if len(scene.model.classes) > MOST_CLASSES_WITH_MARGINS:
            return (*scene.model.notes, "Margins are not drawn for so many classes.")
        return scene.model.notes

    def caption(self, scene: SVMScene) -> str:
        model, working = scene.model, self.working(scene)
        machine = model.machines[model.active]
        total = len(scene.data.train)
        contest = contest_name(scene, machine)
        if model.finished:
            on, inside = working["on the margin"], working["inside the margin"]
            contests = f" for {len(model.machines)} pairs of classes" if contest else ""
            rest = total - on - inside
            others = {0: "", 1: " The other one does not affect the boundary."}.get(
                rest, f" The other {rest:,} do not affect the boundary."
            )
            return (
                f"{'Stopped' if model.notes else 'Converged'}{contests}: "
                f"{count(on, 'point')} on the margin and {inside:,} inside "
                f"or beyond it.{others}"
            )
        if not machine.dual.moved and working["support vectors"]:
            return "It continues from the last fit’s multipliers."
        if not machine.dual.moved:
            return f"All {total:,} multipliers α start at zero, so there is no boundary yet."
        changed = [number(alpha) for alpha in machine.alpha[list(machine.dual.moved)]]
        move = f"SMO set two multipliers to {listing(changed)}"
        if len(changed) != 2:
            move = f"A linear system gave {count(len(changed), 'multiplier')} at once"
        if contest:
            move = f"{contest}: {move}"
        return (
            f"{move}. The dual objective rose to {number(working['dual objective'], 5)}, and "
            f"the largest KKT violation is {number(working['KKT violation'], 2)}."
        )

    def why(self, scene: SVMScene, xy: Array) -> Answer:
        model, data = scene.model, scene.data
        X = data.to_model(xy[None])
        working = self.query_working(scene, X)
        index = deciding_machine(model, X)
        machine = model.machines[index]
        sides = model.classes[[machine.negative, machine.positive]][:: positive_sign(scene)]
        against, toward = (data.classes[i] for i in sides)
        if model.kernel.name == "linear":
            terms = f"Here w·x = {number(working['w·x'])}"
        else:
            terms = f"The support vectors {kernel_sum_in_words(working)}"
        reason = (
            f"{terms}. With b = {number(working['b'])}, the score is f = {number(working['f'])}. "
            f"It is positive for {toward} and negative for {against}."
        )
        # A line's spokes are measured from the points' mean, so the table's zero does not matter.
        support = model.support_vectors
        pulls = model.kernel(X - model.origin, model.X[support])[0] * model.coefficients[:, index]
        return with_class_spokes(scene, xy, super().why(scene, xy), support, pulls, reason)

    @panel("KKT conditions")
    def kkt(self, scene: SVMScene) -> Panel:
        """Outside the margin α = 0, on its edge 0 < α < C, inside it α = C."""
        machine, train = scene.model.machines[scene.model.active], scene.data.train
        slots, alpha, C = scene.data.slots[train.y[machine.rows]], machine.alpha, machine.C[0]
        top = C if scene.algorithm.margin == "soft" else alpha.max() or 1.0
        left, right = min(machine.margins.min(), 0), max(machine.margins.max(), 2)
        xy = curve(machine.margins, alpha)
        allowed = np.array([[left, C], [1, C], [1, 0], [right, 0]])
        marks: list[Mark] = [
            Rule("edge", x=1),
            Lines("allowed", allowed, "faint", 5, alpha=0.5),
            Points("points", xy, slots, slots, 7, rows=train.ids[machine.rows]),
        ]
        title = contest_name(scene, machine)
        return Plot(
            marks, Axis("margin y·f(x)"), Axis("α", (-0.1 * top, 1.1 * top)),
            title=f"KKT, {title}" if title else "",
        )  # fmt: skip

    @panel("Duality gap", live=False)
    def objectives(self, scene: SVMScene) -> Panel:
        return gap_plot(scene, states_gap=scene.algorithm.margin == "soft")

    def report(self, scene: SVMScene) -> dict[str, Any]:
        model, data = scene.model, scene.data
        working = self.working(scene)
        linear = model.kernel.name == "linear"

        w, b = planes(scene)
        chosen = 0 if len(model.machines) == 1 else slice(None)
        support = data.train.ids[model.support_vectors]
        report = {
            "support_vectors": np.searchsorted(data.dataset.ids, support),
            "intercept": b[chosen],
            "dual_objective": working["dual objective"],
            "primal_objective": working["primal objective"],
            "gamma": None if linear else model.kernel.gamma,
        }
        return report | {"coefficients": w[chosen]} if linear else report

    def equivalent(self, scene: SVMScene) -> Equivalent | None:
        return svc(scene, scene.model, kernel_arguments(scene.model.kernel))


def _separable_values(scene: SVMScene, xs: Array, ys: Array) -> Array | None:
    """f on a grid, row by row, if the kernel is a product over the canvas's axes."""
    model, factors = scene.model, scene.data.grid_factors(xs, ys)
    if model.kernel.name != "rbf" or factors is None:
        return None
    support = model.X[model.support_vectors]
    sums = model.kernel.expand_on_grid(*factors, support, model.coefficients)
    return np.asarray(sums + model.intercepts)

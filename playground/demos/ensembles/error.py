"""An ensemble's error against its size, split into bias², variance, covariance and noise."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.data.generators import true_distribution
from playground.data.truth import CurveTruth
from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import data_points
from playground.demos.core.kinds.regressor import CURVE, curve_xs
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.scene import Fit, Scene
from playground.engine.base import Array, Rng
from playground.engine.ensembles.error import EnsembleError, ErrorParts, Source
from playground.engine.settings import Settings, setting
from playground.figure.colors import class_color
from playground.figure.edits import DragSettings
from playground.figure.marks import Area, Handles, Lines, Mark, Points, band, curve, joined
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot, Stats, Table
from playground.figure.terms import term, total
from playground.figure.text import count, number
from playground.figure.working import Line, Working, small_table

ErrorScene = Scene[EnsembleError, ErrorParts]
TERMS = {
    "noise": ("noise", "neutral"),
    "bias": ("bias²", class_color(1)),
    "covariance": ("covariance", class_color(2)),
    "variance": ("variance", class_color(0)),
}
MOST_CURVES = 20


@dataclass(frozen=True, kw_only=True)
class ErrorOptions(Settings):
    members: int = setting(
        5, "Members M", "The size of the ensembles on the canvas. Drag it in the chart.",
        min=1, max=100, log=True, slider=(1, 20),
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class MeanEnsemble:
    """The mean over the samples of the ensembles of one size."""

    parts: ErrorParts
    size: int

    def predict(self, X: Array) -> Array:
        return np.asarray(self.parts.curves(X, self.size).mean(axis=0))


def _truth(fit: Fit[EnsembleError]) -> CurveTruth | None:
    truth = true_distribution(fit.data.dataset)
    return truth if isinstance(truth, CurveTruth) and fit.data.features == ("x",) else None


def _size(scene: ErrorScene) -> int:
    return int(min(scene.options(ErrorOptions).members, scene.algorithm.size))


@per_step
def _curves(scene: ErrorScene) -> Array:
    return scene.model.curves(scene.data.along(curve_xs(scene)), _size(scene))


def _terms(scene: ErrorScene) -> dict[str, float]:
    return {name: values[_size(scene) - 1] for name, values in scene.model.terms().items()}


class EnsembleErrorDemo(Demo[EnsembleError, ErrorParts]):
    id = "ensemble-error"
    title = "Why ensembles help"
    algorithm = EnsembleError
    options = ErrorOptions
    lab = True
    example = Example("sine:n=40,noise=0.4")
    first_panels = ("terms", "moments")
    beside = "parts"
    omits = ("band", "residuals")
    pace = 2.0
    explanation = Explanation(
        "The model is the mean of M bagged members. To measure its expected squared error, we "
        "draw many training sets and fit an ensemble to each. The error is the sum of four parts. "
        "Averaging does not change the bias, and it divides the variance of one member by M. It "
        "cannot remove the covariance, which the members have because they share a training set. "
        "It cannot remove the noise either.",
        r"\bar{b}^2 + \frac{\bar{v}}{M} + \left(1 - \frac{1}{M}\right)\bar{c} + \sigma^2",
        (
            "Drag M from 1 to 20. The pale curves come closer together, but the covariance stays.",
            "Lower the bootstrap size to 0.3. The members share fewer points, and the covariance "
            "falls.",
            "Make the member least squares. Now the error is nearly all bias, and M hardly helps.",
        ),
        symbols={
            "b̄": "the mean bias of the members",
            "v̄": "the mean variance of one member",
            "c̄": "the mean covariance of two members",
            "M": "the number of members",
            "σ²": "the variance of the noise",
        },
        also_called=(
            "bias-variance-covariance decomposition",
            "ensemble diversity",
            "variance reduction",
        ),
    )

    def run(
        self, fit: Fit[EnsembleError], algorithm: EnsembleError, start: ErrorParts | None
    ) -> Iterator[ErrorParts]:
        truth = _truth(fit)
        if truth is None:
            return algorithm.steps(**fit.arguments(algorithm))

        def draw(n: int, rng: Rng) -> tuple[Array, Array, Array]:
            X, y = truth.sample(n, rng)
            clean = truth.curve(X[:, 0])
            return fit.data.encoder.transform(X), clean, y - clean

        return algorithm.steps(**fit.arguments(algorithm), source=Source(draw))

    def predictor(self, scene: ErrorScene) -> MeanEnsemble:
        return MeanEnsemble(scene.model, _size(scene))

    @layer("ensembles", Depth.FIT)
    def ensembles(self, scene: ErrorScene) -> list[Mark]:
        xs = curve_xs(scene)
        curves = joined([_corners(xs, ys) for ys in _curves(scene)[-MOST_CURVES:]])
        return [Lines("ghosts", curves, class_color(0), 1, alpha=0.3, label="ensembles")]

    @layer("curve", Depth.FIT)
    def mean_curve(self, scene: ErrorScene) -> list[Mark]:
        xy = curve(curve_xs(scene), _curves(scene).mean(axis=0))
        return [Lines("curve", xy, CURVE, 2.6, label="their mean")]

    @layer("truth", Depth.FIT)
    def true_curve(self, scene: ErrorScene) -> list[Mark]:
        if (truth := _truth(scene.fit)) is None:
            return []
        xs = curve_xs(scene)
        return [Lines("truth", curve(xs, truth.curve(xs)), "ink", 1.6, "dashed", label="truth")]

    @layer("points", Depth.POINTS)
    def plain_points(self, scene: ErrorScene) -> list[Mark]:
        return data_points(scene.data, size=7, color="neutral")

    def stats(self, scene: ErrorScene) -> Stats:
        return (("M", str(_size(scene))), ("samples", str(len(scene.model.ensembles))))

    def notes(self, scene: ErrorScene) -> tuple[str, ...]:
        many = len(scene.model.ensembles) > MOST_CURVES
        note = f"Only the last {MOST_CURVES} ensembles are drawn."
        return (*scene.model.notes, note) if many else scene.model.notes

    def working(self, scene: ErrorScene) -> Working:
        model, M = scene.model, _size(scene)
        bias, v, c = model.squared_bias[M - 1], model.variance[M - 1], model.covariance[M - 1]
        terms = _terms(scene)
        lines = [
            Line("M", "", M, meaning="the number of members"),
            Line("bias²", "", bias, meaning="the squared bias of the members’ mean"),
            Line("v", "", v, meaning="the mean variance of one member"),
            Line("c", "", c, meaning="the mean covariance of two members"),
            Line("noise", "", model.noise, meaning="where it is unknown, bias² includes it"),
            Line("variance", "v / M", terms["variance"], lambda: term(v) / M),
            Line("covariance", "(1 − 1/M) c", terms["covariance"], lambda: (1 - term(1) / M) * c),
            Line(
                "error", "noise + bias² + covariance + variance", model.error[M - 1],
                lambda: total(list(terms.values())), "the mean squared error, measured directly",
            ),
        ]  # fmt: skip
        columns = {TERMS[name][0]: values for name, values in model.terms().items()}
        sizes = np.arange(1, len(model.error) + 1)
        return Working(lines, [small_table("sizes", {"M": sizes, **columns, "error": model.error})])

    def query_working(self, scene: ErrorScene, X: Array) -> Working:
        said = scene.model.curves(X, _size(scene))[:, 0]
        mean, S = said.mean(), len(said)
        lines = [
            Line("fₛ(x)", "", said, meaning="the prediction of each of the S ensembles"),
            Line("ŷ", "Σₛ fₛ(x) / S", mean, lambda: total(said) / S),
            Line(
                "variance", "Σₛ (fₛ(x) − ŷ)² / S", said.var(),
                lambda: total(said, each=lambda f: (f - mean) ** 2) / S,
            ),
        ]  # fmt: skip
        return Working(lines)

    def caption(self, scene: ErrorScene) -> str:
        samples, size, terms = len(scene.model.ensembles), _size(scene), _terms(scene)
        if samples == 1:
            return "One sample shows no variance yet: all of its error looks like bias."
        parts = [f"{TERMS[name][0]} {number(value)}" for name, value in terms.items()]
        return (
            f"Over {count(samples, 'sample')}, an ensemble of {size} has a squared error of "
            f"{number(self.working(scene)['error'])} = "
            f"{' + '.join(parts[scene.model.noise is None :])}."
        )

    def why(self, scene: ErrorScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        working = self.query_working(scene, scene.data.along(xy[:1]))
        said = working["fₛ(x)"]
        reason = (
            f" That is the mean of {count(len(said), 'ensemble')}, whose variance here is "
            f"{number(working['variance'])}."
        )
        each = Points("answers", curve(xy[:1], said), class_color(0), size=6)
        return Answer(answer.sentence + reason, marks={CANVAS: [each, *answer.marks[CANVAS]]})

    @panel("Parts of the error")
    def parts(self, scene: ErrorScene) -> Panel:
        model, size = scene.model, _size(scene)
        sizes = np.arange(1, len(model.error) + 1)
        # A lone size is drawn as a bar.
        xs, picks = (sizes, sizes - 1) if len(sizes) > 1 else (np.array([0.7, 1.3]), [0, 0])
        marks: list[Mark] = []
        below = np.zeros(len(xs))
        for name, values in model.terms().items():
            if name != "noise" or model.noise is not None:
                (label, color), above = TERMS[name], below + values[picks]
                label += " + noise" * (name == "bias" and scene.model.noise is None)
                marks.append(Area(name, band(xs, below, above), color, 0.5, label=label))
                below = above
        marks += [
            Points("measured", curve(sizes, model.error), "ink", size=6, label="measured"),
            Handles("size", np.array([[size, 0.0]]), (DragSettings(x="members"),), line="vertical"),
        ]
        top = 1.08 * float(model.error.max()) or 1.0
        x = Axis("members M", (0.5, len(sizes) + 0.5), whole=True)
        return Plot(marks, x, Axis("squared error", (0, top)), drag=DragSettings(x="members"))

    @panel("The sum", span=2)
    def terms(self, scene: ErrorScene) -> Panel:
        terms, size = _terms(scene), _size(scene)
        noise = number(terms["noise"]) if scene.model.noise is not None else "in bias²"
        rows = (
            ("bias²", number(terms["bias"])),
            ("variance / M", number(terms["variance"])),
            ("(1 − 1/M) × covariance", number(terms["covariance"])),
            ("noise", noise),
            ("sum", number(sum(terms.values()), 5)),
            ("measured", number(scene.model.error[size - 1], 5)),
        )
        cells = tuple(left + right for left, right in zip(rows[:3], rows[3:], strict=True))
        return Table(cells, title=f"The sum at M = {size}")

    @panel("One member")
    def moments(self, scene: ErrorScene) -> Panel:
        model = scene.model
        variance, covariance = model.variance[-1], model.covariance[-1]
        limit = model.squared_bias[-1] + covariance + (model.noise or 0)
        paired = len(model.error) > 1 and len(model.ensembles) > 1 and variance > 0
        rows = (
            ("variance of one", number(variance)),
            ("covariance of two", number(covariance if paired else None)),
            ("their correlation", number(covariance / variance if paired else None, 2)),
            ("error as M → ∞", number(limit if paired else None)),
        )
        return Table(rows, title=f"Means over all {count(len(model.error), 'member')}")

    def report(self, scene: ErrorScene) -> dict[str, Any]:
        model = scene.model
        return {
            "squared_bias": model.squared_bias,
            "variance": model.variance,
            "covariance": model.covariance,
            "noise": model.noise,
            "error": model.error,
        }


def _corners(xs: Array, ys: Array) -> Array:
    """A curve without the inner points of its flat stretches, which are most of a staircase."""
    keep = np.ones(len(xs), dtype=bool)
    keep[1:-1] = (ys[1:-1] != ys[:-2]) | (ys[1:-1] != ys[2:])
    return curve(xs[keep], ys[keep])

"""A Gaussian mixture: ellipses, points blended by responsibility, and the density they make."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.demos.clustering.centers import (
    center_handles,
    in_own_units,
    moved_center,
    own_units,
)
from playground.demos.clustering.gmm_working import (
    MixtureScene,
    log_likelihood,
    log_unit,
    row_working,
    step_working,
    subscripts,
    weighted_densities,
)
from playground.demos.clustering.line import (
    ClusteringDemo,
    height_of_peak,
    on_a_line,
    places_across,
    with_density_axis,
)
from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.canvas import data_points, step_plot
from playground.demos.core.kinds.cluster_colors import cluster_slots
from playground.demos.core.kinds.clusterer import (
    ClustererKind,
    cluster_legend,
    cluster_name,
    k_cursor,
    rand_stats,
)
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit
from playground.demos.shared.buttons import restart_buttons
from playground.engine.base import Array
from playground.engine.clustering.mixture import GaussianMixture, MixtureModel
from playground.engine.settings import Settings, setting
from playground.figure.colors import Blend, class_color
from playground.figure.contours import contour_lines
from playground.figure.edits import Intervention
from playground.figure.marks import Area, Lines, Mark, Points, Segments, band, curve, ellipse
from playground.figure.panels import CANVAS, Answer, Axis, Button, Panel, Plot, Stats
from playground.figure.text import count, fixed, listing, number, percent
from playground.figure.viewport import grid_points
from playground.figure.working import Working


@dataclass(frozen=True, kw_only=True)
class MixtureOptions(Settings):
    contours: bool = setting(True, "Density contours", "Draw the density of the whole mixture.")


@per_step
def _bell_curves(scene: MixtureScene) -> tuple[Array, Array, float]:
    """For a single feature: positions, each weighted density there, and the peak of their sum."""
    xs = np.union1d(places_across(scene)[0], scene.data.to_canvas(scene.model.means)[:, 0])
    densities = weighted_densities(scene, scene.data.along(xs))
    return xs, densities, float(densities.sum(axis=1).max()) or 1.0


class MixtureDemo(ClusteringDemo[GaussianMixture, MixtureModel]):
    warm_steps = 3
    id = "gmm"
    title = "Gaussian mixture (EM)"
    algorithm = GaussianMixture
    options = MixtureOptions
    moves = ("center",)
    example = Example("faithful")
    first_panels = ("likelihood", "criteria", "silhouette")
    minds_scale = False
    pace = 2.0
    explanation = Explanation(
        "The model is a density: a weighted sum of k Gaussians, whose weights are positive and "
        "add up to 1. The objective is to maximize the log-likelihood of the points. "
        "Expectation–maximization (EM) repeats two steps. The E step computes each component’s "
        "responsibility for each point, by Bayes’ rule. The M step computes each component’s "
        "weight, mean and covariance from the points, weighted by those responsibilities. The "
        "log-likelihood never falls, but it may reach only a local maximum. Lower AIC and BIC "
        "are better.",
        r"p(x) = \sum_k \pi_k \, N(x \mid \mu_k, \Sigma_k)"
        "\n"
        r"\ln L = \sum_i \ln p(x_i)"
        "\n"
        r"r_{ik} \propto \pi_k \, N(x_i \mid \mu_k, \Sigma_k)",
        (
            "Rewind and step. The E step recolors the points, and the M step moves the ellipses.",
            "Drag one mean into the other cluster, then play. EM separates them again.",
            "Raise k to 5. The log-likelihood rises, but BIC still prefers 2.",
        ),
        symbols={
            "p(x)": "the density at x",
            "πₖ": "the weight of component k",
            "μₖ": "its mean",
            "Σₖ": "its covariance matrix",
            "N": "the Gaussian density",
            "L": "the likelihood",
            "xᵢ": "point i",
            "rᵢₖ": "the responsibility of component k for point i",
        },
        also_called=(
            "GMM",
            "EM",
            "expectation-maximization",
            "mixture of Gaussians",
            "soft clustering",
            "latent variable",
            "AIC",
            "BIC",
        ),
        conventions="Unless they are given, the starting weights are equal, and each starting "
        "variance is that feature’s variance divided by k. "
        "The E step and the M step each count as one step. Variances are maximum "
        "likelihood estimates, which divide by N.",
    )

    def intervene(
        self, fit: Fit[GaussianMixture], model: MixtureModel, change: Intervention
    ) -> MixtureModel:
        return replace(model, means=moved_center(fit, model.means, change))

    def canvas(self, scene: MixtureScene) -> Panel:
        plot = super().canvas(scene)
        return with_density_axis(scene, plot, _bell_curves(scene)[2]) if on_a_line(scene) else plot

    @layer("contours", Depth.FIELD)
    def contours(self, scene: MixtureScene) -> list[Mark]:
        if not scene.options(MixtureOptions).contours:
            return []
        if on_a_line(scene):
            xs, densities, top = _bell_curves(scene)
            line = curve(xs, height_of_peak(scene) * densities.sum(axis=1) / top)
            return [Lines("sum", line, "ink", 1.6, "dashed", label="their sum")]
        spacing, model = 12 if scene.preview else 4, scene.model
        xs, ys = scene.view.xs(spacing), scene.view.ys(spacing)
        logs = model.log_density(scene.data.to_model(grid_points(xs, ys)))
        # Each level is half the one above, down from the highest peak that the canvas can show.
        peak = model.log_density(scene.data.to_model(scene.data.to_canvas(model.means))).max()
        levels = peak - np.log(2) * np.arange(0.5, 9)
        lines = contour_lines(xs, ys, logs.reshape(len(ys), len(xs)), levels)
        return [Lines("contours", lines, "faint", 1.0, alpha=0.8, label="density")]

    @layer("ellipses", Depth.UNDER)
    def ellipses(self, scene: MixtureScene) -> list[Mark]:
        model, shadow = scene.model, scene.data.shadow
        slots, marks = cluster_slots(scene, np.arange(len(model.means))), list[Mark]()
        if on_a_line(scene):
            xs, densities, top = _bell_curves(scene)
            for index, heights in enumerate(height_of_peak(scene) * densities.T / top):
                color = class_color(slots[index])
                marks.append(Area(f"area {index}", band(xs, 0.0, heights), color, 0.12))
                marks.append(Lines(f"bell {index}", curve(xs, heights), color, 2.4))
            return marks
        for index, center in enumerate(scene.data.to_canvas(model.means)):
            covariance = shadow @ model.covariances[index] @ shadow.T
            color = class_color(slots[index])
            inner, outer = (ellipse(center, covariance, sigmas) for sigmas in (1, 2))
            marks += [
                Area(f"area {index}", outer, color, 0.08),
                Lines(f"1σ {index}", inner, color, 2.4),
                Lines(f"2σ {index}", outer, color, 1.5, "dashed"),
            ]
        return marks

    @layer("points", Depth.POINTS)
    def shared_points(self, scene: MixtureScene) -> list[Mark]:
        model = scene.model
        if model.phase == "start":
            return ClustererKind().points(scene)
        components = np.arange(len(model.means))
        slots = cluster_slots(scene, components)
        blend = Blend(model.responsibilities, slots)
        legend = cluster_legend(scene, components)
        return [*legend, *data_points(scene.data, color=blend, shape=slots[model.labels])]

    @layer("handles", Depth.OVER)
    def handles(self, scene: MixtureScene) -> list[Mark]:
        return [center_handles(scene, scene.model.means)]

    def buttons(self, scene: MixtureScene) -> tuple[Button, ...]:
        return restart_buttons(scene)

    def working(self, scene: MixtureScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: MixtureScene, X: Array) -> Working:
        return row_working(scene, X)

    def stats(self, scene: MixtureScene) -> Stats:
        working = step_working(scene)
        return (
            ("log-likelihood", fixed(working["log-likelihood"], 1)),
            ("BIC", fixed(working["BIC"], 1)),
            *rand_stats(scene),
        )

    def caption(self, scene: MixtureScene) -> str:
        model = scene.model
        total = fixed(step_working(scene)["log-likelihood"], 1)
        components = count(len(model.means), "component")
        if model.phase == "start":
            lead = "You moved a mean" if scene.intervention else f"Start: {components}"
            return f"{lead}, and the log-likelihood is {total}. The E step comes next."
        if model.phase == "maximize":
            return f"M step: the parameters were updated, and the log-likelihood is {total}."
        shared = count(int((model.responsibilities.max(axis=1) < 0.9).sum()), "point")
        if model.converged:
            weights = listing([fixed(model.weights[c], 2) for c in subscripts(scene)], 6)
            return f"Converged: {components} with weights {weights}, and log-likelihood {total}."
        return f"E step: responsibilities were updated. For {shared}, none is above 90%."

    def why(self, scene: MixtureScene, xy: Array) -> Answer:
        answer, model = super().why(scene, xy), scene.model
        working = row_working(scene, scene.data.to_model(xy[None]))
        shares = np.array([working[f"r{k}"] for _, k in sorted(subscripts(scene).items())])
        order = np.argsort(-shares, kind="stable")
        spokes = Segments(
            "spokes", np.tile(xy, (len(order), 1)), scene.data.to_canvas(model.means)[order],
            cluster_slots(scene, order), 0.8 + 5 * shares[order],
        )  # fmt: skip
        parts = [f"{percent(shares[each])} for {cluster_name(scene, each)}" for each in order[:3]]
        return Answer(
            f"{answer.sentence} The density is {number(working['p(x)'])}, and the responsibility "
            f"is {listing(parts)}.",
            marks={CANVAS: [spokes, *answer.marks[CANVAS]]},
        )

    @panel("Log-likelihood", live=False)
    def likelihood(self, scene: MixtureScene) -> Panel:
        totals = scene.series(lambda model: log_likelihood(scene, model))
        return step_plot(scene, [Lines("likelihood", totals, "accent")], Axis("ln L"))

    @panel("AIC and BIC")
    def criteria(self, scene: MixtureScene) -> Iterator[Panel | None]:
        algorithm, X = scene.algorithm, scene.data.train.X
        rows: list[tuple[int, float, float]] = []
        collapsed = []
        for k in range(1, min(20, len(X)) + 1):
            if k > max(6, algorithm.k + 2) and np.argmin([row[2] for row in rows]) < k - 2:
                break  # BIC is past its lowest
            model = scene.model
            if k != algorithm.k:
                # AIC and BIC move in whole units, so the other fits can stop sooner.
                rough = max(algorithm.tolerance, min(1e-4, 0.02 / len(X)))
                other = replace(algorithm, k=k, tolerance=rough, variances=(), weights=())
                model = yield from scene.fit.refitting(other)
            scores = model.criteria(X, log_unit(scene))
            rows.append((k, scores["aic"], scores["bic"]))
            collapsed.append(model.collapsed)
        table, marks = np.array(rows), list[Mark]()
        for column, label, color in ((1, "AIC", "good"), (2, "BIC", "accent")):
            marks.append(Lines(label, table[:, [0, column]], color, label=label))
            marks.append(Points(f"{label} points", table[:, [0, column]], color, size=6))
        # A collapsed fit owes its score to the floor, so it is the best only if all collapse.
        passed_over = np.array(collapsed) & (not all(collapsed))
        best = f"{np.where(passed_over, np.inf, table[:, 2]).argmin() + 1}"
        ks = listing([str(k) for k in np.flatnonzero(passed_over) + 1], 6)
        notes = (f"Collapsed, so never the best: k = {ks}.",) if passed_over.any() else ()
        yield Plot(
            [*marks, k_cursor(algorithm.k)], Axis("k", whole=True), Axis("score"),
            stats=(("best k", best),), notes=notes,
        )  # fmt: skip

    def metrics(self, scene: MixtureScene, rows: Rows | None) -> dict[str, Any]:
        criteria = {} if rows is None else scene.model.criteria(rows.X, log_unit(scene))
        return super().metrics(scene, rows) | criteria

    def report(self, scene: MixtureScene) -> dict[str, Any]:
        model = scene.model
        scale = own_units(scene)[1]
        return {
            "weights": model.weights,
            "means": in_own_units(scene, model.means),
            "covariances": model.covariances * np.outer(scale, scale),
        }

    def equivalent(self, scene: MixtureScene) -> Equivalent | None:
        """From the same start. scikit-learn has another floor, and makes one more M step."""
        algorithm, model, X = scene.algorithm, scene.model, scene.data.train.X
        if len(X) < 2 or not model.converged or scene.fit.interventions:
            return None
        steps = [scene.history[step] for step in range(len(scene.history))]
        further = replace(algorithm, max_iterations=1).fit(X, start=model)
        if any(step.collapsed for step in steps) or (further.labels != model.labels).any():
            return None
        start = steps[0]
        precisions = 1 / start.covariances.diagonal(0, 1, 2)  # the components start upright
        kind, given = {
            "full": ("full", [np.diag(each).tolist() for each in precisions]),
            "tied": ("tied", np.diag(precisions[0]).tolist()),
            "diagonal": ("diag", precisions.tolist()),
            "spherical": ("spherical", precisions[:, 0].tolist()),
        }[algorithm.covariance]
        return Equivalent(
            "from sklearn.mixture import GaussianMixture\n"
            f"weights = {start.weights.tolist()!r}\n"
            f"means = {start.means.tolist()!r}\n"
            f"precisions = {given!r}\n"
            f"model = GaussianMixture(\n    {len(start.means)}, covariance_type={kind!r}, "
            f"reg_covar=0, tol={algorithm.tolerance!r}, max_iter={algorithm.max_iterations + 1},\n"
            "    weights_init=weights, means_init=means, precisions_init=precisions,\n)"
        )

"""Naive Bayes: a density along each axis, and their product."""

from typing import Any

import numpy as np

from playground.demos.bayes.generative import GenerativeDemo, class_names, class_slots, exponential
from playground.demos.bayes.naive_bayes_working import NaiveScene, model_working, query_working
from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.layers import layer
from playground.engine.base import Array
from playground.engine.bayes.naive_bayes import NaiveBayes, NaiveBayesModel
from playground.figure.colors import class_color
from playground.figure.marks import Area, Boxes, Lines, Mark, band, curve
from playground.figure.panels import Panel, Table
from playground.figure.text import count, fixed, number
from playground.figure.working import Working

MARGIN = 52  # the height of the densities along the canvas's edges, in pixels
MOST_ROWS = 200


class NaiveBayesDemo(GenerativeDemo[NaiveBayes, NaiveBayesModel]):
    id = "naive-bayes"
    title = "Naive Bayes"
    algorithm = NaiveBayes
    example = Example("stretched-blobs:n=210,noise=0.55", test_fraction=0.25)
    first_panels = ("factors", "prior-bars", "sampled")
    explanation = Explanation(
        "Naive Bayes applies Bayes’ rule: the posterior of a class is proportional to its prior "
        "times the likelihood of x. It assumes that the features are conditionally independent "
        "given the class. So the likelihood is a product with one factor for each feature, drawn "
        "along the edges, and the ellipses cannot tilt. A numeric feature gets a Gaussian, fitted "
        "by maximum likelihood (1/N). A categorical feature gets its relative frequencies, with "
        "Laplace smoothing. The class with the largest posterior is predicted.",
        r"P(c \mid x) \propto P(c) \prod_j p(x_j \mid c)"
        "\n"
        r"P(v \mid c) = \frac{N_{vc} + \alpha}{N_c + \alpha L}",
        (
            "Raise Sampled points. The real classes tilt, and the model’s own points do not.",
            "Drag one class’s prior up. Its region grows, and the ellipses stay.",
            "Choose Play tennis and set α to 0. No overcast day was a No, so none ever can be.",
        ),
        symbols={
            "c": "a class",
            "xⱼ": "feature j of the point x",
            "P(c)": "the prior",
            "p(xⱼ | c)": "the likelihood of feature j",
            "P(c | x)": "the posterior",
            "v": "a level, or value, of a categorical feature",
            "L": "the number of levels of that feature",
            "N_c": "the number of training points of class c",
            "N_vc": "the number of those with the level v",
            "α": "the smoothing count",
        },
        also_called=(
            "NB", "Gaussian naive Bayes", "Bayes’ rule", "Bayes theorem",
            "conditional independence", "Laplace smoothing", "generative classifier",
        ),
        conventions="A numeric feature has a Gaussian in each class. Variances are maximum "
        "likelihood estimates, which divide by N.",
    )  # fmt: skip

    @layer("densities")
    def densities(self, scene: NaiveScene) -> list[Mark]:
        data = scene.data
        marks: list[Mark] = []
        for axis, name in enumerate(() if data.projected else data.dataset.shown):
            if name in data.features:
                marks += _along_edge(scene, axis, data.features.index(name))
        return marks

    def working(self, scene: NaiveScene) -> Working:
        return model_working(scene)

    def query_working(self, scene: NaiveScene, X: Array) -> Working:
        return query_working(scene, X)

    def caption(self, scene: NaiveScene) -> str:
        working = self.working(scene)
        tables = len(scene.model.tables)
        parts = []
        if gaussians := len(working.tables) - tables:
            parts.append(count(gaussians, "Gaussian"))
        if tables:
            counted = count(tables, "table of counts", "tables of counts")
            parts.append(f"{counted} smoothed by α = {number(working['α'])}")
        return (
            f"Each of the {len(scene.model.classes)} classes has a prior and "
            f"{' and '.join(parts)}, one for each feature. The class with the largest posterior is "
            f"predicted."
        )

    def product(self, working: Working, name: str) -> str:
        logs = working[f"ln factors of {name}"]
        factors = map(exponential, logs if len(logs) <= 4 else [logs.sum()])
        return " × ".join([number(working[f"P({name})"], 2), *factors])

    @panel("Each feature, given the class")
    def factors(self, scene: NaiveScene) -> Panel:
        rows: list[tuple[str, tuple[str, ...]]] = []
        for name, found in _factors(scene).items():
            if "levels" in found:
                rows += [
                    (f"{name}: {level}", tuple(fixed(p, 2) for p in chances))
                    for level, chances in found["levels"].items()
                ]
            else:
                rows.append((f"{name} μ", tuple(map(number, found["means"]))))
                rows.append((f"{name} σ", tuple(map(number, np.sqrt(found["variances"])))))
        names, cells = zip(*rows[:MOST_ROWS], strict=True)
        notes = (f"The first {MOST_ROWS} rows.",) if len(rows) > MOST_ROWS else ()
        return Table(cells, tuple(class_names(scene)), names, notes=notes)

    def report(self, scene: NaiveScene) -> dict[str, Any]:
        return {"priors": scene.model.priors, "factors": _factors(scene)}

    def equivalent(self, scene: NaiveScene) -> Equivalent | None:
        model, alpha = scene.model, scene.algorithm.smoothing
        priors = model.priors.tolist() if scene.algorithm.priors else None
        train, test = scene.data.train, scene.data.test
        if model.notes:
            return None
        if not model.tables:
            name, arguments = "GaussianNB", f"priors={priors}, var_smoothing=0"
        # scikit-learn refuses a level beyond those that it was trained on.
        elif len(model.tables) == model.means.shape[1] and (train.X.max(axis=0) >= test.X).all():
            name, arguments = "CategoricalNB", f"alpha={alpha!r}, class_prior={priors}"
        else:
            return None
        code = f"from sklearn.naive_bayes import {name}\nmodel = {name}({arguments})"
        return Equivalent(code)


def _factors(scene: NaiveScene) -> dict[str, dict[str, Any]]:
    """The working's tables by feature, with an entry for each class."""
    factors: dict[str, dict[str, Any]] = {}
    for feature, table in zip(scene.data.features, model_working(scene).tables, strict=True):
        cells = table.columns(np.arange(table.length))
        if "level" in cells:
            shares = np.transpose([cells[f"P(level | {name})"] for name in class_names(scene)])
            factors[feature] = {"levels": dict(zip(cells["level"], shares, strict=True))}
        else:
            factors[feature] = {"means": cells["mean"], "variances": cells["variance"]}
    return factors


def _along_edge(scene: NaiveScene, axis: int, feature: int) -> list[Mark]:
    """p(xⱼ | c) for every class, standing on the bottom edge or the left one."""
    model, view, slots = scene.model, scene.view, class_slots(scene)
    base, height = (view.y0, view.x0)[axis], MARGIN * view.pixel[1 - axis]
    turn = slice(None, None, -1 if axis else 1)
    if feature in model.tables:
        table, width = model.tables[feature][:, :-1], 0.5 / len(slots)
        base += 0 if axis else 26 * view.pixel[1]  # above the canvas's note
        which, level = np.indices(table.shape).reshape(2, -1)
        left = level - 0.25 + which * width
        near = curve(left, np.array(base))
        far = curve(left + width, base + height * table.ravel())
        return [
            Boxes(f"shares {axis}", np.hstack([near[:, turn], far[:, turn]]), slots[which], 0.7)
        ]
    along = view.ys(3) if axis else view.xs(3)
    values = scene.data.to_model(curve(along, along))[:, feature]
    peak = 1 / np.sqrt(2 * np.pi * model.variances[:, feature].min())
    tops = base + height * np.exp(model.log_factor(feature, values)).T / peak
    marks: list[Mark] = []
    for slot, top in zip(slots, tops, strict=True):
        color = class_color(slot)
        marks += [
            Area(f"density {axis} {slot}", band(along, base, top)[:, turn], color, 0.22),
            Lines(f"outline {axis} {slot}", curve(along, top)[:, turn], color, 1.3),
        ]
    return marks

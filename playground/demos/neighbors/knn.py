"""k nearest neighbors: who votes, the ball that holds them, and the error against k and N."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.data.generators import true_distribution
from playground.data.truth import ClassTruth
from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.decision import Decision, decision
from playground.demos.core.memos import per_fit
from playground.demos.core.scene import AnyScene, Scene
from playground.demos.neighbors.against_k import MOST_SCORED, error_against_k
from playground.demos.neighbors.knn_working import stored_working, vote_working, whole_table
from playground.engine.base import Array, spread
from playground.engine.errors import InputError
from playground.engine.fast.neighbor_search import Neighbors, NeighborSearch
from playground.engine.nearness import TIE, Metric
from playground.engine.neighbors.knn import KNN, KNNModel
from playground.figure.contours import contour_lines
from playground.figure.marks import Area, Lines, Mark, Rule, Segments, curve
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot
from playground.figure.text import count, listing, number, percent
from playground.figure.viewport import grid_points
from playground.figure.working import Working

KNNScene = Scene[KNN, KNNModel]
MOST_SPOKES = 500
SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)


def metric_ball(scene: AnyScene, metric: Metric, xy: Array, radius: float) -> list[Mark]:
    """The places on the canvas that are `radius` from `xy`."""
    data, view = scene.data, scene.view
    query = data.to_model(xy[None])
    if metric.name in ("minkowski", "mahalanobis") and not any(
        data.axis(index).ticks for index in (0, 1)
    ):
        # A norm grows in proportion along a ray, so one probe in each direction finds the edge.
        angle = np.linspace(0, 2 * np.pi, 241)
        rays = curve(np.cos(angle), np.sin(angle)) * view.pixel * 100
        lengths = metric(query, data.to_model(xy + rays))[0]
        edge = xy + rays * (radius / np.where(lengths > 0, lengths, np.nan))[:, None]
        return [Area("ball", edge, "ink", 0.07), Lines("ball edge", edge, "ink", 1.3, "dashed")]
    xs, ys = view.xs(4), view.ys(4)
    field = metric(query, data.to_model(grid_points(xs, ys))).reshape(len(ys), len(xs))
    level = radius + 0.5 if metric.name == "hamming" else radius * (1 + 1e-9)
    return [Lines("ball edge", contour_lines(xs, ys, field, [level]), "ink", 1.3, "dashed")]


def shared_votes(distances: Array, k: int) -> str:
    """From the distances of more than k voters, a sentence about those that are tied."""
    tied = int((distances * (1 + TIE) >= distances[-1]).sum())
    left = count(k - (len(distances) - tied), "vote")
    return f"{tied:,} points are tied at a distance of {number(distances[-1])}, and share {left}."


def is_plain_search(scene: AnyScene, search: NeighborSearch) -> bool:
    """Whether scikit-learn finds the same neighbors for every row.

    It chooses among equally near points by their order, and loses digits far from the origin.
    """
    X = np.vstack([scene.data.train.X, scene.data.test.X])
    if search.metric.name == "cosine" and not X.any(axis=1).all():
        return False
    if search.metric.name == "mahalanobis":
        covariance = np.atleast_2d(np.cov(scene.data.train.X.T, bias=True))
        if np.linalg.cond(covariance) > 1e8:
            return False
    return np.abs(X).max() <= 1e4 * spread(X) and not search.is_tied(X)


def explain_vote(
    scene: AnyScene, model: KNNModel, xy: Array, answer: Answer, working: Working
) -> Answer:
    """Add the neighbors and their votes, from the query's working, to a Why? answer."""
    data = scene.data
    query = data.to_model(xy[None])
    k = working["k"]
    neighbors = whole_table(working, "neighbors")
    rows = np.searchsorted(data.train.ids, neighbors["id"])
    distances = neighbors["distance"]
    say = neighbors["weight"]
    radius = distances[-1]
    drawn = rows[:MOST_SPOKES]
    spokes = Segments(
        "spokes", np.tile(xy, (len(drawn), 1)), data.train.xy[drawn],
        data.slots[data.train.y[drawn]],
        0.6 + (1.2 if model.weights == "uniform" else 3.4) * say[:MOST_SPOKES] / say.max(),
    )  # fmt: skip
    votes = whole_table(working, "votes")
    names = votes["class"]
    shares = votes["share"]
    voted = [c for c in np.argsort(-shares, kind="stable") if shares[c]]
    if len(rows) == 1:
        reason = f"The nearest point is {neighbors['class'][0]}, {number(radius)} away."
    elif model.weights == "uniform":
        tally = listing([f"{number(votes['votes'][c])} {names[c]}" for c in voted])
        reason = f"The {k} nearest neighbors, within {number(radius)}, are {tally}."
        if len(rows) > k:
            reason = f"{shared_votes(distances, k)} The votes are {tally}."
    elif distances[0] == 0:
        matches = int((distances == 0).sum())
        reason = "An exact match gets the whole vote."
        if matches > 1:
            reason = f"The {matches:,} exact matches share the whole vote."
    else:
        tally = listing([f"{percent(shares[c], 0)} {names[c]}" for c in voted])
        reason = (
            f"With weights of 1/d², the {k} nearest neighbors, within {number(radius)}, vote "
            f"{tally}."
        )
        if len(rows) > k:
            reason += f" {shared_votes(distances, k)}"
    if (shares == shares.max()).sum() > 1 and decision(scene).threshold is None:
        (near,) = model.search.around(query)
        settled = model.vote(near, k)[1].sum() == 1
        reason += f" The tie goes to the {'class of the nearest' if settled else 'first class'}."
    ball = metric_ball(scene, model.search.metric, xy, radius)
    marks = [*ball, spokes, *answer.marks[CANVAS]]
    return Answer(f"{answer.sentence} {reason}", data.train.ids[rows], {CANVAS: marks})


class KNNDemo(Demo[KNN, KNNModel]):
    id = "knn"
    title = "k nearest neighbors"
    algorithm = KNN
    example = Example("moons:n=240,noise=0.3", test_fraction=0.25)
    first_panels = ("against-k", "against-n", "confusion")
    explanation = Explanation(
        "The model stores all the training points, and nothing is optimized. To classify x, it "
        "finds the k points nearest to x and takes a majority vote of their classes. A small k "
        "overfits the noise, and a large k underfits. With enough points, and k growing more "
        "slowly than their number, the error approaches the Bayes error, which is the lowest "
        "possible. Points tied at the k-th distance share the remaining votes, and a tied vote "
        "goes to the class of the nearest point.",
        r"P(c \mid x) = \frac{\sum_i w_i\, [y_i = c]}{\sum_i w_i}"
        "\n"
        r"w_i = 1\ \text{ or }\ 1/d(x, x_i)^2",
        (
            "Drag k to 1. Every training point is classified correctly, even the noisy ones.",
            "Raise k to 150. The boundary straightens, and both errors rise.",
            "Set p to 1 and point with Why?. The ball that holds the neighbors is a diamond.",
        ),
        symbols={
            "x": "the query, which is the point to classify",
            "c": "a class",
            "k": "the number of neighbors, over which the sums run",
            "xᵢ, yᵢ": "neighbor i and its class",
            "[yᵢ = c]": "1 if neighbor i has the class c, and otherwise 0",
            "wᵢ": "the weight of neighbor i",
            "d": "the distance",
        },
        also_called=(
            "kNN", "k-NN", "1-NN", "nearest neighbor classifier", "majority vote",
            "instance-based learning", "lazy learning", "Voronoi", "Bayes error",
        ),
        conventions="Points that are tied at the k-th distance share the remaining votes equally.",
    )  # fmt: skip

    def working(self, scene: KNNScene) -> Working:
        return stored_working(scene)

    def query_working(self, scene: KNNScene, X: Array) -> Working:
        return vote_working(scene, scene.model, X)

    def caption(self, scene: KNNScene) -> str:
        model, knn = scene.model, scene.algorithm
        named = {1.0: "Manhattan", 2.0: "Euclidean", None: "Chebyshev"}
        metric = {
            "minkowski": named.get(knn.p, f"L{number(knn.p)}"),
            "cosine": "cosine",
        }.get(knn.metric, knn.metric.capitalize())
        among = f"of {count(len(model.labels), 'training point')}, by {metric} distance"
        if model.search.k == 1:
            return f"The prediction is the class of the nearest {among}."
        votes = "equal weights" if knn.weights == "uniform" else "weights of 1/d²"
        return f"The prediction is a vote of the {model.search.k} nearest {among}, with {votes}."

    def why(self, scene: KNNScene, xy: Array) -> Answer:
        working = self.query_working(scene, scene.data.to_model(xy[None]))
        return explain_vote(scene, scene.model, xy, super().why(scene, xy), working)

    @panel("Error against k")
    def against_k(self, scene: KNNScene) -> Iterator[Panel | None]:
        model = scene.model

        def loss(near: Neighbors, k: int, y: Array) -> Array:
            shares, wins = model.vote(near, k, np.searchsorted(model.classes, y))
            said = decision(scene).of_scores(shares, model.classes[wins.argmax(axis=1)]).labels
            return np.asarray(said != y)

        yield from error_against_k(scene, loss, Axis("error, %"), _bayes_line(scene))

    @panel("Error against N")
    def against_n(self, scene: KNNScene) -> Iterator[Panel | None]:
        """From fresh samples where the distribution is known, and else from subsets."""
        data, knn, rng = scene.data, scene.algorithm, scene.fit.rng("against n")
        truth = true_distribution(data.dataset)
        threshold = decision(scene).threshold
        positive = decision(scene).positive
        if isinstance(truth, ClassTruth) and knn.metric != "hamming":
            columns = [data.dataset.names.index(name) for name in data.features]
            X, y = truth.sample(2 * SIZES[-1], rng)
            fresh, chances = _fresh_points(scene)
            X, queries = (data.encoder.transform(each[:, columns]) for each in (X, fresh))
            sizes = np.array(SIZES)
            positive = int(data.slots[positive])  # the distribution numbers its classes by slot
        elif len(data.test) and len(data.train) >= 4:
            X, y, queries = data.train.X, data.train.y, data.test.X[:MOST_SCORED]
            chances = np.eye(len(data.classes))[data.test.y[:MOST_SCORED]]
            sizes = np.unique(np.geomspace(min(10, len(X) // 2), len(X), 8).round().astype(int))
        else:
            raise InputError("Hold some points out, or generate points, to see this.")
        fixed_k, growing_k = np.zeros((2, len(sizes)))
        for index, n in enumerate(sizes):
            repeats = 4 if n <= 200 else 1
            for _ in range(repeats):
                rows = rng.choice(len(X), n, replace=False)
                for errors, k in ((fixed_k, knn.k), (growing_k, round(np.sqrt(n)))):
                    said = np.full(len(queries), y[rows[0]])
                    if np.ptp(y[rows]):
                        fitted = replace(knn, k=min(k, 500)).fit(X[rows], y[rows])
                        decide = Decision(fitted, chances.shape[1], positive, threshold)
                        said = decide(queries).labels
                    errors[index] += (
                        100 * (1 - chances[np.arange(len(said)), said].mean()) / repeats
                    )
                    yield None
        marks = [
            *_bayes_line(scene),
            Lines("growing", curve(sizes, growing_k), "neutral", 1.5, label="k = √N"),
            Lines("fixed", curve(sizes, fixed_k), "accent", label=f"k = {knn.k}"),
        ]
        yield Plot(marks, Axis("training points N", log=True), Axis("test error, %"))

    def report(self, scene: KNNScene) -> dict[str, Any]:
        return {"k": self.working(scene)["k"], "bayes_error": _bayes_error(scene)}

    def equivalent(self, scene: KNNScene) -> Equivalent | None:
        knn, model = scene.algorithm, scene.model
        if not is_plain_search(scene, model.search):
            return None
        shares = model.probabilities(np.vstack([scene.data.train.X, scene.data.test.X]))
        if ((shares == shares.max(axis=1, keepdims=True)).sum(axis=1) > 1).any():
            return None  # scikit-learn gives a tied vote to the first class
        metric = {
            "minkowski": f"p={knn.p!r}" if knn.p else "metric='chebyshev'",
            "mahalanobis": "metric='mahalanobis', algorithm='brute', "
            "metric_params={'VI': np.linalg.pinv(np.atleast_2d(np.cov(X.T, bias=True)))}",
        }.get(knn.metric, f"metric={knn.metric!r}")
        weights = "" if knn.weights == "uniform" else ", weights=lambda d: 1 / (d**2 + 1e-300)"
        code = (
            "from sklearn.neighbors import KNeighborsClassifier\n"
            f"model = KNeighborsClassifier({scene.model.search.k}, {metric}{weights})"
        )
        if knn.metric == "mahalanobis":
            code = f"import numpy as np\n{code}"
        return Equivalent(code)


@per_fit
def _fresh_points(scene: KNNScene) -> tuple[Array, Array]:
    """New points, and each one's true chance of being each class."""
    truth = true_distribution(scene.data.dataset)
    assert isinstance(truth, ClassTruth)
    X = truth.sample(MOST_SCORED, scene.fit.rng("fresh points"))[0]
    return X, truth.posterior(X)


def _bayes_error(scene: KNNScene) -> float | None:
    truth = true_distribution(scene.data.dataset)
    if not isinstance(truth, ClassTruth):
        return None
    return float(1 - _fresh_points(scene)[1].max(axis=1).mean())


def _bayes_line(scene: KNNScene) -> list[Mark]:
    error = _bayes_error(scene)
    if error is None:
        return []
    return [Rule("bayes", y=100 * error, color="good", width=1.5, label="Bayes error")]

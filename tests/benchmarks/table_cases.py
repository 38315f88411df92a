"""What `tables.py` measures: the tables, each algorithm on both sides, and the checks of answers.

A side is a function from a table to its answer. A check takes our answer, scikit-learn's and the
table, and gives a fault and the most that it may be.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn import (
    cluster,
    covariance,
    decomposition,
    discriminant_analysis,
    ensemble,
    gaussian_process,
    linear_model,
    manifold,
    metrics,
    mixture,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)

from playground import engine

SHAPES = {"plain": (5000, 30), "one-hot": (5000, 100), "wide": (100, 1000), "long": (20_000, 10)}
CLASSES = 3
N_LOG_N = 1.1  # as a power of N, at these sizes. An unlimited tree gets deeper with more rows
SEEN = 100  # so many of the queries are training rows


class Table(NamedTuple):
    X: np.ndarray
    classes: np.ndarray
    numbers: np.ndarray
    queries: np.ndarray  # some training rows, and then new ones
    true_classes: np.ndarray
    true_numbers: np.ndarray
    gamma: float  # 1 over the total variance
    radius: float  # within which a typical row has ten others

    @property
    def is_first(self):
        return self.classes == 0


def make_table(shape, rows=None):
    """Three overlapping groups with correlated columns, and a noisy target that is not linear."""
    rng = np.random.default_rng(0)
    rows = rows or SHAPES[shape][0]
    columns = SHAPES[shape][1]
    total = rows + max(500, rows // 4)
    groups = rng.integers(CLASSES, size=total)
    numeric = 10 if shape == "one-hot" else columns
    centers = rng.normal(size=(CLASSES, numeric)) * max(2.2 / numeric**0.5, 0.35)
    shared = rng.normal(size=(total, 3)) @ rng.normal(size=(3, numeric)) / 3
    parts = [centers[groups] + shared + rng.normal(size=(total, numeric))]
    for _ in range((columns - numeric) // 5):
        chances = rng.dirichlet(np.full(5, 30), CLASSES).cumsum(axis=1)[groups, :-1]
        parts.append(np.eye(5)[(rng.random((total, 1)) > chances).sum(axis=1)])
    X = np.hstack(parts)
    numbers = X @ rng.normal(size=columns) / columns**0.5 + 2 * np.sin(X[:, 0])
    numbers += 0.3 * rng.normal(size=total)
    asked = np.r_[:SEEN, rows:total]
    return Table(
        X[:rows], groups[:rows], numbers[:rows], X[asked], groups[asked], numbers[asked],
        gamma=1 / X[:rows].var(axis=0).sum(),
        radius=np.median(np.sort(cdist(X[:50], X[:rows]))[:, 10]),
    )  # fmt: skip


# The checks


def same_numbers(ours, theirs, table, within=1e-6):
    return np.abs(ours - theirs).max() / np.abs(theirs).max(), within


def same_but_for_signs(ours, theirs, table):
    return same_numbers(ours * np.sign((ours * theirs).sum(axis=0)), theirs, table, 1e-5)


def same_labels(ours, theirs, table):
    return np.mean(ours != theirs), 0.01


def same_groups(ours, theirs, table):
    return 1 - metrics.adjusted_rand_score(ours, theirs), 0.01


def same_but_for_chance(ours, theirs, table):
    """Two isolation forests of 100 trees differ by 2 or 3% in a score."""
    return np.std(ours / theirs) + abs(np.mean(ours / theirs) - 1), 0.05


def as_often_right(ours, theirs, table):
    return np.mean(theirs == table.true_classes) - np.mean(ours == table.true_classes), 0.05


def as_settled(ours, theirs, table):
    """Another local minimum will do, but every row must be in the cluster of its nearest mean."""
    means = [table.X[ours == c].mean(axis=0) for c in range(CLASSES)]
    unsettled = np.sum(cdist(table.X, means).argmin(axis=1) != ours)
    return unsettled + within_squares(ours, table) / within_squares(theirs, table) - 1, 0.01


def as_accurate(ours, theirs, table):
    """Where chance or ties decide: the squared error, on the training rows and on the new ones."""
    truth = np.eye(CLASSES)[table.true_classes] if ours.ndim == 2 else table.true_numbers
    excess = []
    for rows in (slice(SEEN), slice(SEEN, None)):
        our_error, their_error = (np.mean((each - truth)[rows] ** 2) for each in (ours, theirs))
        excess.append((our_error - their_error) / (their_error + 0.2 * truth.var()))
    return max(excess), 0.15 if len(table.X) > SEEN else 0.3


def as_low(ours, theirs, table, cost, within):
    return cost(ours, table) / cost(theirs, table) - 1, within


def within_squares(labels, table):
    return sum(table.X[labels == c].var(axis=0).sum() * np.sum(labels == c) for c in set(labels))


def stress(embedding, table):
    return np.sum((pdist(embedding[:1000]) - pdist(table.X[:1000])) ** 2)


def distrust(embedding, table):
    return 2 - manifold.trustworthiness(table.X, embedding)


def roughly(within):
    return partial(same_numbers, within=within)


def as_tight(within):
    return partial(as_low, cost=within_squares, within=within)


# The cases


class Case(NamedTuple):
    algorithm: Callable  # from the table to our settings
    ours: Callable  # from the fitted model and the table to the answer
    reference: Callable  # the same two for scikit-learn
    theirs: Callable
    check: Callable
    target: str | None  # the field of the table that is learned
    power: float = 1  # of the rows, to which the method's own cost grows
    left_out: tuple[tuple[str, str], ...] = ()  # shapes, and why

    def answer(self, table, ours):
        make, read = (self.algorithm, self.ours) if ours else (self.reference, self.theirs)
        model = make(table) if callable(make) else make
        return read(model.fit(table.X, self.target and getattr(table, self.target)), table)


def asking(method, then=lambda answer: answer):
    return lambda model, table: then(getattr(model, method)(table.queries))


def reading(attribute, then=lambda answer: answer):
    return lambda model, table: then(getattr(model, attribute))


def voter(algorithm, reference, check=same_labels, **more):
    predict = asking("predict")
    return Case(algorithm, predict, reference, predict, check, "classes", **more)


def classifier(algorithm, reference, check=same_numbers, **more):
    ours = asking("probabilities")
    return Case(algorithm, ours, reference, asking("predict_proba"), check, "classes", **more)


def regressor(algorithm, reference, check=same_numbers, **more):
    predict = asking("predict")
    return Case(algorithm, predict, reference, predict, check, "numbers", **more)


def clusterer(algorithm, reference, check=same_groups, **more):
    return Case(algorithm, reading("labels"), reference, reading("labels_"), check, None, **more)


def mapper(algorithm, reference, check, **more):
    ours = reading("embedding")
    return Case(algorithm, ours, reference, reading("embedding_"), check, None, 2, **more)


def mixture_case(kind, their_kind):
    """Both sides set out from the same components, and stop by the same rule."""

    def centers(table):
        return np.array([table.X[table.classes == c][:10].mean(axis=0) for c in range(CLASSES)])

    def algorithm(table):
        return engine.GaussianMixture(
            k=CLASSES, covariance=kind, init="manual", centers=centers(table).tolist(),
            variances=[[1.0]] * CLASSES, max_iterations=50,
        )  # fmt: skip

    def reference(table):
        ones = np.ones((CLASSES, table.X.shape[1]))
        precisions = {"diag": ones, "spherical": ones[:, 0]}.get(their_kind)
        if precisions is None:
            precisions = np.eye(ones.shape[1])
        return mixture.GaussianMixture(
            CLASSES, covariance_type=their_kind, tol=1e-6, max_iter=50,
            reg_covar=1e-6 * table.X.var(axis=0).min(), init_params="random_from_data",
            means_init=centers(table), weights_init=ones[:, 0] / CLASSES,
            precisions_init=np.array([precisions] * CLASSES) if kind == "full" else precisions,
        )  # fmt: skip

    def groups(model, table):
        model.predict(table.queries)
        return model.predict(table.X)

    return Case(algorithm, groups, reference, groups, same_groups, None)


def network_case(make, algorithm, reference):
    ours = algorithm(layers=(16, 16), learning_rate=0.005, penalty=0, epochs=10, patience=None)
    theirs = reference(
        hidden_layer_sizes=(16, 16), activation="tanh", learning_rate_init=0.005, alpha=0,
        batch_size=32, max_iter=10, n_iter_no_change=10, random_state=0,
    )  # fmt: skip
    return make(ours, theirs, as_accurate)


def anomaly_case(method, reference, theirs, check, **more):
    ours = engine.AnomalyDetection(method=method)
    return Case(ours, new_scores("scores"), reference, theirs, check, None, **more)


def new_scores(method, then=lambda answer: answer):
    """A training row is not its own neighbor for us, so only new rows are compared."""
    return lambda model, table: then(getattr(model, method)(table.queries[SEEN:]))


def their_members():
    return [
        ("bayes", naive_bayes.GaussianNB()),
        ("knn", neighbors.KNeighborsClassifier(15)),
        ("tree", tree.DecisionTreeClassifier(max_depth=6, random_state=0)),
    ]


def their_process(table):
    kernel = gaussian_process.kernels.RBF(table.gamma**-0.5)
    return gaussian_process.GaussianProcessRegressor(kernel, alpha=0.25, optimizer=None)


def slow(*shapes):
    return tuple((shape, "scikit-learn itself passes the time limit") for shape in shapes)


def singular(*shapes):
    return tuple((shape, "the covariance is singular, so no answer is shared") for shape in shapes)


MEMBERS = (engine.NaiveBayes(), engine.KNN(k=15), engine.CART(max_depth=6))
BOOSTING = {"n_estimators": 20, "learning_rate": 0.3, "max_depth": 2, "random_state": 0}
LOGISTIC = classifier(
    engine.LogisticRegression(penalty=0.01),
    lambda t: linear_model.LogisticRegression(C=50 / len(t.X), tol=1e-6, max_iter=1000),
    roughly(1e-3),
)
CASES = {
    "perceptron": voter(
        engine.Perceptron(), linear_model.Perceptron(shuffle=False), as_often_right
    ),
    "logistic": LOGISTIC,
    "logistic-two-classes": LOGISTIC._replace(target="is_first"),
    "svm-linear": voter(
        engine.SVM(kernel="linear", C=0.1), svm.SVC(kernel="linear", C=0.1), power=2
    ),
    "svm-rbf": voter(engine.SVM(C=1), lambda t: svm.SVC(gamma=t.gamma), power=2),
    "naive-bayes": classifier(engine.NaiveBayes(), naive_bayes.GaussianNB(var_smoothing=0)),
    "lda": classifier(
        engine.LDA(shrinkage=0.1),
        discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
    ),
    "qda": classifier(
        engine.QDA(), discriminant_analysis.QuadraticDiscriminantAnalysis(), roughly(0.01),
        left_out=singular("one-hot", "wide"),
    ),
    "knn": classifier(engine.KNN(), neighbors.KNeighborsClassifier(), power=2),
    "cart": classifier(
        engine.CART(), tree.DecisionTreeClassifier(max_depth=5, random_state=0), as_accurate
    ),
    "cart-entropy": classifier(
        engine.CART(criterion="entropy"),
        tree.DecisionTreeClassifier(criterion="entropy", max_depth=5, random_state=0), as_accurate,
    ),
    "cart-unlimited": classifier(
        engine.CART(max_depth=None), tree.DecisionTreeClassifier(random_state=0), as_accurate,
        power=N_LOG_N,
    ),
    "bagging": classifier(
        engine.Bagging(size=10), ensemble.BaggingClassifier(n_estimators=10, random_state=0),
        as_accurate, power=N_LOG_N,
    ),
    "random-forest": classifier(
        engine.RandomForest(trees=30), ensemble.RandomForestClassifier(30, random_state=0),
        as_accurate, power=N_LOG_N,
    ),
    "adaboost": voter(
        engine.AdaBoost(), ensemble.AdaBoostClassifier(n_estimators=30, random_state=0)
    ),
    "boosted-classes": classifier(
        engine.GradientBoosting(loss="log-loss"), ensemble.GradientBoostingClassifier(**BOOSTING),
        as_accurate,
    ),
    "voting": classifier(
        engine.Voting(members=MEMBERS), ensemble.VotingClassifier(their_members(), voting="soft"),
        as_accurate, power=2,
    ),
    "stacking": classifier(
        engine.Stacking(members=MEMBERS),
        lambda t: ensemble.StackingClassifier(
            their_members(), linear_model.LogisticRegression(C=500 / len(t.X))
        ),
        as_accurate, power=2,
    ),
    "neural-network": network_case(classifier, engine.NeuralNetwork, neural_network.MLPClassifier),
    "least-squares": regressor(
        engine.LeastSquares(), linear_model.LinearRegression(),
        lambda ours, theirs, t: same_numbers(ours[: len(t.X)], theirs[: len(t.X)], t),
    ),
    "least-absolute": regressor(
        engine.LeastSquares(loss="absolute"),
        linear_model.QuantileRegressor(alpha=0, solver="highs-ipm"), as_accurate,
    ),
    "huber": regressor(
        engine.LeastSquares(loss="huber"), linear_model.HuberRegressor(alpha=0, max_iter=1000),
        as_accurate,
    ),
    "ridge": regressor(engine.Ridge(penalty=0.1), lambda t: linear_model.Ridge(0.1 * len(t.X))),
    "lasso": regressor(
        engine.Lasso(penalty=0.1), linear_model.Lasso(0.05, tol=1e-7, max_iter=10_000),
        roughly(1e-3),
    ),
    "elastic-net": regressor(
        engine.Lasso(penalty=0.1, norm="elastic-net", l2_penalty=0.05),
        linear_model.ElasticNet(0.1, tol=1e-7, max_iter=10_000), roughly(1e-3),
    ),
    "bayesian-regression": regressor(
        engine.BayesianRegression(noise=0.5, prior_sd=1, intercept_sd=1e4),
        linear_model.BayesianRidge(  # such sharp hyperpriors hold both precisions fixed
            alpha_init=4, alpha_1=4e12, alpha_2=1e12, lambda_init=1, lambda_1=1e12, lambda_2=1e12,
            max_iter=1,
        ),
        roughly(1e-4),
    ),
    "knn-regression": regressor(engine.KNNRegression(), neighbors.KNeighborsRegressor(), power=2),
    "regression-tree": regressor(
        engine.RegressionTree(max_depth=6),
        tree.DecisionTreeRegressor(max_depth=6, random_state=0), as_accurate,
    ),
    "regression-tree-deep": regressor(
        engine.RegressionTree(max_depth=None, min_leaf=10),
        tree.DecisionTreeRegressor(min_samples_leaf=10, random_state=0), as_accurate, power=N_LOG_N,
    ),
    "regression-forest": regressor(
        engine.RandomForest(trees=10, predicts="numbers"),
        ensemble.RandomForestRegressor(10, max_features=1 / 3, random_state=0), as_accurate,
        power=N_LOG_N,
    ),
    "boosted-numbers": regressor(
        engine.GradientBoosting(), ensemble.GradientBoostingRegressor(**BOOSTING), as_accurate
    ),
    "gaussian-process": regressor(
        lambda t: engine.GaussianProcess(
            length_scale=t.gamma**-0.5, noise=0.5, amplitude=1, mean="zero"
        ),
        their_process, power=3,
    ),
    "svr-linear": regressor(
        engine.SVR(kernel="linear", C=0.01, epsilon=0.5),
        svm.SVR(kernel="linear", C=0.01, epsilon=0.5), roughly(0.01), power=2,
    ),
    "svr-rbf": regressor(
        engine.SVR(C=1, epsilon=0.5), lambda t: svm.SVR(gamma=t.gamma, epsilon=0.5), roughly(0.01),
        power=2,
    ),
    "neural-regression": network_case(
        regressor, engine.NeuralRegression, neural_network.MLPRegressor
    ),
    "kmeans": clusterer(
        engine.KMeans(), cluster.KMeans(3, n_init=5, tol=0, random_state=0), as_settled
    ),
    "online-kmeans": clusterer(
        engine.OnlineKMeans(),
        cluster.MiniBatchKMeans(
            3, max_iter=1, batch_size=32, max_no_improvement=None, random_state=0
        ),
        as_tight(0.1),
    ),
    "bisecting-kmeans": clusterer(
        engine.Divisive(k=20, method="2-means"),
        cluster.BisectingKMeans(20, init="k-means++", n_init=3, tol=0, random_state=0),
        as_tight(0.03),
    ),
    "gmm-full": mixture_case("full", "full"),
    "gmm-tied": mixture_case("tied", "tied"),
    "gmm-diagonal": mixture_case("diagonal", "diag"),
    "gmm-spherical": mixture_case("spherical", "spherical"),
    **{
        f"linkage-{linkage}": clusterer(
            engine.Agglomerative(k=10, linkage=linkage),
            cluster.AgglomerativeClustering(10, linkage=linkage), power=2,
        )
        for linkage in ("single", "complete", "average", "ward")
    },
    "mean-shift": clusterer(
        lambda t: engine.MeanShift(kernel="flat", bandwidth=t.radius),
        lambda t: cluster.MeanShift(bandwidth=t.radius), as_tight(0.05), power=2,
        left_out=slow("plain", "one-hot"),
    ),
    "dbscan": clusterer(
        lambda t: engine.DBSCAN(eps=0.9 * t.radius), lambda t: cluster.DBSCAN(0.9 * t.radius),
        power=2,
    ),
    "kde": Case(
        engine.KernelDensity(bandwidth=1), asking("log_density"),
        lambda t: neighbors.KernelDensity(leaf_size=len(t.X)), asking("score_samples"),
        same_numbers, None, power=2,
    ),
    "anomalies-gaussian": anomaly_case(
        "gaussian", covariance.EmpiricalCovariance(), new_scores("mahalanobis", np.sqrt),
        roughly(1e-4), left_out=singular("wide"),
    ),
    "anomalies-knn": anomaly_case(
        "knn", neighbors.NearestNeighbors(n_neighbors=10),
        new_scores("kneighbors", lambda found: found[0][:, -1]), same_numbers, power=2,
    ),
    "anomalies-lof": anomaly_case(
        "lof", neighbors.LocalOutlierFactor(10, novelty=True),
        new_scores("score_samples", np.negative), same_numbers, power=2,
    ),
    "anomalies-isolation": anomaly_case(
        "isolation", ensemble.IsolationForest(random_state=0),
        new_scores("score_samples", np.negative), same_but_for_chance,
    ),
    "pca": Case(
        engine.PCA(), asking("transform", lambda scores: scores[:, :5]), decomposition.PCA(),
        asking("transform", lambda scores: scores[:, :5]), same_but_for_signs, None,
    ),
    "svd": Case(
        engine.SVD(rank=5), reading("singular_values", lambda values: values[:5]),
        decomposition.TruncatedSVD(5, algorithm="arpack", random_state=0),
        reading("singular_values_"), same_numbers, None,
    ),
    "kernel-pca": Case(
        lambda t: engine.KernelPCA(gamma=t.gamma), asking("transform"),
        lambda t: decomposition.KernelPCA(6, kernel="rbf", gamma=t.gamma, random_state=0),
        asking("transform"), same_but_for_signs, None, power=2,
    ),
    "mds-classical": mapper(
        engine.MDS(method="classical"), manifold.ClassicalMDS(), same_but_for_signs,
        left_out=slow("plain", "one-hot"),
    ),
    "mds-metric": mapper(
        engine.MDS(init="random", max_iterations=5),
        manifold.MDS(init="random", n_init=1, max_iter=5, random_state=0),
        partial(as_low, cost=stress, within=0.1),
    ),
    "isomap": mapper(
        engine.MDS(method="classical", distances="geodesic"), manifold.Isomap(n_neighbors=8),
        same_but_for_signs,
    ),
    "tsne": mapper(
        engine.TSNE(perplexity=20), manifold.TSNE(perplexity=20, max_iter=500, random_state=0),
        partial(as_low, cost=distrust, within=0.05),
        left_out=tuple((shape, "both pass the time limit") for shape in ("plain", "one-hot")),
    ),
}  # fmt: skip

"""What a student types, and what comes first."""

import json

import pytest

from playground.cli.main import main
from playground.course.search import search
from playground.demos.catalog import DEMOS

COURSE_TERMS = {
    "decision tree": "cart", "decision trees": "cart", "ROC": "roc", "AUC": "roc", "SVM": "svm",
    "entropy": "id3", "information gain": "id3", "Gini": "cart", "gain ratio": "c45",
    "C4.5": "c45", "slack": "svm", "sigmoid": "logistic", "softmax": "logistic", "EM": "gmm",
    "PCA": "pca", "kNN": "knn", "k-NN": "knn", "kmeans": "kmeans", "k means": "kmeans",
    "dendrogram": "agglomerative", "boosting": "adaboost", "bootstrap": "bagging",
    "MLP": "neural-network", "ReLU": "neural-network", "backprop": "backpropagation",
    "CNN": "cnn", "max pooling": "convolution", "linear regression": "least-squares",
    "OLS": "least-squares", "L1 regularization": "lasso", "weight decay": "ridge",
    "MLE": "gaussian-estimation", "conjugate prior": "coin", "Bayes theorem": "naive-bayes",
    "naïve Bayes": "naive-bayes", "Metropolis": "mcmc", "KKT": "duality", "hinge loss": "losses",
    "Levenshtein": "edit-distance", "market basket": "apriori", "elbow": "kmeans",
    "Parzen window": "kde", "k-fold": "cross-validation", "over-fitting": "overfitting",
    "false positive": "roc", "what is a support vector?": "svm", "recommender":
    "matrix-factorization",
    # British spelling
    "nearest neighbours": "knn", "L2 regularisation": "ridge", "vector quantisation":
    "vector-quantization", "expectation maximisation": "gmm",
    # Typos, and unfinished words
    "percepton": "perceptron", "logistic regresion": "logistic", "randon forest": "random-forest",
    "dendogram": "agglomerative", "gausian process": "gaussian-process", "lsaso": "lasso",
    "agglom": "agglomerative", "random for": "random-forest",
}  # fmt: skip


def demos_found(words):
    return [match.id for match in search(words) if match.kind == "demo"]


@pytest.mark.parametrize(("words", "demo"), COURSE_TERMS.items())
def test_a_course_term_finds_its_demo(words, demo):
    assert demo in demos_found(words)[:2]


FIRST_HITS = {
    "overfitting": "overfitting", "inductive bias": "inductive bias",
    "training and test sets": "holdout method", "cross validation": "cross-validation",
    "stochastic gradient descent": "optimizers", "bias-variance tradeoff": "bias-variance",
    "R squared": "coefficient of determination", "decision boundary": "decision boundary",
    "curse of dimensionality": "curse", "Gini index": "Gini impurity",
    "maximum likelihood": "gaussian-estimation", "Bayes rule": "naive-bayes",
    "Laplace smoothing": "naive-bayes", "confusion matrix": "confusion matrix",
    "precision and recall": "roc", "kernel trick": "kernel-trick",
    "variable importance": "feature importance", "back-propagation": "backpropagation",
    "activation function": "activation function", "dropout": "neural-network",
    "hyperparameter": "hyperparameter", "one-hot encoding": "one-hot encoding",
    "elbow method": "kmeans", "scree plot": "pca",
}  # fmt: skip


def test_a_textbooks_term_comes_first():
    assert {words: search(words)[0].id for words in FIRST_HITS} == FIRST_HITS


def test_decision_tree_finds_the_trees_and_roc_is_a_whole_word():
    assert {m.id for m in search("decision tree")[:4]} == {"id3", "c45", "cart", "regression-tree"}
    assert search("ROC")[0].id == "roc"
    assert not any("gaussian-process" in match.id for match in search("ROC"))


@pytest.mark.parametrize("demo", DEMOS.values(), ids=DEMOS)
def test_a_demo_is_found_by_each_of_its_names(demo):
    assert search(demo.title)[0].id == search(demo.id)[0].id == demo.id
    for name in demo.explanation.also_called:
        sharing = sum(name in other.explanation.also_called for other in DEMOS.values())
        assert demo.id in [match.id for match in search(name)[: sharing + 2]], name


@pytest.mark.parametrize(
    ("words", "kind", "found"),
    [
        ("confusion matrix", "panel", "knn/confusion"),
        ("svm gamma", "setting", "svm/gamma"),
        ("ward", "setting", "agglomerative/linkage"),
        ("Distance metrics", "slide", "neighbors/3"),
        ("TPR", "term", "recall"),
        ("momentum", "exercise", "momentum-steps"),
        ("local regression exercises", "exercise", "local-constant"),
    ],
)
def test_every_kind_is_found_and_a_shared_panel_is_the_current_demos(words, kind, found):
    assert next(m.id for m in search(words, "knn") if m.kind == kind) == found


@pytest.mark.parametrize("words", ["", "  ", "?!", "qzxwvk", "(.*", "zq " * 5000], ids=range(6))
def test_nonsense_finds_nothing(words):
    assert search(words) == []


def test_the_command_prints_the_matches(capsys):
    main(["list", "--search", "ROC", "--json"])
    first = json.loads(capsys.readouterr().out)["matches"][0]
    assert first == {"kind": "demo", "id": "roc", "title": DEMOS["roc"].title}
    main(["list", "--search", "qzxwvk"])
    printed = capsys.readouterr()
    assert not printed.out and "Nothing matches" in printed.err

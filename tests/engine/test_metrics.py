import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from playground.engine import metrics
from tests.support import result

rng = np.random.default_rng(0)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=2, max_size=30))
def test_roc_with_ties_equals_the_reference(pairs):
    truth, scores = np.array([p[0] for p in pairs]), np.array([p[1] for p in pairs], float)
    roc = metrics.roc(truth, scores)
    if len(set(truth)) == 1:
        assert roc is None
    else:
        assert roc.auc == pytest.approx(reference.roc_auc_score(truth, scores))
        assert roc.average_precision == pytest.approx(
            reference.average_precision_score(truth, scores)
        )


@pytest.mark.parametrize(
    ("labels", "scores", "auc"),
    [([1, 0], [0.5, 0.5], 0.5), ([0, 1], [0.5, 0.5], 0.5), ([0, 1, 1], [0.5, 0.9, 0.5], 0.75)],
)
def test_tied_scores(labels, scores, auc):
    assert metrics.roc(np.array(labels, bool), np.array(scores)).auc == auc


def test_reported_scores_are_macro_averages_beyond_two_classes():
    from playground.data.tables import load_table

    found, species = result("logistic", "iris"), load_table("iris").labels
    truth, said = [species.text(row) for row in range(150)], found["predictions"]["train"]
    expected = reference.precision_recall_fscore_support(truth, said, average="macro")
    scores = found["metrics"]["train"]
    assert [scores[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert scores["confusion"] == reference.confusion_matrix(truth, said).tolist()


def test_rates_of_one_class():
    rates = metrics.rates(np.array([[5, 1], [2, 8]]), 1)
    assert rates == {"precision": 8 / 9, "recall": 0.8, "specificity": 5 / 6, "f1": 16 / 19}
    assert metrics.rates(np.array([[5, 0], [2, 0]]), 1)["precision"] is None


def test_calibration():
    said = rng.random(300)
    truth = rng.random(300) < said
    observed, predicted = calibration_curve(truth, said, n_bins=10)
    assert np.allclose(metrics.calibration(truth, said)[:2], [predicted, observed])


def test_regression_scores():
    y, said = rng.normal(size=(2, 40))
    assert metrics.regression_metrics(y, -y + said) == pytest.approx(
        {
            "rmse": reference.root_mean_squared_error(y, -y + said),
            "mae": reference.mean_absolute_error(y, -y + said),
            "r2": reference.r2_score(y, -y + said),
            "pearson": np.corrcoef(y, -y + said)[0, 1],
        }
    )
    flat = metrics.regression_metrics(np.full(3, 0.1), np.array([0.1, 0.2, 0.3]))
    assert flat["r2"] is None and flat["pearson"] is None


def test_clustering_scores():
    X, labels, other = rng.normal(size=(60, 3)), rng.integers(4, size=60), rng.integers(3, size=60)
    labels[0] = 9
    assert np.allclose(
        metrics.silhouettes(X, labels).values, reference.silhouette_samples(X, labels)
    )
    assert metrics.adjusted_rand(labels, other) == pytest.approx(
        reference.adjusted_rand_score(labels, other)
    )
    within, between = metrics.sums_of_squares(X, labels)
    assert within + between == pytest.approx(60 * X.var(axis=0).sum())
    assert between / 4 / (within / 55) == pytest.approx(
        reference.calinski_harabasz_score(X, labels)
    )

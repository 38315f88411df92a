from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression

from playground.engine import FeatureSelection, InputError
from playground.engine.regression.feature_selection import errors_on_noise
from playground.engine.regression.subsets import best_subsets
from tests.driver import press, wait
from tests.support import result

RNG = np.random.default_rng(2)
X = RNG.normal(size=(40, 5)) @ RNG.normal(size=(5, 5))
Y = X @ [1, 0, -2, 0, 0.5] + 2 * RNG.normal(size=40)


def rss(columns):
    A = np.column_stack([np.ones(len(Y)), X[:, list(columns)]])
    return np.linalg.lstsq(A, Y)[1][0]


def selector(direction, size, rows):
    everything = [(np.arange(len(rows)),) * 2]
    found = SequentialFeatureSelector(
        LinearRegression(), n_features_to_select=size, direction=direction, cv=everything
    )
    return found.fit(X[rows], Y[rows]).get_support()


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_the_path_and_its_cross_validation_are_scikit_learn_s(direction):
    algorithm = FeatureSelection(direction=direction, folds=3)
    path = {each.size: each for each in algorithm.fit(X, Y).path}
    for size in range(1, 5):
        chosen = selector(direction, size, np.arange(40))
        assert path[size].chosen.tolist() == chosen.tolist()
        assert path[size].rss == pytest.approx(rss(np.flatnonzero(chosen)))
        other = LinearRegression().fit(X[:, chosen], Y)
        assert path[size].weights[1:][chosen] == pytest.approx(other.coef_)
    errors = []
    for train, test in algorithm.splits(X, Y, np.random.default_rng(0)):
        chosen = selector(direction, 2, train)
        other = LinearRegression().fit(X[train][:, chosen], Y[train])
        errors += list(other.predict(X[test][:, chosen]) - Y[test])
    assert path[2].scores["cv"] == pytest.approx(np.mean(np.square(errors)))


def test_the_best_subsets_are_those_of_brute_force():
    flags, least = best_subsets(X, Y)
    for size in range(6):
        best = min(combinations(range(5), size), key=rss)
        assert tuple(np.flatnonzero(flags[size])) == best
        assert least[size] == pytest.approx(rss(best))


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_units_copies_and_constants_change_no_prediction(direction):
    algorithm = FeatureSelection(direction=direction)
    odd = np.column_stack([X * [1e-9, 1, 1e9, 1, 1] + [0, 1e6, 0, 0, 0], X[:, 0], np.ones(40)])
    assert algorithm.fit(odd, Y).predict(odd) == pytest.approx(algorithm.fit(X, Y).predict(X))


def test_with_more_features_than_points_the_true_ones_are_found():
    rng = np.random.default_rng(0)
    wide = rng.normal(size=(40, 100))
    model = FeatureSelection().fit(wide, 3 * wide[:, 7] - 2 * wide[:, 60] + rng.normal(size=40))
    assert model.current.chosen[[7, 60]].all() and model.current.size <= 4
    with pytest.raises(InputError, match="the limit is 500"):
        FeatureSelection().fit(np.zeros((3, 501)), [1, 2, 3])


@pytest.mark.parametrize("seed", range(5))
def test_selecting_outside_the_folds_finds_a_signal_in_noise(seed):
    inside, outside = errors_on_noise(np.random.default_rng(seed), 50, 200, 10)
    assert outside[-1] < 0.5 and inside[-1] > 1


def test_on_the_example_bic_keeps_fewer_and_the_search_misses_a_best_subset():
    aic, bic = (result("feature-selection", criterion=name)["model"] for name in ("aic", "bic"))
    assert len(bic["selected"]) < len(aic["selected"])
    assert (np.divide(aic["rss"], aic["best_rss"]) > 1.001).any()


def test_a_click_on_a_subset_goes_to_its_step(user):
    before = user.open("feature-selection").result()["model"]
    user.click(user.on("selected", 0, "subsets"), "subsets")
    assert user.caption.startswith("Adding") and len(user.result()["model"]["selected"]) == 1
    user.key("End").button("New folds")
    assert user.result()["model"]["cv"] != before["cv"]


def test_a_table_is_searched_whole_unless_its_features_were_chosen():
    assert len(result("feature-selection", "diabetes")["features"]) == 10


def test_the_preview_of_a_table_ticks_what_is_searched(user):
    rows = "".join(f"{n % 3}\t{n * n % 7}\t{n % 5}\t{2 * (n % 5) + n % 2 / 9}\n" for n in range(30))
    QApplication.clipboard().setText("a\tb\tc\ty\n" + rows)

    def untick(dialog):
        wait(dialog.features.count)
        items = [dialog.features.item(row) for row in range(3)]
        assert all(item.checkState() == Qt.Checked for item in items)
        items[1].setCheckState(Qt.Unchecked)

    user.open("feature-selection")
    user.answering(lambda: user.menu("Edit", "Paste"), press("Open", untick))
    found = user.result()
    assert (found["features"], found["model"]["selected"]) == (["a", "c"], ["c"])
    assert "The fit is flat here, since “a” is not selected." in found["notes"]

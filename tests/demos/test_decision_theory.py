import numpy as np
import pytest
from scipy.stats import norm

from playground.engine import DecisionTheory, InputError
from tests.support import result


@pytest.mark.parametrize("seed", range(40))
def test_the_bayes_risk_is_the_integral_and_no_threshold_beats_it(seed):
    rng = np.random.default_rng(seed)
    means, sigmas, prior = (
        rng.uniform(-4, 4, 2),
        rng.choice([0.3, 1, 2.5], 2),
        rng.uniform(0.05, 0.95),
    )
    loss = rng.integers(0, 5, (2, 2)) * (1 - np.eye(2) * (seed % 2))
    model = DecisionTheory(
        mean_a=means[0], mean_b=means[1], sigma_a=sigmas[0], sigma_b=sigmas[1], prior_b=prior,
        loss=loss,
    ).fit()  # fmt: skip
    x = np.linspace(-20, 20, 20_001)
    costs = norm.pdf(x[:, None], means, sigmas) * [1 - prior, prior] @ loss
    assert model.bayes_risk == pytest.approx(np.trapezoid(costs.min(axis=1), x), abs=1e-5)
    assert model.risk(model.rates(x)).min() >= model.bayes_risk - 1e-12
    yours = np.where(model.side * (x - 0.001) > 0, costs[:, 1], costs[:, 0])
    assert model.risk(model.rates(0.001)) == pytest.approx(np.trapezoid(yours, x), abs=1e-5)


def test_unequal_spreads_need_two_boundaries():
    model = DecisionTheory(sigma_b=3).fit()
    assert model.bayes_answers.tolist() == [1, 0, 1]
    assert model.risk(model.rates(np.linspace(-9, 9, 2000))).min() > model.bayes_risk + 0.005


def test_a_loss_matrix_of_the_wrong_shape():
    with pytest.raises(InputError, match="two rows of two"):
        result("decision-theory", loss="1, 2, 3")


def test_dragging_the_threshold_and_typing_a_loss(user):
    user.open("decision-theory")
    found = user.result()["model"]
    (cut,) = found["bayes_boundaries"]
    assert cut == pytest.approx(0.25 + np.log(1.5) / 2.5)
    assert found["risk"] > found["bayes_risk"] + 0.05
    user.drag(user.on("threshold"), user.at(cut, 0.1))
    assert user.result()["model"]["risk"] == pytest.approx(found["bayes_risk"], abs=1e-4)
    user.drag(user.on("threshold", panel="roc"), user.at(0.5, 1, "roc"), panel="roc")
    assert user.mark("threshold").xy[0, 0] == pytest.approx(-1, abs=0.1)
    user.type_cell(2, "5", "losses")
    assert user.result()["model"]["bayes_boundaries"] == pytest.approx([cut - np.log(5) / 2.5])
    user.drag(user.on("means", 1), user.at(3, 0.1)).set("prior_b", 0.7)
    assert user.mark("means").xy[1] == pytest.approx([3, 0.7 * norm.pdf(0)], abs=0.02)
    assert user.button("Best threshold").stat("risk") == user.stat("Bayes risk")

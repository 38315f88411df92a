import pytest
from scipy import optimize, stats

from playground.engine import Coin, InputError
from tests.support import result


def test_the_estimates_equal_their_definitions():
    model = Coin(tosses="HHH T h, t", prior_heads=3, prior_tails=5, penalty=7).fit()

    def peak(objective):
        options = {"bounds": (1e-9, 1 - 1e-9), "options": {"xatol": 1e-10}}
        return pytest.approx(optimize.minimize_scalar(lambda t: -objective(t), **options).x)

    assert model.maximum_likelihood == model.method_of_moments == 4 / 6
    assert model.penalized == peak(lambda t: stats.binom.logpmf(4, 6, t) - 7 * (t - 0.5) ** 2)
    assert model.map == peak(lambda t: stats.binom.pmf(4, 6, t) * stats.beta.pdf(t, 3, 5))
    assert model.posterior_mean == pytest.approx(stats.beta.mean(7, 7))
    assert model.credible_interval() == pytest.approx(stats.beta.interval(0.95, 7, 7))


def test_no_tosses_and_a_flat_prior_leave_estimates_undefined():
    model = result("coin", tosses="", prior_heads=1, prior_tails=1)["model"]
    assert (model["maximum_likelihood"], model["map"], model["posterior_mean"]) == (None, None, 0.5)


def test_a_flat_prior_makes_map_the_maximum_likelihood():
    model = result("coin", prior_heads=1, prior_tails=1)["model"]
    assert model["map"] == model["maximum_likelihood"] == 0.75


def test_a_wrong_letter_is_named():
    with pytest.raises(InputError, match="Toss 3 is “X”"):
        Coin(tosses="HTX").fit()


def test_the_buttons_toss_and_a_click_turns_a_coin_over(user):
    user.open("coin").button("Clear").button("Heads")
    model = user.result()["model"]
    assert (model["maximum_likelihood"], model["posterior_mean"]) == (1, pytest.approx(5 / 9))
    user.click(user.on("coins", 0, "tosses"), "tosses")
    assert (user.stat("heads"), user.stat("tails")) == ("0", "1")
    model = user.button("Toss 100").button("Toss 100").result()["model"]
    assert model["heads"] + model["tails"] == 201
    assert model["map"] == pytest.approx(model["maximum_likelihood"], abs=0.01)

import numpy as np
import pytest
from scipy.optimize import rosen_der, rosen_hess
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from playground.engine import InputError, OptimizerRace
from playground.engine.linear.optimizer_race import METHODS
from playground.figure.arrange import ELEMENTS
from tests.demos.test_working import check
from tests.support import document, drawing, result

START, RATE, BETA, STEPS = np.array([-1.2, 1.0]), 5e-4, 0.8, 15


@pytest.fixture(scope="module")
def racers():
    race = OptimizerRace(
        surface="formula", formula="f(x, y) = (1 - x)^2 + 100(y - x^2)^2", start=tuple(START),
        learning_rate=RATE, max_steps=STEPS, noise=0,
    )  # fmt: skip
    return race.fit().racers


@pytest.mark.parametrize("method", ["gradient-descent", "sgd", "momentum", "nesterov", "adam"])
def test_the_updates_are_scikit_learn_s(racers, method):
    place = START.copy()
    momentum = BETA if method in ("momentum", "nesterov") else 0.0
    other = SGDOptimizer([place], RATE, momentum=momentum, nesterov=method == "nesterov")
    if method == "adam":
        other = AdamOptimizer([place], RATE, beta_1=BETA)
    for _ in range(STEPS):
        other.update_params([place], [rosen_der(place)])
    if method == "nesterov":  # scikit-learn keeps the place that it looks ahead to
        place -= BETA * other.velocities[0]
    assert racers[method].place == pytest.approx(place, abs=1e-9)


@pytest.mark.parametrize(("method", "old", "new"), [("adagrad", 1, 1), ("rmsprop", 0.9, 0.1)])
def test_the_adaptive_rules_follow_their_definitions(racers, method, old, new):
    place, squares = START, 0
    for _ in range(STEPS):
        squares = old * squares + new * rosen_der(place) ** 2
        place = place - RATE * rosen_der(place) / np.sqrt(squares)
    assert racers[method].place == pytest.approx(place, abs=1e-9)


def test_newton_uses_the_true_hessian():
    race = OptimizerRace(surface="formula", formula="(1-x)^2 + 100(y-x^2)^2", start=tuple(START))
    steps = [model.racers["newton"].place for model in race.steps()]
    assert steps[1] == pytest.approx(START - np.linalg.solve(rosen_hess(START), rosen_der(START)))
    assert steps[-1] == pytest.approx([1, 1])


@pytest.mark.parametrize("follow", METHODS)
def test_each_optimizer_s_working_adds_up(follow):
    doc = document("optimizers", follow=follow, max_steps=3)
    assert check(doc.demo.working(drawing(doc).scene)) >= 2


def test_descent_diverges_just_past_two_over_the_curvature():
    below, above = (result("optimizers", learning_rate=rate) for rate in (0.24, 0.26))
    assert below["model"]["rate_limit"] == pytest.approx(0.25)
    assert below["model"]["gradient_descent"]["value"] < 0.1
    assert above["model"]["gradient_descent"]["value"] > 100 and "unstable" in above["caption"]


def test_newton_stops_on_the_saddle_and_the_others_leave():
    found = OptimizerRace(surface="saddle").fit().racers
    assert found.pop("newton").place == pytest.approx([0, 0], abs=1e-6)
    assert all(racer.place[1] > 1.4 for racer in found.values())


@pytest.mark.parametrize("formula", ["log(x)", "sqrt(x + 3)", "5", "x + 2xy", "exp(x^4)", "1/y"])
def test_awkward_functions_draw(formula):
    doc = document("optimizers", surface="formula", formula=formula, max_steps=8)
    seen = drawing(doc, panels=doc.demo.panels(doc.task))
    assert "nan" not in seen.figure().caption
    assert all(seen.panel(key).title for key in seen.keys(slow=False))


def test_a_formula_is_never_run_as_python():
    with pytest.raises(InputError, match="There is no function or variable “print”"):
        OptimizerRace(surface="formula", formula="print(x)").fit()


def test_the_start_the_chord_the_rate_and_the_table_answer_the_mouse(user):
    left = user.open("optimizers", surface="two-wells").result()["model"]
    assert left["above_chord"]
    user.drag(user.on("start"), user.at(2.5, 1))
    assert user.result()["model"]["gradient_descent"]["value"] < left["gradient_descent"]["value"]
    user.drag(user.on("chord ends", 0), user.at(1.4, 0))
    assert not user.result()["model"]["above_chord"]
    handle = user.on("rate", panel="rates")
    user.drag(handle, handle + np.array([25, 0]), panel="rates")
    assert user.result()["settings"]["learning_rate"] > 0.2
    user.click(user.on(ELEMENTS, 12, "standings"), "standings")
    assert user.caption.startswith("Adam")


def test_after_a_divergence_the_limit_is_that_of_the_start():
    formula = "(1 - x)^2 + 100(y - x^2)^2"
    model = result("optimizers", surface="formula", formula=formula, start=tuple(START))["model"]
    assert model["gradient_descent"]["stopped"] == "diverged"
    assert model["rate_limit"] == pytest.approx(2 / np.linalg.eigvalsh(rosen_hess(START))[-1], 1e-4)

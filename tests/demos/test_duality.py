import numpy as np
import pytest

from playground.engine import LagrangianGame
from tests.support import result


@pytest.mark.parametrize("function", ["convex", "non-convex"])
@pytest.mark.parametrize("side", ["at-least", "at-most"])
@pytest.mark.parametrize("bound", [-2, -0.5, 0.5, 2])
def test_both_optima_equal_brute_force(function, side, bound):
    program = LagrangianGame(function=function, side=side, bound=bound, max_rounds=1).fit().program
    xs, multipliers = np.linspace(-3, 3, 601), np.linspace(0, 8, 801)[:, None]
    dual = program.lagrangian(xs, multipliers).min(axis=1).max()
    primal = program.f(xs[program.g(xs) <= 1e-12]).min()
    assert program.primal_optimum == pytest.approx(primal, abs=1e-3)
    assert program.dual_optimum == pytest.approx(dual, abs=1e-2)
    assert program.gap == pytest.approx(primal - dual, abs=1e-2)
    assert function != "convex" or program.gap == 0


def test_the_players_take_turns_and_end_where_kkt_holds():
    steps = list(LagrangianGame(bound=1).steps())
    assert [step.mover for step in steps[:4]] == ["start", "x", "multiplier", "x"]
    assert (steps[-1].x, steps[-1].multiplier) == pytest.approx((1, 2), abs=1e-3)
    assert steps[-1].at_saddle and not steps[1].conditions["primal_feasibility"][1]


def test_two_wells_open_a_gap():
    found = result("duality", function="non-convex")
    assert found["model"]["gap"] > 0.4 and "no saddle point" in found["notes"][0]
    assert not all(found["model"]["kkt"].values())


def test_dragging_the_constraint_and_the_start(user):
    assert user.open("duality").stat("λ") == "1.50"
    user.drag(user.on("start", panel="saddle"), user.at(-2, 3, "saddle"), panel="saddle")
    assert user.mark("path", "saddle").xy[1] == pytest.approx([2, 3], abs=0.05)
    user.drag(user.on("bound"), user.at(-1.6, 3))
    assert user.stat("λ") == "0.00" and "does not bind" in user.caption

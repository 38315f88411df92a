"""Sequential minimal optimization: the SVM's dual, solved two multipliers at a time.

    maximize  Σ αᵢ − ½ Σᵢⱼ αᵢ αⱼ yᵢ yⱼ k(xᵢ, xⱼ)   subject to  0 ≤ αᵢ ≤ C  and  Σ αᵢ yᵢ = 0

It works on the signed multipliers βᵢ = yᵢ αᵢ, whose gradient is the residual
rᵢ = yᵢ − Σⱼ βⱼ k(xᵢ, xⱼ). Raising one β and lowering another equally keeps their sum at zero.
Platt's error Eᵢ is b − rᵢ. His rules for the pair and for b are replaced by LIBSVM's.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from playground.engine.base import Array
from playground.engine.dual_problem import Dual, DualProblem
from playground.engine.kernels import Kernel

# With a large C, pairs zigzag for millions of updates. So a long run now and then solves for
# all the multipliers that are between their bounds at once.
PLAIN_UPDATES = 400
SHORTCUT_PERIOD = 100
ALMOST = 1 - 1e-13  # rounding must not leave an α just above 0, as a false support vector


def smo(
    X: Array,
    y: Array,
    kernel: Kernel,
    C: Array,
    beta: Array,
    tolerance: float,
    targets: Array | None = None,
) -> Iterator[Dual]:
    """Yield the starting state and the one after each update.

    y is ±1 and C is a bound per multiplier. For regression there are two multipliers to a point,
    so y is twice as long as X, and `targets` takes its place in the residual.
    """
    low = np.where(y > 0, 0.0, -C)
    high = np.where(y > 0, C, 0.0)
    problem = DualProblem(X, kernel, low, high)
    residual = (y if targets is None else targets) - problem.fitted(beta)
    moved: tuple[int, ...] = ()
    for update in count(1):
        # The KKT conditions: no β that can rise has a larger residual than one that can fall.
        can_rise = np.where(beta < high, residual, -np.inf)
        can_fall = np.where(beta > low, residual, np.inf)
        i = int(can_rise.argmax())
        top = can_rise.item(i)
        bottom = can_fall.item(can_fall.argmin())
        b = (top + bottom) / 2  # at the optimum, the residual of every point on the margin
        state = Dual(beta, residual, b, top - bottom, moved)
        yield state
        if not state.violation > tolerance:
            break
        zigzags = update > PLAIN_UPDATES and update % SHORTCUT_PERIOD == 0
        if zigzags and (solved := problem.shortcut(beta, residual)):
            beta, residual, moved = solved
            continue

        # Pair the worst offender i with the point j that lets the objective rise most.
        K_i = problem.row(i)
        slope = np.maximum(top - can_fall, 0.0)  # rᵢ − rⱼ, which is Platt's Eⱼ − Eᵢ
        eta = np.maximum(problem.diagonal[i] + problem.diagonal - 2 * K_i, problem.least_eta)
        j = int((slope * slope / eta).argmax())

        # Step to the top of the parabola along that pair, clipped to the box 0 ≤ α ≤ C.
        # The room that is left on either side takes the place of Platt's limits L and H.
        step = slope[j] / eta[j]
        room_i = high[i] - beta[i]
        room_j = beta[j] - low[j]
        step = min(step, room_i, room_j)
        beta = beta.copy()
        beta[i] = high[i] if step >= ALMOST * room_i else beta[i] + step
        beta[j] = low[j] if step >= ALMOST * room_j else beta[j] - step
        residual = residual - step * (K_i - problem.row(j))
        moved = (i, j)

    # Pairs only approach the optimum, so a small problem ends by solving the KKT equations.
    # That last step finds its own β and b: step back once to see those of the loop.
    if exact := problem.finish(state):
        yield exact


def limit_note(updates: int) -> str:
    return (
        f"Stopped at the limit of {updates:,} updates before converging. "
        "Lower C, standardize, or allow more updates."
    )

"""One shallow tree, for boosting, which needs hundreds of them one after another.

It makes the splits that `grow_grove` would, by the same score. Its nodes keep their rows sorted
by every feature, which is several times faster when there is no batch to share the work.
"""

import numpy as np

from playground.engine.base import Array
from playground.engine.ensembles.grove import Grove
from playground.engine.ensembles.grove_grower import SortedColumns, removed_error
from playground.engine.trees.impurity import TIE
from playground.engine.trees.tree import midpoint


def grow_small_tree(
    columns: SortedColumns, targets: Array, weights: Array, max_depth: int, min_leaf: int = 1
) -> tuple[Grove, Array]:
    """The tree, and the leaf of each row. `targets` holds class indicators or a row of numbers."""
    shape = columns.features, columns.rows
    waiting: list[tuple[Array, Array, int]] = []
    waiting.append((columns.order.reshape(shape), columns.values.reshape(shape), 0))
    splits, means, leaf_of = [], [], np.zeros(columns.rows, dtype=int)
    for node, (order, values, depth) in enumerate(waiting):  # which grows as nodes split
        rows = order[0]
        own, weight = targets.take(rows, axis=1), weights[rows]
        size = weight.sum()
        means.append(own @ weight / size)
        splits.append((0, np.inf, node, 0.0))
        leaf_of[rows] = node
        if depth == max_depth or (own == own[:, :1]).all():
            continue

        below = weights[order].cumsum(axis=1)[:, :-1]
        sums = ((targets - means[-1][:, None]) * weights).take(order, axis=1).cumsum(axis=2)
        scores = removed_error((sums * sums).sum(axis=0)[:, :-1], below, size, min_leaf)
        scores[values[:, 1:] == values[:, :-1]] = -np.inf
        if (best := scores.max()) == -np.inf:
            continue
        error = ((own - means[-1][:, None]) ** 2 @ weight).sum()
        feature, index = divmod(int((scores >= best - TIE * error).argmax()), len(rows) - 1)
        edge = midpoint(values[feature, index], values[feature, index + 1])[1]
        splits[-1] = (feature, edge, len(waiting), best)

        goes_left = np.zeros(columns.rows, dtype=bool)
        goes_left[order[feature, : index + 1]] = True
        for side in (left := goes_left[order], ~left):
            part = order[side].reshape(len(order), -1), values[side].reshape(len(order), -1)
            waiting.append((*part, depth + 1))

    features, edges, lefts, removed = map(np.array, zip(*splits, strict=True))
    owner, deepest = np.zeros(len(splits), dtype=int), waiting[-1][2]
    return Grove(
        owner[:1], features, edges, lefts, np.array(means), removed, owner, deepest
    ), leaf_of

"""t-SNE during a drag: only the points that moved choose their neighbors again."""

from collections.abc import Iterator
from functools import partial

from playground.engine.base import Array
from playground.engine.fast.tsne_gradient import TiledGradient
from playground.engine.projection.tsne import TSNE, TSNEModel, match_perplexity

FEW = 60  # points, whose exact probabilities take no longer


def is_small_change(moved: int, points: int) -> bool:
    return points > FEW and 0 < moved <= points / 10


def remapped(algorithm: TSNE, X: Array, moved: Array, before: TSNEModel) -> Iterator[TSNEModel]:
    """For a point i that moved, p(i|j) is taken to equal p(j|i).

    The first move follows the last frame's gradient, so that a frame needs only one new one.
    """
    yield before
    precisions = before.precisions.copy()
    precisions[moved], conditional = match_perplexity(
        X, moved, before.perplexity, precisions[moved]
    )
    rows = conditional / len(X)
    rows[:, moved] = (rows[:, moved] + rows[:, moved].T) / 2
    P = before.P.copy()
    P[moved] = rows
    P[:, moved] = rows.T
    P /= P.sum()
    model = partial(
        TSNEModel, P=P, precisions=precisions, perplexity=before.perplexity, notes=before.notes
    )
    Y = before.embedding - before.learning_rate * before.gradient
    yield from algorithm.descend(TiledGradient(P), Y, before.iteration + 1, model)

"""The merges of agglomerative clustering in quadratic time, by finding them out of order."""

from collections.abc import Callable

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks

IN_CACHE = 40_000  # distances to work on at a time
Update = Callable[..., Array]  # the linkage's `merged_distances`


def merges_out_of_order(D: Array, sizes: Array, update: Update, can_invert: bool) -> Array:
    """A row (a, b, distance) for each merge, in the plain loop's order. D is overwritten."""
    clusters = _Clusters(D, sizes, update)
    return _merge_closest_first(clusters) if can_invert else _merge_along_chains(clusters)


def spanning_tree(X: Array, distances: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
    """Single linkage's pairs and heights: the edges of a minimum spanning tree, shortest first.

    Prim's algorithm finds them with one row of distances at a time, and no matrix.
    """
    outside = np.array(X[1:], order="C")
    points = np.arange(1, len(X))
    gaps = np.full(len(outside), np.inf)  # from the tree
    nearest = np.zeros(len(outside), dtype=int)  # in the tree
    edges = np.empty((len(outside), 3))
    newest = 0
    for left in range(len(outside), 0, -1):
        to_newest = distances(X[newest : newest + 1], outside[:left])[0]
        closer = np.flatnonzero(to_newest < gaps[:left])
        gaps[closer] = to_newest[closer]
        nearest[closer] = newest
        place = gaps[:left].argmin()
        newest = points.item(place)
        edges[-left] = nearest[place], newest, gaps[place]
        for column in (outside, points, gaps, nearest):
            column[place] = column[left - 1]
    edges = edges[np.argsort(edges[:, 2], kind="stable")]
    return np.sort(edges[:, :2].astype(int)), edges[:, 2]


class _Clusters:
    """The distances between the present clusters. Each lives in the row of one of its points."""

    def __init__(self, D: Array, sizes: Array, update: Update) -> None:
        np.fill_diagonal(D, np.inf)
        self.D = D
        self.update = update
        self.sizes = sizes.astype(float)
        self.gone = np.zeros(len(D))
        self.points = np.arange(len(D))  # the point that names each row
        self.merges: list[tuple[int, int, float]] = []

    def nearest(self, a: int) -> int:
        return int(self.D[a].argmin())

    def merge(self, a: int, b: int) -> None:
        """Into b's row."""
        D = self.D
        sizes = self.sizes
        self.merges.append((self.points.item(a), self.points.item(b), D.item(a, b)))
        row = self.update(D[a], D[b], D.item(a, b), sizes.item(a), sizes.item(b), sizes)
        row[a] = row[b] = self.gone[a] = self.D[:, a] = np.inf
        self.D[b] = self.D[:, b] = row
        self.sizes[b] += self.sizes[a]

    def merge_mutual_neighbors(self) -> bool:
        """Merge at once all pairs that are each other's nearest, if they are many, and drop the
        rows that are gone. Pairs with a tied distance wait, so that ties resolve as in a chain."""
        D = self.D
        sizes = self.sizes
        rows = np.arange(len(self.D))
        nearest = D.argmin(axis=1)
        a = rows[(nearest[nearest] == rows) & (rows < nearest)]
        b = nearest[a]
        between = D[a, nearest[a]]
        new = np.empty((len(a), len(D)))
        clear = np.empty(len(a), dtype=bool)
        pair = between[:, None], sizes[a, None], sizes[b, None]
        for part in in_blocks(len(a), len(D), IN_CACHE):
            to_a = D[a[part]]
            to_b = D[b[part]]
            within = np.arange(len(a[part]))
            gap, of_a, of_b = (each[part] for each in pair)
            new[part] = self.update(to_a, to_b, gap, of_a, of_b, sizes)
            to_a[within, b[part]] = to_b[within, a[part]] = np.inf
            clear[part] = np.minimum(to_a.min(axis=1), to_b.min(axis=1)) > between[part]
        if clear.sum() < max(3, len(D) / 10):
            return False
        if not clear.all():
            a = a[clear]
            b = b[clear]
            between = between[clear]
            new = new[clear]
            pair = between[:, None], sizes[a, None], sizes[b, None]
        self.merges += zip(
            self.points[a].tolist(), self.points[b].tolist(), between.tolist(), strict=True
        )
        sizes[b] += sizes[a]
        among = self.update(new.take(a, 1).T, new.take(b, 1).T, *pair, sizes[b])
        # Merging in either order gives the same distance, but for rounding.
        among = np.minimum(among, among.T)
        np.fill_diagonal(among, np.inf)
        new[:, b] = among
        kept = np.delete(rows, a)
        self.D = _rebuilt(D, kept, b, new)
        self.sizes = sizes[kept]
        self.points = self.points[kept]
        self.gone = np.zeros(len(kept))
        return True


def _rebuilt(D: Array, kept: Array, changed: Array, new: Array) -> Array:
    """The kept rows and columns of D, with new ones for the changed, written over D itself."""
    smaller = D.reshape(-1)[: len(kept) ** 2].reshape(len(kept), len(kept))
    places = np.searchsorted(kept, changed)
    new = new.take(kept, axis=1)
    for part in in_blocks(len(kept), len(D), IN_CACHE):
        D[kept[part]].take(kept, axis=1, out=smaller[part], mode="clip")
        smaller[part, places] = new[:, part].T
    smaller[places] = new
    return smaller


def _merge_along_chains(clusters: _Clusters) -> Array:
    """Follow nearest neighbors until two are each other's nearest, and merge those.

    Unless a merge can bring clusters closer, such a pair would have merged in its turn, so
    sorting by height gives the textbook order. Each cluster joins the chain once: O(N²) in all.
    """
    chain: list[int] = []
    total = len(clusters.D) - 1
    while clusters.merge_mutual_neighbors():
        pass
    while len(clusters.merges) < total:
        chain = chain or [int(clusters.gone.argmin())]
        top = chain[-1]
        nearest = clusters.nearest(top)
        if len(chain) > 1 and clusters.D.item(top, chain[-2]) <= clusters.D.item(top, nearest):
            clusters.merge(*sorted((chain.pop(), chain.pop())))
        else:
            chain.append(nearest)
    merges = np.reshape(clusters.merges, (-1, 3))
    return np.take(merges, np.argsort(merges[:, 2], kind="stable"), axis=0)


def _merge_closest_first(clusters: _Clusters) -> Array:
    """For centroids. A cluster's nearest neighbor is sought again only when its turn comes."""
    D = clusters.D
    neighbors = D.argmin(axis=1)
    bounds = D.min(axis=1)
    while len(clusters.merges) < len(D) - 1:
        a = int(bounds.argmin())
        b = int(neighbors[a])
        if not clusters.gone[b] and D[a, b] == bounds[a]:
            clusters.merge(a, b)
            bounds[a] = np.inf
            a = b
        neighbors[a] = clusters.nearest(a)
        bounds[a] = D[a, neighbors[a]]
    return np.reshape(clusters.merges, (-1, 3))

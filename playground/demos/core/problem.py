"""A table made ready for an algorithm, and the map between the canvas and the model's features."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from playground.data.dataset import Dataset
from playground.data.editing import typical_value
from playground.data.limits import MAX_CELLS, MAX_COLUMNS
from playground.data.roles import SUPERVISED, default_features, fitted_features
from playground.engine.base import Algorithm, Array, Task
from playground.engine.errors import InputError
from playground.engine.preprocessing import Encoder, Imputer, column_means, column_spreads, filled
from playground.figure.panels import Axis
from playground.figure.text import count, listing, number, percent


@dataclass(frozen=True, eq=False)
class Rows:
    """The training rows or the held-out ones."""

    X: Array  # the model's features: encoded, and standardized if that is on
    y: Array  # indices into `Problem.classes` (−1 for none), or a regression's targets
    ids: Array
    xy: Array  # places on the canvas

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, chosen: Array) -> "Rows":
        return Rows(self.X[chosen], self.y[chosen], self.ids[chosen], self.xy[chosen])


class Problem:
    """`classes` names the classes that have points, in order, and `slots` gives their colors.

    A class can be entirely held out, so a model's own `classes` may be only some of the indices.
    """

    equal_scales = False  # on the canvas; the runner sets it from the document

    def __init__(self, dataset: Dataset, algorithm: Algorithm[Any]) -> None:
        self.dataset, self.task = dataset, algorithm.task
        self.features = fitted_features(dataset, self.task)
        self.columns = [dataset.column(name) for name in self.features]
        if not self.columns:
            raise InputError("Choose at least one feature.")
        raw = dataset.matrix(self.features)
        self._takes_gaps = algorithm.takes_missing or dataset.impute != "none"
        complete = np.asarray(np.isfinite(raw).all(axis=1) | self._takes_gaps)
        if self.task in SUPERVISED and dataset.target:
            complete &= np.isfinite(dataset.column(dataset.target).values)
        self.dropped = int((~complete).sum())
        self._training = training = complete & ~dataset.held_out

        self.fill: Array | None = None  # for each of `features`, what takes the place of a gap
        self._gaps = np.isnan(raw) & complete[:, None] & (dataset.impute != "none")
        if dataset.impute != "none":
            self.fill = self._imputer((0,) * len(self.columns)).values(raw[training])
            raw = filled(raw, self.fill)

        levels = tuple(0 if column.numeric else len(column.levels) for column in self.columns)
        self.encoder = Encoder.fit(
            raw[training], levels, dataset.standardize, not algorithm.takes_categories
        )
        self._check_width()
        X, y = self.encoder.transform(raw), self._targets(complete)
        self.projected = dataset.projected and self.task is not Task.REGRESS and X.shape[1] >= 2
        if self.projected:
            self._project(X[training])
        xy = (X - self._middle) @ self._components.T if self.projected else self._positions(raw)
        self.train, self.test = (
            Rows(X[rows], y[rows], dataset.ids[rows], xy[rows])
            for rows in (training, complete & dataset.held_out)
        )
        self.left_out = xy[~complete]
        self.xy = xy
        self._through: tuple[Array, Array] | None = None

    def _imputer(self, one_hot: tuple[int, ...]) -> Imputer:
        return Imputer(self.dataset.impute, tuple(not c.numeric for c in self.columns), one_hot)

    def _positions(self, raw: Array) -> Array:
        """A row whose gap was filled is drawn where the model sees it."""
        table = self.dataset
        for _, feature in self._shown if self.fill is not None else ():
            column = self.columns[feature]
            if column.numeric or column.levels:
                table = table.with_column(replace(column, values=raw[:, feature]))
        return table.positions()

    @cached_property
    def imputer(self) -> Imputer | None:
        """For `unfilled`, if gaps in the training rows were filled."""
        return self._imputer(self.encoder.one_hot) if self._gaps[self._training].any() else None

    @cached_property
    def unfilled(self) -> Array:
        """The training rows' X with its gaps open again, for each fold to fill by itself."""
        if self.imputer is None:
            return self.train.X
        gaps = np.repeat(self._gaps[self._training], self.widths, axis=1)
        return np.where(gaps, np.nan, self.train.X)

    @property
    def widths(self) -> list[int]:
        """How many columns of X each of `features` has become."""
        return [levels or 1 for levels in self.encoder.one_hot]

    def new_rows(self) -> Rows:
        """Those of the file to predict that the model can take. Their ids are their indices."""
        new = self.dataset.to_predict
        raw = new.matrix(self.columns) if new else np.empty((0, len(self.columns)))
        usable = np.flatnonzero(np.isfinite(raw).all(axis=1) | self._takes_gaps)
        X = self.encoder.transform(filled(raw[usable], self.fill))
        return Rows(X, np.full(len(X), -1), usable, self.to_canvas(X))

    def through(self, row: Array, place: Array) -> "Problem":
        """The same problem, sliced so that this place on the canvas is this whole row of X."""
        other = copy(self)
        other._through = row, self._usual_slice(place[None])[0]
        return other

    def trained_on(self, X: Array, y: Array) -> "Problem":
        """The same problem, encoded and sliced as it is, with other training rows."""
        other, xy = copy(self), self.to_canvas(X)
        if self.task is Task.REGRESS:
            xy[:, 1] = y
        other.train = Rows(X, y, np.arange(len(X)), xy)
        other.imputer = None
        other.unfilled = X
        return other

    def _targets(self, complete: Array) -> Array:
        labels = self.dataset.labels
        self.classes: tuple[str, ...] = ()
        self.slots: Array = np.empty(0, dtype=int)
        if self.task is Task.REGRESS and self.dataset.target:
            return self.dataset.column(self.dataset.target).values
        if labels is None:
            return np.full(len(self.dataset), -1)
        codes = np.fmax(labels.values, -1).astype(int)  # a missing one becomes −1
        used = labels.ordered(np.bincount(codes[complete & (codes >= 0)]).nonzero()[0].tolist())
        self.classes, self.slots = tuple(labels.levels[i] for i in used), np.array(used, dtype=int)
        index = np.full(len(labels.levels) + 1, -1)
        index[self.slots] = np.arange(len(used))
        return np.take(index, codes)

    def _check_width(self) -> None:
        width = sum(levels or 1 for levels in self.encoder.one_hot)
        if width > MAX_COLUMNS or width * len(self.dataset) > MAX_CELLS:
            widest = self.features[int(np.argmax(self.encoder.one_hot))]
            raise InputError(
                f"One-hot encoding would make {width:,} columns, past the limit of "
                f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Leave “{widest}” out."
            )

    def _project(self, X: Array) -> None:
        self._middle: Array = column_means(X)
        centered = np.nan_to_num(X - self._middle)
        variances, axes = np.linalg.eigh(centered.T @ centered)
        axes = axes.T[::-1][:2]
        self._components: Array = axes * np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
        self._explained = variances[::-1][:2] / (variances.sum() or 1.0)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """One for each column of X."""
        return tuple(
            f"{column.name}={level}" if levels else column.name
            for column, levels in zip(self.columns, self.encoder.one_hot, strict=True)
            for level in (column.levels if levels else [""])
        )

    @cached_property
    def levels(self) -> tuple[tuple[str, ...], ...]:
        """For each column of X, the names of its codes; none for a number or an indicator."""
        if any(self.encoder.one_hot):
            return ((),) * len(self.feature_names)
        return tuple(column.levels for column in self.columns)

    @property
    def categorical(self) -> tuple[bool, ...]:
        return tuple(bool(levels) for levels in self.levels)

    @cached_property
    def _shown(self) -> list[tuple[int, int]]:
        """(canvas axis, feature) for each shown column that is fitted."""
        shown = enumerate(self.dataset.shown)
        return [(axis, self.features.index(name)) for axis, name in shown if name in self.features]

    @property
    def sliced(self) -> bool:
        """Whether the model has features that the canvas does not show."""
        return (
            self.train.X.shape[1] > 2 if self.projected else len(self._shown) < len(self.features)
        )

    @cached_property
    def _typical(self) -> Array:
        if not self.sliced:
            return np.zeros(len(self.columns))
        training = self.dataset.take(np.flatnonzero(self._training))
        return np.array([typical_value(training.column(name)) for name in self.features])

    def to_model(self, xy: Array) -> Array:
        """Places on the canvas as the model's features.

        The unshown ones are at their means or commonest levels, or as given to `through`.
        """
        X = self._usual_slice(xy)
        if self._through is None:
            return X
        row, usual = self._through
        return np.asarray(row + (X - usual))

    def _usual_slice(self, xy: Array) -> Array:
        if self.projected:
            X = self._middle + xy @ self._components
            most = [len(levels) - 1 for levels in self.levels]
            codes = np.clip(np.rint(X), 0, np.maximum(most, 0))
            return np.asarray(np.where(self.categorical, codes, X))
        # Column by column in memory, as arithmetic along short rows is slow.
        raw = np.repeat(self._typical[:, None], len(xy), axis=1).T
        for axis, feature in self._shown:
            column, values = self.columns[feature], xy[:, axis]
            last = len(column.levels) - 1
            raw[:, feature] = values if column.numeric else np.clip(np.rint(values), 0, last)
        return self.encoder.transform(raw)

    def grid_factors(self, xs: Array, ys: Array) -> tuple[Array, Array, Array] | None:
        """A grid on the canvas, by axis: the features along x, those along y, and which are y's.

        None if some feature changes along both, as under principal components.
        """
        if self.projected:
            return None
        across = self.to_model(np.column_stack([xs, np.full(len(xs), ys[0])]))
        up = self.to_model(np.column_stack([np.full(len(ys), xs[0]), ys]))
        of_y = np.asarray((up != up[0]).any(axis=0))
        return across[:, ~of_y], up[:, of_y], of_y

    def along(self, x: Array) -> Array:
        """Positions across a regression's canvas as the model's features."""
        return self.to_model(np.column_stack([x, np.zeros(len(x))]))

    def to_canvas(self, X: Array) -> Array:
        """Points of the model's feature space, such as centers, as places on the canvas."""
        if self.projected:
            return np.asarray((X - self._middle) @ self._components.T)
        raw, xy = self.encoder.inverse(X), np.zeros((len(X), 2))
        if len(self._shown) < 2:
            xy[:] = column_means(self.train.xy)
        for axis, feature in self._shown:
            xy[:, axis] = raw[:, feature]
        return xy

    @cached_property
    def shadow(self) -> Array:
        """S, shape (2, features): a direction v shows as S v and a covariance as S Σ Sᵀ."""
        if self.projected:
            return self._components
        shadow = np.zeros((2, len(self.feature_names)))
        starts = np.cumsum([0, *(levels or 1 for levels in self.encoder.one_hot)])
        for axis, feature in self._shown:
            levels = self.encoder.one_hot[feature]
            weights = np.arange(levels) if levels else self.encoder.scale[feature]
            shadow[axis, starts[feature] : starts[feature + 1]] = weights
        return shadow

    def axis(self, index: int) -> Axis:
        if self.projected:
            share = percent(self._explained[index], 0)
            return Axis(f"principal component {index + 1} ({share} of the variance)")
        if index >= len(self.dataset.shown):
            return Axis(ticks=())
        column = self.dataset.column(self.dataset.shown[index])
        if column.numeric:
            return Axis(column.name)
        ticks = tuple(enumerate(column.levels))
        if self.dataset.origin.kind == "imported":
            used = set(np.unique(column.values).tolist())
            ticks = tuple(tick for tick in ticks if tick[0] in used)
        return Axis(column.name, ticks=ticks)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table on its way to the model."""
        notes = []
        if self.dropped:
            verb = "was" if self.dropped == 1 else "were"
            notes.append(f"{count(self.dropped, 'row')} with a missing value {verb} left out.")
        if gaps := int(self._gaps.sum()):
            names = [self.features[index] for index in np.flatnonzero(self._gaps.any(axis=0))]
            notes.append(f"Filled {count(gaps, 'gap')} from the training rows: {listing(names)}.")
        encoded = [name for name, n in zip(self.features, self.encoder.one_hot, strict=True) if n]
        if encoded:
            notes.append(f"One-hot encoded: {listing(encoded)}.")
        return tuple(notes)

    @property
    def canvas_notes(self) -> tuple[str, ...]:
        """How the canvas falls short of showing the model."""
        notes = []
        if self.dataset.features is None:
            offered = {*self.features, *default_features(self.dataset, self.task in SUPERVISED)}
            if len(offered) > len(self.features):
                notes.append(f"Fitted on {len(self.features)} of {len(offered):,} features.")
        if self.sliced:
            where = " along two principal components" if self.projected else self._slice_words
            notes.append(f"A slice{where}. Points are judged on their whole row.")
        shown = [] if self.projected else map(self.dataset.column, self.dataset.shown)
        if not all(column.numeric for column in shown):
            notes.append("Points are scattered within their category so that all can be seen.")
        return tuple(notes)

    @property
    def _slice_words(self) -> str:
        unseen = [
            (column, value)
            for column, value in zip(self.columns, self._typical, strict=True)
            if column.name not in self.dataset.shown
        ]
        levels = [f"{c.name} = {c.levels[int(at)]}" for c, at in unseen if c.levels]
        if not levels:
            return ", with unseen features at their means"
        rest = ", with other unseen features at their means" * (len(levels) < len(unseen))
        return f" at {listing(levels)}{rest}"

    @property
    def advice(self) -> str:
        numeric = tuple(column.name for column in self.columns if column.numeric)
        if self.dataset.standardize or len(numeric) < 2:
            return ""
        spreads = column_spreads(self.dataset.matrix(numeric)[self._training])
        spreads = spreads[spreads > 0]
        if not len(spreads) or spreads.max() <= 10 * spreads.min():
            return ""
        ratio = number(spreads.max() / spreads.min(), 2)
        return f"One feature spreads {ratio} times as far as another. Try Standardize."

"""The panels of a comparison: where two models disagree, all together, and their scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from time import process_time

import numpy as np

from playground.demos.core.declare import panel
from playground.demos.core.kinds.canvas import canvas_view, row_slots
from playground.demos.core.kinds.classifier import (
    DIAGONAL,
    UNIT,
    class_boundary,
    class_field,
    roc_of,
)
from playground.demos.core.kinds.decision import decision
from playground.demos.core.kinds.kind import judged
from playground.demos.core.kinds.regressor import fitted_curve
from playground.demos.core.memos import resumable
from playground.demos.core.scene import AnyScene
from playground.demos.shared.scoring import error_text, rescaled_columns, threshold_rule
from playground.engine import metrics
from playground.engine.base import Array, Task
from playground.engine.errors import InputError
from playground.engine.evaluation.judging import Trainer, score_of
from playground.engine.evaluation.splits import k_fold
from playground.engine.work import Work
from playground.figure.colors import Ramp, class_color
from playground.figure.edits import ChooseTile
from playground.figure.margins import is_large
from playground.figure.marks import Area, Dash, Image, Lines, Mark, Points, Rect, band
from playground.figure.panels import Axis, Panel, Plot, Size, Table
from playground.figure.text import count, fixed, number, percent

FOLDS, MOST_SILHOUETTES = 5, 1000
# Tiles take colors from the far end of the palette, apart from the first classes'.
TILE_SLOTS = (6, 2, 4, 10, 5, 9)
TILE_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted", "dash-dot", "long", "dash-dot-dot")


@dataclass(frozen=True, eq=False)
class Tiles:
    scenes: dict[int, AnyScene]  # by position, of the tiles that could be fitted
    names: tuple[str, ...]
    pair: tuple[int, int]  # the tile being edited, and its rival
    window: Rect
    size: Size


@dataclass(frozen=True, eq=False)
class Validated:
    scores: Array  # one for each fold
    seconds: float  # the median time of a fit


def unusable_rows(scenes: Iterable[AnyScene]) -> frozenset[int]:
    """The ids of the rows that some of these models leave out for their gaps, and others take."""
    used = [{*s.data.train.ids.tolist(), *s.data.test.ids.tolist()} for s in scenes]
    return frozenset(set.union(*used) - set.intersection(*used))


def unusable_notes(unusable: frozenset[int]) -> tuple[str, ...]:
    rows = count(len(unusable), "row")
    return (f"Scored without {rows} with gaps, which not every model takes.",) * bool(unusable)


@resumable
def cross_validate(
    scene: AnyScene, rule: tuple[float, int] | None = None, unusable: frozenset[int] = frozenset()
) -> Work[Validated | None]:
    """Accuracy or RMSE on each fold. A clusterer has no answers to be tested on, so it gets the
    silhouette of each fold's own fit. Every tile has the same folds, without the `unusable` rows.

    The result is kept for each threshold `rule`.
    """
    data, task, fit = scene.data, scene.task, scene.fit
    usable = ~np.isin(data.train.ids, list(unusable))
    train, unfilled = data.train.take(usable), data.unfilled[usable]
    trainer = Trainer(
        scene.algorithm, fit.rng("fit"), data.categorical, rescaled_columns(fit), data.imputer
    )
    groups = train.y if task is Task.CLASSIFY else np.zeros(len(train))
    scores, times = [], []
    for kept, tested in k_fold(groups, min(FOLDS, len(train)), fit.rng("folds")):
        work, spent = (
            trainer.fitting(unfilled[kept], None if task is Task.CLUSTER else train.y[kept]),
            0.0,
        )
        try:
            while True:
                began = process_time()
                next(work)
                spent += process_time() - began
                yield
        except StopIteration as stop:
            model = stop.value
        except InputError:
            return None
        times.append(spent)
        X, y = unfilled[tested], train.y[tested]
        if task is Task.CLASSIFY:
            scores.append(np.mean(replace(decision(scene), model=model)(X).labels == y))
        elif task is Task.REGRESS:
            scores.append(score_of(np.mean((np.ravel(model.predict(X)) - y) ** 2), task))
        else:
            rows = fit.rng("silhouettes").permutation(np.flatnonzero(model.labels >= 0))[
                :MOST_SILHOUETTES
            ]
            found = metrics.silhouettes(train.X[kept][rows], model.labels[rows])
            scores.append(found.values.mean() if found else np.nan)
    return Validated(np.array(scores), float(np.median(times))) if len(scores) > 1 else None


def _seen_in(scene: AnyScene, tiles: Tiles) -> AnyScene:
    return scene.changed(view=canvas_view(scene.data, tiles.window, tiles.size, scene.view.scale))


def _on_data(scene: AnyScene, marks: list[Mark]) -> Plot:
    data, view = scene.data, scene.view
    x, y = (
        replace(data.axis(0), range=(view.x0, view.x1)),
        replace(data.axis(1), range=(view.y0, view.y1)),
    )
    return Plot(marks, x, y)


def _dots(scene: AnyScene, slots: Array | None = None) -> Points:
    train = scene.data.train
    slots = row_slots(scene.data, train) if slots is None else slots
    return Points("points", train.xy, slots, slots, 4.5, alpha=0.7, rows=train.ids)


def _line(tiles: Tiles, index: int, xy: Array, score: str = "") -> Lines:
    color, label = class_color(TILE_SLOTS[index]), tiles.names[index] + score
    width = 2.2 if is_large(tiles.size) else 1.8
    return Lines(f"tile {index}", xy, color, width, TILE_DASHES[index], layer="models", label=label)


def mismatched(first: Array, second: Array) -> Array:
    """The points that two clusterings put apart, once their clusters are paired up at best."""
    from scipy.optimize import linear_sum_assignment

    a, b = (np.unique(labels, return_inverse=True)[1] for labels in (first, second))
    shared = np.zeros((a.max() + 1, b.max() + 1))
    np.add.at(shared, (a, b), 1)
    partner = np.full(len(shared), -1)
    rows, columns = linear_sum_assignment(shared, maximize=True)
    partner[rows] = columns
    return np.asarray(partner[a] != b)


class ComparisonPanels:
    @panel("Where two disagree")
    def disagreement(self, tiles: Tiles) -> Panel:
        if not set(tiles.pair) <= tiles.scenes.keys():
            return Panel(message="One of the two has no fit.")
        (i, j), title = tiles.pair, "Where they differ"
        first, second = (_seen_in(tiles.scenes[index], tiles) for index in tiles.pair)
        task, train = first.algorithm.task, first.data.train
        marks: list[Mark]
        if task is Task.CLASSIFY:
            a, b = class_field(first), class_field(second)
            rows, columns = np.minimum(a.labels.shape, b.labels.shape)
            differ = a.labels[:rows, :columns] != b.labels[:rows, :columns]
            rect = (a.xs[0], a.ys[0], a.xs[columns - 1], a.ys[rows - 1])
            marks = [Image("differ", Ramp(0.35 * differ), rect), _dots(first)]
            marks += [
                _line(tiles, i, class_boundary(first)),
                _line(tiles, j, class_boundary(second)),
            ]
            said = [
                decision(scene)(train.X if scene is first else scene.data.train.X).labels
                for scene in (first, second)
            ]
            stat = (
                "points",
                percent(np.mean(said[0] != said[1]), 0) if len(said[0]) == len(said[1]) else "–",
            )
        elif task is Task.REGRESS:
            xs = first.view.xs(2)
            ys = [np.ravel(s.predictor.predict(s.data.along(xs))) for s in (first, second)]
            marks = [Area("differ", band(xs, *ys), alpha=0.3), _dots(first)]
            marks += [
                _line(tiles, i, fitted_curve(first).xy),
                _line(tiles, j, fitted_curve(second).xy),
            ]
            inside = (xs >= train.xy[:, 0].min(initial=np.inf)) & (
                xs <= train.xy[:, 0].max(initial=-np.inf)
            )
            gap = np.abs(ys[0] - ys[1])[inside]
            stat = ("mean", error_text(gap.mean() if len(gap) else np.nan, task))
        else:
            title = f"Where {tiles.names[i]} and {tiles.names[j]} differ"
            apart = mismatched(first.predictor.labels, second.predictor.labels)
            marks = [
                _dots(first, np.full(len(train), -1)),
                Points("differ", train.xy[apart], "accent", size=6, rows=train.ids[apart]),
            ]
            stat = ("points", percent(apart.mean(), 0))
        return replace(_on_data(first, marks), title=title, stats=(stat,))

    @panel("Together")
    def together(self, tiles: Tiles) -> Panel:
        """ROC curves, fitted curves, or the adjusted Rand index of each pair of clusterings."""
        first = next(iter(tiles.scenes.values()))
        if first.algorithm.task is Task.REGRESS:
            curves = [
                _line(tiles, i, fitted_curve(_seen_in(s, tiles)).xy)
                for i, s in tiles.scenes.items()
            ]
            return replace(
                _on_data(_seen_in(first, tiles), [_dots(first), *curves]), title="Curves"
            )
        if first.algorithm.task is Task.CLUSTER:
            labels, names = (
                [s.predictor.labels for s in tiles.scenes.values()],
                tuple(tiles.names[i] for i in tiles.scenes),
            )
            agree = np.array([[metrics.adjusted_rand(a, b) for b in labels] for a in labels])
            return Table(
                tuple(tuple(fixed(value, 2) for value in row) for row in agree),
                names,
                names,
                "accent",
                0.3 * np.clip(agree.ravel(), 0, 1),
                tiles=True,
                title="Adjusted Rand index",
            )
        marks: list[Mark] = [DIAGONAL]
        positive = decision(tiles.scenes.get(tiles.pair[0], first)).positive
        named = "AUC " if is_large(tiles.size) else ""
        unusable = unusable_rows(tiles.scenes.values())
        for index, scene in tiles.scenes.items():
            rows = judged(scene)[0]
            rows = rows.take(~np.isin(rows.ids, list(unusable))) if unusable else rows
            if len(rows) and (roc := roc_of(scene, rows, positive)):
                xy = np.column_stack([roc.false_positive_rate, roc.true_positive_rate])
                marks.append(_line(tiles, index, xy, f" ({named}{fixed(roc.auc, 2)})"))
        title = f"ROC and AUC of {first.data.classes[positive]}, {judged(first)[1]}"
        x, y = Axis("false positive rate", UNIT), Axis("true positive rate", UNIT)
        return Plot(marks, x, y, title=title, notes=unusable_notes(unusable))

    @panel("Cross-validated")
    def cross_validated(self, tiles: Tiles) -> Iterator[Panel | None]:
        """A click on a row makes that tile the rival."""
        task = next(iter(tiles.scenes.values())).algorithm.task
        name = {Task.CLASSIFY: "accuracy", Task.REGRESS: "RMSE"}.get(task, "silhouette")
        rows = [
            (label, "…" if i in tiles.scenes else "–", "") for i, label in enumerate(tiles.names)
        ]
        unusable = unusable_rows(tiles.scenes.values())
        for index, scene in tiles.scenes.items():
            found = yield from cross_validate(scene, threshold_rule(scene), unusable)
            cells = ("–", "")
            if found is not None:
                mean, spread = found.scores.mean(), found.scores.std(ddof=1)
                text = (
                    f"{100 * mean:.1f} ± {100 * spread:.1f}"
                    if task is Task.CLASSIFY
                    else f"{number(mean)} ± {number(spread, 2)}"
                )
                cells = (text, number(1000 * found.seconds, 2))
            rows[index] = (tiles.names[index], *cells)
            yield Table(
                tuple(rows),
                ("", f"{name}, %" if task is Task.CLASSIFY else name, "fit, ms"),
                widths=(5, 4.4, 2.2),
                fill="accent",
                fill_alpha=np.repeat([0.14 * (i in tiles.pair) for i in range(len(rows))], 3),
                clicks=tuple(ChooseTile(i, rival=True) for i in range(len(rows)) for _ in range(3)),
                title=f"{FOLDS}-fold scores",
                notes=unusable_notes(unusable),
            )

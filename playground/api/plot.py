"""`playground.plot`."""

import os
from argparse import Namespace
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import replace
from functools import partial
from typing import Any

from playground.api.figure import Figure, as_a_guest
from playground.api.keywords import as_text, default_arguments, is_list, option_names, with_options
from playground.api.tables import table_of
from playground.cli.loading import read_options, with_plugins
from playground.cli.render import load_grid, load_run
from playground.data.dataset import Dataset
from playground.demos.catalog import DEMOS, PLUGIN
from playground.demos.plugins.estimators import add_estimator
from playground.demos.spec import all_settings
from playground.engine.errors import InputError, unknown
from playground.runner.run import Run


def plot(
    model: Any, X: Any = None, y: Any = None, *, options: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Figure:  # fmt: skip
    """Fit a model, and return its figure.

    model     A demo's id, a scikit-learn estimator, a list of those, or a saved document's path.
    X         An array, rows, a data frame, a path or a built-in name. Default: the demo's example.
    y         A value for each row, or the name of the target's column.
    keywords  The model's settings (`C=10`, `model__k=5`) and the options of `playground render`
              (`title="…"`, `grid={"C": [0.1, 1, 10]}`, `filmstrip=[0, 1, 2]`, `width="12cm"`).
    options   Options again, for one whose name is also that of a setting of this model.
    """
    with as_a_guest():
        arguments = default_arguments()
        arguments.demo = as_text(list(map(_model, model)) if is_list(model) else _model(model))
        arguments.plugin = _plugin_files(keywords.pop("plugin", ()))
        arguments = with_plugins(arguments)
        chosen = _sort_keywords(arguments, keywords) | dict(options or {})
        if isinstance(y, str):
            chosen["target"], y = y, None
        others = {
            name: chosen.pop(name) for name in ("test", "predict") if _is_table(chosen.get(name))
        }
        arguments = with_options(arguments, chosen, option_names())
        given = _given(arguments, X, y, others)
        if arguments.grid or arguments.filmstrip:
            document, view, grid = load_grid(arguments, given)
            return Figure(arguments, document, view, grid)
        run, view = load_run(arguments, fit_all=False, given=given)
        table = run.document.dataset
        if table is None or table.features is not None:
            return Figure(arguments, run.document, view, run)
        refit = partial(_on_all_columns, arguments, given, os.getcwd())
        return Figure(arguments, run.document, view, run, refit)


def _on_all_columns(arguments: Namespace, given: Dataset | None, folder: str) -> Run:
    with chdir(folder):  # where the paths were given
        return load_run(arguments, fit_all=True, given=given)[0]


def _model(model: Any) -> str:
    return as_text(model) if isinstance(model, str | os.PathLike) else add_estimator(model)


def _plugin_files(given: Any) -> list[str]:
    return [as_text(path) for path in (given if is_list(given) else [given])]


def _is_table(value: Any) -> bool:
    return value is not None and not isinstance(value, str | os.PathLike)


def _sort_keywords(arguments: Namespace, keywords: dict[str, Any]) -> dict[str, Any]:
    """The settings go to `arguments`, and the options are returned."""
    demos = [DEMOS.get(name) or DEMOS.get(PLUGIN + name) for name in arguments.demo.split(",")]
    settings = [name for demo in demos if demo for name in all_settings(demo)]
    known, options = option_names(), {}
    for name, value in keywords.items():
        path = name if name in settings else name.replace("__", ".")
        if name in known and name not in settings:
            options[name] = value
        elif all(demos) and path not in settings and path.partition(".")[0] not in settings:
            raise unknown("setting or option", name, dict.fromkeys([*settings, *known]))
        else:
            arguments.set = [*arguments.set, f"{path}={as_text(value)}"]
    return options


def _given(arguments: Namespace, X: Any, y: Any, others: dict[str, Any]) -> Dataset | None:
    """The table that is in memory. A path or a name goes to `arguments` instead."""
    if not _is_table(X):
        if y is not None or others:
            raise InputError(
                f"{'y' if y is not None else next(iter(others))} is in memory, so X must be too. "
                "With a file or a built-in name, y names a column, and test and predict name files."
            )
        arguments.data = None if X is None else as_text(X)
        return None
    options = read_options(arguments)
    table = table_of(X, y, options)
    arguments.target = table.target or arguments.target
    if arguments.features is None and (y is not None or not hasattr(X, "columns")):
        arguments.features = "all"  # whoever passes X means all of it
    for name, other in others.items():
        rows, targets = other if isinstance(other, tuple) and len(other) == 2 else (other, None)
        setattr(
            arguments, name, table_of(rows, targets, replace(options, like=table), table.target)
        )
    return table

"""From the command line's arguments to a document."""

import sys
from argparse import Namespace
from dataclasses import replace

from playground.data import roles
from playground.data.dataset import Dataset
from playground.data.sources import load_builtin
from playground.data.streams import stream
from playground.demos.catalog import FIRST_DEMO
from playground.demos.spec import Spec, build, checked, owner_of, values_of, with_setting
from playground.document import changes
from playground.document.state import Document, View
from playground.engine.base import Task
from playground.engine.errors import InputError


def note(text: str) -> None:
    print(text, file=sys.stderr)


def load(arguments: Namespace, fit_all: bool) -> tuple[Document, View]:
    """`fit_all`: a table's features default to all its numeric columns, not the shown two."""
    seed = arguments.seed or 0
    spec = configured(checked(Spec(arguments.demo or FIRST_DEMO)), arguments.set)
    document = changes.new_document(spec, seed=seed)
    data = document.input if arguments.data is None else load_builtin(arguments.data, seed)
    if isinstance(data, Dataset):
        data = _prepared(data, document, arguments, fit_all and arguments.data is not None)
    if data is not None:
        document = changes.with_input(document, data)
    return document, View(step=arguments.step)


def with_target(data: Dataset, target: str | None, task: Task) -> Dataset:
    if target is None:
        return replace(data, target=roles.default_target(data, task))
    return replace(data, target=None if target.lower() == "none" else data.find(target))


def _prepared(data: Dataset, document: Document, arguments: Namespace, fit_all: bool) -> Dataset:
    """The table with its roles, its sample and its held-out rows."""
    task, seed = document.task, document.seed
    data = with_target(data, arguments.target, task)
    if arguments.features == "all":
        data = replace(data, features=roles.usable_features(data))
    elif arguments.features is not None:
        names = tuple(dict.fromkeys(data.find(name) for name in arguments.features.split(",")))
        data = roles.with_features(data, names, task)
    elif fit_all:
        categories = build(document.spec).takes_categories
        is_curve = task not in roles.SUPERVISED and data.target in data.shown
        data = (
            data if is_curve else replace(data, features=roles.default_features(data, categories))
        )
    if task is not Task.OTHER:
        data = roles.for_task(data, task)
    if arguments.sample is not None:
        if arguments.sample < 1:
            raise InputError("--sample needs a number of rows of at least 1.")
        data = data.sample(arguments.sample, stream(seed, "sample"))
    if arguments.test_fraction is not None:
        if not 0 <= arguments.test_fraction < 1:
            raise InputError("--test-fraction must be at least 0 and less than 1, such as 0.25.")
        data = data.split(arguments.test_fraction, stream(seed, "split"))
    return replace(data, standardize=data.standardize or arguments.standardize)


def configured(spec: Spec, assignments: list[str]) -> Spec:
    paths = []
    for assignment in assignments:
        path, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"Write a setting as NAME=VALUE, such as k=5, not “{assignment}”.")
        spec = with_setting(spec, path, value)
        paths.append(path)
    for path in paths:
        owner, declared = owner_of(spec, path)
        values, prefix = values_of(owner), path[: path.rfind(".") + 1]
        for name, allowed in declared.when.items():
            if values[name] in allowed:
                continue
            # Typed starting centers or weights imply the choice that uses them.
            if declared.kind in ("matrix", "numbers") and prefix + name not in paths:
                spec = with_setting(spec, prefix + name, allowed[0])
            else:
                note(f"{path} has no effect while {name} is {values[name]}.")
    return spec

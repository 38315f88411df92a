"""From the command line's arguments to a document."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np

from playground.course.lessons import is_lesson
from playground.data import roles
from playground.data.dataset import Column, Dataset
from playground.data.input import Input
from playground.data.new_rows import with_rows_to_predict
from playground.data.questions import Undecided
from playground.data.reading import Reading, options_like
from playground.data.reading.options import ReadOptions, no_progress
from playground.data.sources import builtin_names, load_builtin, read_input
from playground.data.streams import stream
from playground.data.targets import any_target, default_target, either_target
from playground.demos.catalog import DEMOS, FIRST_DEMO
from playground.demos.plugins.demo import register
from playground.demos.plugins.source import Plugin, read_plugin
from playground.demos.spec import Spec, checked, owner_of, values_of, with_setting
from playground.document import changes
from playground.document.comparing import add_tile
from playground.document.dependence import check_dependence
from playground.document.opening import demo_for_table, input_kinds, saved_in
from playground.document.query import with_query, with_typed_query
from playground.document.state import Document, View, same
from playground.document.switching import switched
from playground.engine.base import Task
from playground.engine.errors import InputError

TABLE_OPTIONS = (
    "features", "target", "test", "test_fraction", "standardize", "sample", "predict", "impute",
    "drop",
)  # fmt: skip
Reader = Callable[[Path, tuple[type[Input], ...], ReadOptions], Input | Reading]


def note(text: str) -> None:
    print(text, file=sys.stderr)


def with_plugins(arguments: Namespace, read: Callable[[Path], Plugin] = read_plugin) -> Namespace:
    """Load each --plugin. The last is the demo, unless a demo or a document is named."""
    paths = getattr(arguments, "plugin", [])
    with redirect_stdout(sys.stderr):  # what it prints is not a result
        plugins = {path: read(Path(path)) for path in paths}
    register(*plugins.values())
    if not plugins or not hasattr(arguments, "demo"):
        return arguments
    demo, data = arguments.demo, arguments.data
    if demo in plugins:
        demo = plugins[demo].id
    elif demo is not None and data is None and _names_data(demo):
        demo, data = None, demo
    if demo is None and (data is None or _names_data(data)):
        demo = plugins[paths[-1]].id
    return Namespace(**vars(arguments) | {"demo": demo, "data": data})


def _names_data(name: str) -> bool:
    if not os.path.isfile(name):
        return name.partition(":")[0] in builtin_names()
    try:
        return not is_lesson(Path(name)) and saved_in(Path(name)) is None
    except InputError:
        return False


def _read_here(path: Path, kinds: tuple[type[Input], ...], options: ReadOptions) -> Input | Reading:
    shows_progress = sys.stderr.isatty() and path.stat().st_size > 20e6
    found = read_input(path, kinds, options, _progress if shows_progress else no_progress)
    if shows_progress:
        note("")
    return found


def load(
    arguments: Namespace, fit_all: bool, read: Reader = _read_here, given: Input | None = None
) -> tuple[Document, View]:
    """`fit_all`: a table's features default to all that suit, not the shown two.

    `given` is data that is already in memory, in place of any that the arguments name.
    """
    document, view, named = _start(arguments)
    data = document.input if named is None else load_input(named, arguments, document, read)
    if given is not None:
        data, named = given, given.origin.name
    if isinstance(data, Dataset):
        whole, data = data, _without_dropped(data, arguments)
        if arguments.demo is None and named is not None:
            data = with_target(data, arguments, None)
            document = demo_for_table(document, data)
        elif named is not None and not _sets_task(document, arguments):
            targeted = data if arguments.target is None else with_target(data, arguments, None)
            document = changes.with_task_for(document, targeted)
        data = _prepared(data, document, arguments, fit_all, fresh=named is not None)
        data = _with_other_rows(data, whole, document, arguments, read)
    elif wrong := [name for name in TABLE_OPTIONS if getattr(arguments, name) not in (None, False)]:
        option = wrong[0].replace("_", "-")
        raise InputError(
            f"--{option} is for a table of points, which {document.demo.id} is not given."
        )
    if data is not None and not same(data, document.input):
        document, view = changes.with_input(document, data), replace(view, window=None)
    if arguments.equal_scales is not None:
        document = document.with_equal_scales(arguments.equal_scales)
    if arguments.digits is not None:
        document = replace(document, digits=arguments.digits)
    if arguments.query is not None:
        document = with_typed_query(document, arguments.query)
    if any(re.match(r"(\d+:)?\s*dependence\s*=", each) for each in arguments.set):
        check_dependence(document)
    try:
        document = with_query(document, document.query)
    except InputError as error:
        note(f"The saved query is left out, since it no longer fits. {error}")
        document = replace(document, query=())
    return document, view if arguments.step is None else replace(view, step=arguments.step)


def _sets_task(document: Document, arguments: Namespace) -> bool:
    switches = dict(document.demo.other_task)
    return any(re.split(r"[.=]", each)[0].strip() in switches for each in arguments.set)


def _start(arguments: Namespace) -> tuple[Document, View, str | None]:
    """The saved document or the demo's example, and the name of any other data."""
    demo, data = arguments.demo or FIRST_DEMO, arguments.data
    if demo not in DEMOS and (os.path.exists(demo) or Path(demo).suffix):
        saved = saved_in(Path(demo))
        if saved is None:
            raise InputError(f"“{demo}” is not a document. Name a demo first: `run svm {demo}`.")
    elif data is not None and os.path.isfile(data) and (saved := saved_in(Path(data))):
        saved, data = (
            (
                changes.choose_demo(saved[0], arguments.demo) if arguments.demo else saved[0],
                saved[1],
            ),
            None,
        )
    else:
        first, *others = all_configured(
            [checked(Spec(name.strip())) for name in demo.split(",")], arguments.set
        )
        document = changes.new_document(first, seed=arguments.seed or 0)
        for spec in others:
            document = add_tile(document, spec)
        return replace(document, active=0, rival=0), View(), data
    document, view = saved
    if arguments.set:
        active = document.active
        for index, spec in enumerate(all_configured(list(document.specs), arguments.set)):
            document = replace(document, active=min(index, len(document.specs) - 1))
            changed = {
                n: v for n, v in spec.settings.items() if v != document.spec.settings.get(n, ...)
            }
            document = changes.set_settings(document, changed)
        document = replace(document, active=min(active, len(document.specs) - 1))
    if arguments.seed is not None:
        before, document = document.input, changes.with_seed(document, arguments.seed)
        view = view if document.input is before else replace(view, window=None)
    return document, view, data


def read_options(arguments: Namespace) -> ReadOptions:
    wanted = [arguments.target or "", *(getattr(arguments, "features", None) or "").split(",")]
    names = ("sheet", "header", "decimal", "delimiter", "dates", "encoding", "orient")
    return ReadOptions(
        **{name: getattr(arguments, name) for name in names},
        missing=tuple(arguments.missing),
        categorical=tuple(arguments.categorical),
        keep=tuple(name.strip() for name in wanted if name),
    )


def load_input(
    name: str, arguments: Namespace, document: Document | None = None, read: Reader = _read_here
) -> Input:
    path = Path(name)
    if not os.path.exists(name) or (path.is_dir() and name in builtin_names()):
        return load_builtin(name, document.seed if document else 0)
    kinds = input_kinds(document) if document else (Dataset,)
    found = read(path, kinds, read_options(arguments))
    return found.table if isinstance(found, Reading) else found


def load_like(
    data: Dataset, name: str | Dataset, arguments: Namespace, read: Reader = _read_here
) -> Dataset:
    """A second table, read by this one's rules, from a file or a built-in."""
    if isinstance(name, Dataset):  # Python's caller has it in memory
        return name
    if os.path.exists(name) and not os.path.isdir(name):
        found = read(Path(name), (Dataset,), options_like(data, read_options(arguments)))
    else:
        found = load_input(name, arguments)
    other = found.table if isinstance(found, Reading) else found
    if not isinstance(other, Dataset):
        raise InputError(f"“{name}” is {other.noun}, and a table is needed.")
    return other


def _without_dropped(data: Dataset, arguments: Namespace) -> Dataset:
    """The column that names the rows is no feature in any case, so it may be named too."""
    typed = [name.strip() for name in (arguments.drop or "").split(",")]
    ignored = ("", data.row_names_header.casefold())
    names = {data.find(n) for n in typed if data.counterpart(n) or n.casefold() not in ignored}
    wanted = {name.casefold() for name in read_options(arguments).keep}
    for name in sorted(names):
        if name.casefold() in wanted:
            raise InputError(f"“{name}” is dropped, so it cannot be a feature or the target.")
    return data.without_columns(names) if names else data


def _progress(share: float) -> None:
    print(f"\rReading: {share:.0%}", end="", file=sys.stderr)


def with_target(data: Dataset, arguments: Namespace, task: Task | None) -> Dataset:
    """`task` is None where no demo was named. A column asked for as a feature is never guessed."""
    if (target := arguments.target) is not None:
        return replace(data, target=None if target.lower() == "none" else data.find(target))
    features = {name.casefold() for name in read_options(arguments).keep}
    guess = any_target(data, features) if task is None else default_target(data, task, features)
    return replace(data, target=guess)


def _with_own_target(data: Dataset, document: Document, arguments: Namespace) -> Dataset:
    """Where a demo that can do both tasks has to ask, it offers the targets of both."""
    try:
        return with_target(data, arguments, document.task)
    except Undecided as question:
        if _sets_task(document, arguments) or switched(document.spec) is None:
            raise
        raise either_target(data) from question


def _prepared(
    data: Dataset, document: Document, arguments: Namespace, fit_all: bool, fresh: bool
) -> Dataset:
    """The table with its roles and its sample.

    A table that is not `fresh` is an example's or a document's, and keeps the roles it has.
    """
    task, seed = document.task, document.seed
    if fresh or arguments.target is not None:
        data = _with_own_target(data, document, arguments)
    if arguments.features == "all":
        data.check_readable(data.names)
        data = replace(data, features=roles.usable_features(data))
    elif arguments.features is not None:
        names = tuple(dict.fromkeys(data.find(name) for name in arguments.features.split(",")))
        data = roles.with_features(data, names, task)
    elif fit_all and fresh:
        is_curve = task not in roles.SUPERVISED and data.target in data.shown
        if not is_curve:
            data = replace(data, features=changes.all_features(document.spec, data))
    if task is not Task.OTHER:
        data = changes.ready_for(document.spec, data)
    if arguments.sample is not None:
        if arguments.sample < 1:
            raise InputError("--sample needs a number of rows of at least 1.")
        data = data.sample(arguments.sample, stream(seed, "sample"))
    standardize = data.standardize or arguments.standardize
    return replace(data, standardize=standardize, impute=arguments.impute or data.impute)


def _with_other_rows(
    data: Dataset, whole: Dataset, document: Document, arguments: Namespace, read: Reader
) -> Dataset:
    """Its held-out rows and its rows to predict. Their files have the columns of the `whole`."""
    task, seed = document.task, document.seed
    kept = {column.name: column for column in data.columns}
    like = replace(data, columns=tuple(kept.get(c.name) or _blank(c, data) for c in whole.columns))
    if arguments.predict is not None:
        if not document.demo.predicts(task):
            raise InputError(f"{document.demo.id} predicts nothing, so it takes no --predict.")
        data = with_rows_to_predict(data, load_like(like, arguments.predict, arguments, read))
    if arguments.test is not None:
        if arguments.test_fraction is not None:
            raise InputError("--test replaces --test-fraction. Give one of them.")
        test = load_like(like, arguments.test, arguments, read)
        data = roles.for_task(data.with_test_rows(test), task)
    if arguments.test_fraction is not None:
        if not 0 <= arguments.test_fraction < 1:
            raise InputError("--test-fraction must be at least 0 and less than 1, such as 0.25.")
        data = data.split(arguments.test_fraction, stream(seed, "split"))
    return data


def _blank(column: Column, data: Dataset) -> Column:
    """It holds the place of a dropped column, for a second file that has no header."""
    return replace(column, values=np.full(len(data), np.nan))


def all_configured(specs: list[Spec], assignments: list[str]) -> list[Spec]:
    """In a comparison, `2:k=5` is for the second model, and `k=5` for all that have a k."""
    shares: list[list[str]] = [[] for _ in specs]
    for assignment in assignments:
        found = re.fullmatch(r"(\d{1,3}):(.*)", assignment, re.DOTALL)
        name = re.split(r"[.=]", assignment)[0].strip()
        owners = [i for i, spec in enumerate(specs) if name in values_of(spec)] or [0]
        if found and not 1 <= int(found[1]) <= len(specs):
            raise InputError(f"“{assignment}” is for model {found[1]}, and there are {len(specs)}.")
        for index in [int(found[1]) - 1] if found else owners:
            shares[index].append(found[2] if found else assignment)
    return list(map(configured, specs, shares))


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

"""A spec names a demo and its settings. Here it is checked, changed and made into an algorithm."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from playground.demos.catalog import DEMOS, PLUGIN, find_demo
from playground.demos.core.demo import AnyDemo
from playground.demos.core.kinds import KINDS
from playground.demos.core.options import Options
from playground.engine.base import Algorithm, Task
from playground.engine.errors import InputError, unknown
from playground.engine.settings import Setting, settings_of
from playground.figure.edits import Intervention

MAX_NESTING, MAX_MEMBERS = 4, 12


@dataclass(frozen=True)
class Spec:
    """A setting that is left out has its default. A member setting holds specs."""

    demo: str
    settings: dict[str, Any] = field(default_factory=dict)
    interventions: tuple[Intervention, ...] = ()


@cache
def view_settings(demo: AnyDemo) -> dict[str, Setting]:
    """The settings that change only the picture."""
    declared = settings_of(demo.options) | settings_of(KINDS[demo.task].options)
    if demo.task is Task.REGRESS and demo.other_task and not demo.lab:
        when = {switch: (value,) for switch, value in demo.other_task}
        for name, option in settings_of(KINDS[Task.CLASSIFY].options).items():
            declared.setdefault(name, replace(option, when=when))
    return declared


@cache
def all_settings(demo: AnyDemo) -> dict[str, Setting]:
    return settings_of(demo.algorithm) | view_settings(demo)


def member_demos(declared: Setting) -> list[AnyDemo]:
    """The demos that a member setting accepts. Its `choices`, if any, name their kinds."""
    kinds = declared.choices or ("classifier", "regressor")
    return [demo for demo in DEMOS.values() if demo.kind in kinds]


def spec_of(algorithm: Algorithm[Any]) -> Spec:
    """The spec of an algorithm that is some setting's default."""
    demo = next(demo for demo in DEMOS.values() if demo.algorithm is type(algorithm))
    declared = settings_of(demo.algorithm).items()
    return Spec(demo.id, {name: _plain(s, getattr(algorithm, name)) for name, s in declared})


def _plain(declared: Setting, value: Any) -> Any:
    if declared.kind == "member":
        return spec_of(value)
    return tuple(map(spec_of, value)) if declared.kind == "members" else value


def values_of(spec: Spec) -> dict[str, Any]:
    """Every setting's value."""
    return {
        name: spec.settings[name] if name in spec.settings else _plain(declared, declared.default)
        for name, declared in all_settings(find_demo(spec.demo)).items()
    }


def fit_values(spec: Spec) -> dict[str, Any]:
    """The values that the fit depends on."""
    values = values_of(spec)
    return {name: values[name] for name in settings_of(find_demo(spec.demo).algorithm)}


def options_of(spec: Spec) -> Options:
    values = values_of(spec)
    return Options(tuple((name, values[name]) for name in view_settings(find_demo(spec.demo))))


def describe(spec: Spec, others: list[Spec]) -> str:
    """Its title, and the settings in which it differs from any of the others."""
    demo, values = find_demo(spec.demo), fit_values(spec)
    parts = [demo.title]
    for name, declared in settings_of(demo.algorithm).items():
        value = values[name]
        if declared.applies(values) and any(fit_values(other)[name] != value for other in others):
            if declared.kind == "member":
                parts.append(describe(value, [Spec(value.demo)]))
            elif declared.kind == "choice":
                parts.append(declared.choices[value])
            elif declared.kind in ("int", "float", "bool"):
                parts.append(f"{name} = {declared.show(value)}")
    return ", ".join(parts[:3])


def build(spec: Spec) -> Algorithm[Any]:
    demo, values = find_demo(spec.demo), fit_values(spec)
    for name, declared in settings_of(demo.algorithm).items():
        if declared.kind == "member":
            values[name] = build(values[name])
        elif declared.kind == "members":
            values[name] = tuple(map(build, values[name]))
    algorithm: Algorithm[Any] = demo.algorithm(**values)
    return algorithm


def checked(spec: Spec, depth: int = 0) -> Spec:
    """The spec with every name known and every value valid and in its stored form."""
    if depth > MAX_NESTING:
        raise InputError(f"Members can be nested at most {MAX_NESTING} deep.")
    settings = {}
    for name, value in spec.settings.items():
        declared = _declared(spec, name)
        if declared.kind == "member":
            settings[name] = _member(declared, value, depth)
        elif declared.kind == "members":
            members = value.split(",") if isinstance(value, str) else declared.check(value)
            if not 1 <= len(members) <= MAX_MEMBERS:
                raise InputError(f"{name} needs from 1 to {MAX_MEMBERS} members.")
            settings[name] = tuple(_member(declared, member, depth) for member in members)
        else:
            settings[name] = declared.check(value)
    return replace(spec, demo=find_demo(spec.demo).id, settings=settings)


def _members(spec: Spec) -> Iterator[Spec]:
    for value in spec.settings.values():
        held = value if isinstance(value, tuple) else (value,)
        yield from (each for each in held if isinstance(each, Spec))


def plugins_in(spec: Spec) -> set[str]:
    own = {spec.demo} if spec.demo.startswith(PLUGIN) else set()
    return own.union(*map(plugins_in, _members(spec)))


def up_to_date(spec: Spec) -> Spec:
    """Without the settings that a plug-in, since it was edited, no longer has or accepts."""

    def renewed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(renewed, value))
        return up_to_date(value) if isinstance(value, Spec) else value

    if not plugins_in(spec):
        return spec
    kept = Spec(spec.demo, interventions=spec.interventions)
    for name, value in spec.settings.items():
        with suppress(InputError):
            kept = with_setting(kept, name, renewed(value))
    return kept


def _declared(spec: Spec, name: str) -> Setting:
    declared = all_settings(find_demo(spec.demo))
    if name not in declared:
        raise unknown(f"setting of {spec.demo} called", name, declared)
    return declared[name]


def _member(declared: Setting, value: Any, depth: int) -> Any:
    spec = value if isinstance(value, Spec) else Spec(str(value).strip())
    if find_demo(spec.demo) not in member_demos(declared):
        kinds = " or a ".join(declared.choices or ("classifier", "regressor"))
        raise InputError(f"{declared.name} must be a {kinds}, and {spec.demo} is not.")
    return checked(spec, depth + 1)


def _descend(spec: Spec, path: str) -> tuple[str, int | None, Spec, str]:
    """For `model.k` or `members.0.k`: the setting, the index, the member and the rest."""
    name, _, rest = path.partition(".")
    kind, value = _declared(spec, name).kind, values_of(spec)[name]
    if kind == "member":
        return name, None, value, rest
    index, _, rest = rest.partition(".")
    if kind != "members":
        raise InputError(f"{name} is not a member, so it has no settings of its own.")
    if index not in map(str, range(len(value))):
        raise InputError(f"Name a member by its place, from {name}.0 to {name}.{len(value) - 1}.")
    return name, int(index), value[int(index)], rest


def owner_of(spec: Spec, path: str) -> tuple[Spec, Setting]:
    """The spec, perhaps a member's, that a path leads to, and the setting it names there."""
    if "." not in path:
        return spec, _declared(spec, path)
    name, _, member, rest = _descend(spec, path)
    return owner_of(member, rest) if rest else (spec, _declared(spec, name))


def with_setting(spec: Spec, path: str, value: Any) -> Spec:
    """The spec with one setting changed. Text is parsed, and a demo's id names a member."""
    name = path
    if "." in path:
        name, index, member, rest = _descend(spec, path)
        value = with_setting(member, rest, value) if rest else value
        if index is not None:
            value = [value if i == index else m for i, m in enumerate(values_of(spec)[name])]
    ended = {
        each.name for each in all_settings(find_demo(spec.demo)).values() if each.until == name
    }
    kept = {other: given for other, given in spec.settings.items() if other not in ended}
    return checked(replace(spec, settings={**kept, name: value}))

"""Write the manual's generated pages and pictures: `python3 packaging/launch.py manual`."""

import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from playground.cli.main import main as playground
from playground.data.recipe import Recipe
from playground.demos.catalog import DEMOS, FAMILIES
from playground.demos.core.demo import AnyDemo
from playground.demos.core.kinds import KINDS
from playground.demos.spec import Spec, all_settings, values_of
from playground.engine.base import Task
from playground.engine.settings import Setting, settings_of
from playground.figure.text import listing, number

DOCS = Path(__file__).resolve().parent.parent / "docs"
GENERATED = "<!-- Written by `python3 packaging/launch.py manual`. Change the demos, not this. -->"
HEADER = "| Name | Default | Values | Meaning |\n|---|---|---|---|"
ANIMATION = (
    "render neural-network spirals --set layers=16,16 --set penalty=0.0001 --panel all "
    "--set epochs=60 --size 900x620 --count 31"
)
KIND_OF_VALUE = {
    "bool": "true, false", "text": "text", "numbers": "numbers: `1,2`", "matrix": "rows: `0,0;1,2`",
    "member": "a demo", "members": "demos: `knn,lda`",
}  # fmt: skip


def plain(text: str) -> str:
    """Safe in a cell of a Markdown table."""
    return "".join(f"\\{c}" if c in "|*_<\\" else c for c in " ".join(text.split()))


def written(declared: Setting, value: object) -> str:
    if declared.kind in ("member", "members"):
        return ",".join(spec.demo for spec in (value if isinstance(value, tuple) else (value,)))
    text = " ".join(declared.show(value).split())
    return text.lower() if declared.kind == "bool" else text[:40] + "…" * (len(text) > 40)


def allowed(declared: Setting) -> str:
    text = KIND_OF_VALUE.get(declared.kind, "")
    if declared.kind == "choice":
        text = ", ".join(f"`{name}`" for name in declared.choices)
    elif declared.kind in ("int", "float"):
        low, high = declared.min, declared.max
        text = "a number" if low is None or high is None else f"{number(low)} to {number(high)}"
        text += ", whole" * (declared.kind == "int")
    return text + f", or `{declared.none}`" * (declared.none is not None)


def table(settings: dict[str, Setting], defaults: dict[str, object]) -> str:
    rows = [HEADER]
    for name, declared in settings.items():
        default = written(declared, defaults.get(name, declared.default)).replace("|", "\\|")
        when = [
            f"`{other}` is {' or '.join(f'`{str(value).lower()}`' for value in values)}"
            for other, values in declared.when.items()
            if len(values) <= 4
        ]
        meaning = plain(declared.help) + f" While {listing(when)}." * bool(when)
        rows.append(
            f"| `{name}` | {default and f'`{default}`'} | {allowed(declared)} | {meaning} |"
        )
    return "\n".join(rows)


def settings_page() -> Iterator[str]:
    yield from (GENERATED, "# Settings")
    yield (
        "The names are those of `--set NAME=VALUE`, of the JSON and of saved files. The panels are "
        "those of `--panel`."
    )
    shared = {task: settings_of(KINDS[task].options) for task in Task}
    for task in (Task.CLASSIFY, Task.REGRESS):
        yield from (f"## Every {KINDS[task].name}", table(shared[task], {}))
    yield from ("## Generated data", "As in `moons:n=2000,noise=0.25`.")
    yield table({n: each for n, each in settings_of(Recipe).items() if not each.hidden}, {})
    for family, demos in FAMILIES.items():
        yield f"## {family}"
        for demo in demos:
            own = {n: s for n, s in all_settings(demo).items() if shared[demo.task].get(n) != s}
            panels = ", ".join(f"`{key}`" for key in ("canvas", *demo.panels(demo.task)))
            yield from (f"### {demo.id}", f"{demo.title}, a {demo.kind}. Panels: {panels}.")
            yield from [table(own, values_of(Spec(demo.id)))] if own else []


def entry(demo: AnyDemo) -> Iterator[str]:
    family = type(demo).__module__.split(".")[2]
    yield from (f"### {demo.title}", f"![{demo.title}, on its example](gallery/{demo.id}.webp)")
    yield plain(demo.explanation.text)
    yield "\n".join(f"- {plain(each)}" for each in demo.explanation.tries)
    source = demo.algorithm.__module__.replace(".", "/")
    links = f"[settings](settings.md#{demo.id}) · [details](demos/{family}.md)"
    yield f"`{demo.id}` · {links} · `{source}.py`"


def gallery_page() -> Iterator[str]:
    yield from (GENERATED, "# Gallery")
    yield f"The {len(DEMOS)} demos at their last steps, with things to try and their files."
    yield " · ".join(f"[{name}](#{name.lower().replace(' ', '-')})" for name in FAMILIES)
    for family, demos in FAMILIES.items():
        yield f"## {family}"
        for demo in demos:
            yield from entry(demo)


def pages() -> dict[str, str]:
    made = {"gallery.md": gallery_page(), "settings.md": settings_page()}
    return {name: "\n\n".join(parts) + "\n" for name, parts in made.items()}


def render(command: str, path: Path) -> None:
    if playground([*shlex.split(command), "--no-embed", "-o", str(path)]):
        raise SystemExit(f"`playground {command}` failed.")


def draw_gallery(folder: Path) -> None:
    from PIL import Image

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name in DEMOS:
        render(f"render {name} --panel all --size 820x620", drawn := folder / f"{name}.png")
        with Image.open(drawn) as image:
            image.convert("RGB").save(drawn.with_suffix(".webp"), quality=88)
        drawn.unlink()


def figure_commands(folder: Path) -> dict[str, str]:
    """The `render` commands of figures.md without their `-o`, by the stem of its file.

    A block that opens with "```csv NAME" is written to `folder`, for them to read.
    """
    page = (DOCS / "figures.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```csv (\S+)\n(.*?)```", page, re.DOTALL):
        (folder / name).write_text(text, encoding="utf-8")
    found = re.findall(r"^playground (render .*) -o ([\w-]+)\.\w+$", page, re.MULTILINE)
    return {stem: command for command, stem in found}


def draw_figures(folder: Path) -> None:
    from PIL import Image

    folder.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch, chdir(scratch):
        for stem, command in figure_commands(Path(scratch)).items():
            render(f"{command} --scale 1.5", drawn := folder / f"{stem}.png")
            with Image.open(drawn) as image:
                few = image.convert("RGB").quantize(
                    256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
                )
            few.save(drawn, optimize=True)


def main() -> None:
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8", newline="\n")
    draw_gallery(DOCS / "gallery")
    draw_figures(DOCS / "figures")
    render(ANIMATION, DOCS / "training.gif")


if __name__ == "__main__":
    main()

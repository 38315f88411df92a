"""The license of everything in a bundle, copied from where each part was installed."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution
from pathlib import Path

from launch import ROOT, requirements
from packaging.requirements import Requirement

LEGAL = re.compile(r"licen[sc]e|copying|notice|ofl", re.IGNORECASE)
INTRODUCTION = """\
ML Playground is under the MIT license, in ml-playground/. The other folders here hold the
licenses of what it is bundled with.

Qt and Qt for Python are used, unmodified, under the GNU LGPL version 3, whose text is in qt/.
Their libraries are separate files in the bundle's PySide6 and shiboken6 folders, which you may
replace. Their sources, with the notices of what Qt itself includes, are at https://download.qt.io.

The icons are Material Design Icons by Pictogrammers, under the Apache License 2.0, whose text is in
common-licenses/. The fonts of the formulas, STIX Two Math and DejaVu Sans, have theirs in fonts/.
"""


def needed(wanted: Iterable[str]) -> dict[str, Distribution]:
    """These requirements, with all that they require here."""
    found: dict[str, Distribution] = {}
    waiting = [Requirement(text) for text in wanted]
    while waiting:
        each = waiting.pop()
        if each.marker is None or each.marker.evaluate({"extra": ""}):
            installed = distribution(each.name)
            if found.setdefault(installed.name, installed) is installed:
                waiting += map(Requirement, installed.requires or ())
    return found


def debian_packages(binaries: list[str]) -> set[str]:
    """Those whose shared libraries were copied in."""
    if not shutil.which("dpkg-query"):
        return set()
    names = [f"*/{Path(each).resolve().name}" for each in binaries if re.match("(/usr)?/lib", each)]
    owners = subprocess.run(["dpkg-query", "-S", *names], capture_output=True, text=True).stdout
    return {line.partition(":")[0] for line in owners.splitlines()}


def write_font_licenses(folder: Path) -> None:
    """The formulas' fonts come with no license files, but each names its terms inside."""
    import ziafont

    folder.mkdir()
    shutil.copy(ROOT / "assets/fonts/LICENSE.txt", folder / "Inter.txt")
    for file in (*(distribution("ziafont").files or ()), *(distribution("ziamath").files or ())):
        if file.suffix == ".ttf":
            names = ziafont.Font(str(file.locate())).info.names
            text = f"{names.copyright}\n\n{names.license}\n"
            (folder / f"{file.stem}.txt").write_text(text, encoding="utf-8")


def write_licenses(folder: Path, gnu_texts: Path, binaries: list[str]) -> None:
    python = [
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),
    ]
    texts = {
        "ml-playground": [ROOT / "LICENSE"],
        "data-sets": [ROOT / "assets/datasets/README.md"],
        "python": [path for path in python if path.is_file()],
        "qt": [gnu_texts / "LGPL-3", gnu_texts / "GPL-3"],
        # Debian's copyright files point to these instead of repeating them.
        "common-licenses": [path for path in gnu_texts.iterdir() if path.is_file()],
    }
    lines = [INTRODUCTION]
    parts = needed(requirements()) | {"pyinstaller": distribution("pyinstaller")}  # its loader
    for name, part in sorted(parts.items(), key=lambda item: item[0].lower()):
        legal = [f for f in part.files or () if LEGAL.search(f.name) and ".py" not in f.suffix]
        texts[name] = [Path(str(file.locate())) for file in legal]
        about = part.metadata.json
        stated = str(about.get("license_expression") or about.get("license") or "")
        lines.append(f"{name} {part.version}" + (f": {stated}" if 0 < len(stated) < 90 else ""))
    for package in debian_packages(binaries):
        texts[f"system/{package}"] = [Path("/usr/share/doc", package, "copyright")]
    shutil.rmtree(folder, ignore_errors=True)
    for name, paths in texts.items():
        for path in filter(Path.is_file, paths):
            (folder / name).mkdir(parents=True, exist_ok=True)
            target = folder / name / path.name
            if target.exists():  # a library may have one for each thing that it includes
                target = target.with_name("-".join(path.parts[-3:]))
            shutil.copy(path, target)
    write_font_licenses(folder / "fonts")
    (folder / "README.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")

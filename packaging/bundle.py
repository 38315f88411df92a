"""Build the desktop bundle for this system, into dist/: `python3 packaging/launch.py bundle`."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from licenses import write_licenses

from playground import __version__
from playground.data.assets import ASSETS

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
FOLDER = DIST / "ml-playground"
SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")


def draw_icon(path: Path) -> None:
    """PyInstaller turns this into the platform's own format."""
    from PySide6.QtGui import QIcon

    from playground.ui.app import application

    application(offscreen=True)
    QIcon(str(ASSETS / "icons" / "playground.svg")).pixmap(512, 512).save(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--gnu-texts",
        type=Path,
        default=Path("/usr/share/common-licenses"),
        metavar="FOLDER",
        help="where the files LGPL-3 and GPL-3 are, which Qt's wheels lack",
    )
    texts = parser.parse_args().gnu_texts
    if not all((texts / name).is_file() for name in ("LGPL-3", "GPL-3")):
        sys.exit(f"{texts} lacks LGPL-3 or GPL-3. Name a folder that has both with --gnu-texts.")
    BUILD.mkdir(exist_ok=True)
    draw_icon(BUILD / "icon.png")
    freeze = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"]
    freeze += ["--workpath", str(BUILD), "--distpath", str(DIST), str(HERE / "playground.spec")]
    subprocess.run(freeze, check=True)
    if SYSTEM == "macos":  # the application holds all of it
        shutil.rmtree(FOLDER)
        FOLDER.mkdir()
        (DIST / "ML Playground.app").rename(FOLDER / "ML Playground.app")
    else:
        shutil.copytree(HERE / SYSTEM, FOLDER, dirs_exist_ok=True)
        shutil.copy(ASSETS / "icons" / "playground.svg", FOLDER / "ml-playground.svg")
    binaries = (BUILD / "binaries.txt").read_text(encoding="utf-8").splitlines()
    write_licenses(FOLDER / "licenses", texts, binaries)
    name = DIST / f"ml-playground-{__version__}-{SYSTEM}-{platform.machine().lower()}"
    kind = "zip" if os.name == "nt" else "gztar"  # a zip file would lose links and permissions
    print(shutil.make_archive(str(name), kind, DIST, FOLDER.name))


if __name__ == "__main__":
    main()

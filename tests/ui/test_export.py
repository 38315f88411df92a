"""Each format, drawn by another program, against our own PNG."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from playground.cli.main import main
from playground.document import files
from playground.document.state import View
from playground.engine.errors import InputError
from playground.figure.colors import THEMES
from playground.runner.frames import timeline_frames
from tests.support import document, points


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), dtype=float)


@pytest.mark.parametrize("demo", ["svm", "least-squares", "coin"])
@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_vectors_look_like_the_png(demo, suffix, tmp_path, qapp):
    ours, vector, theirs = tmp_path / "ours.png", tmp_path / f"figure.{suffix}", tmp_path / "theirs"
    command = {
        "svg": ["rsvg-convert", "-w", "1600", "-h", "1280", "-o", f"{theirs}.png", vector],
        "pdf": ["pdftoppm", "-r", "192", "-png", "-singlefile", vector, theirs],
    }[suffix]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    for path in (ours, vector):
        assert (
            main(["render", demo, "--panel=all", "--size=800x640", "--scale=2", "-o", str(path)])
            == 0
        )
    subprocess.run(command, check=True)
    difference = np.abs(pixels(ours) - pixels(f"{theirs}.png")).max(axis=2)
    assert difference.mean() < 2 and np.mean(difference > 128) < 0.001
    images = vector.read_bytes().count(b"<image" if suffix == "svg" else b"/Subtype /Image")
    assert images <= (0 if demo == "coin" else 2)  # shading only: no point, line or text


def test_a_larger_scale_is_the_same_picture(tmp_path, qapp):
    for scale in (1, 4):
        main(
            [
                "render",
                "svm",
                "--size=450x300",
                f"--scale={scale}",
                "-o",
                str(tmp_path / f"{scale}.png"),
            ]
        )
    shrunk = pixels(tmp_path / "4.png").reshape(300, 4, 450, 4, 3).mean(axis=(1, 3))
    assert np.abs(shrunk - pixels(tmp_path / "1.png")).mean() < 2


def test_points_far_from_the_origin_stay_apart_in_svg(tmp_path, qapp):
    x = 10_000_000 + 10.0 * np.arange(50)
    files.save(
        tmp_path / "far.playground", document("least-squares", points(x, np.sin(x) * 99)), View()
    )
    main(["render", str(tmp_path / "far.playground"), "-o", str(tmp_path / "far.svg")])
    groups = ElementTree.parse(tmp_path / "far.svg").iterfind(".//{*}g[@fill='#0072b2']")
    paths = max(([p.get("d") for p in group.iterfind("{*}path")] for group in groups), key=len)
    gaps = np.diff([float(re.match(r"M([\d.]+)", path)[1]) for path in paths])
    assert len(gaps) == 49 and gaps.min() > 10 and np.ptp(gaps) < 0.01


def test_labels_stay_text_in_svg(tmp_path, qapp):
    data = points([[0, 0], [1, 1], [0, 1]], ["<script>&", "]]>\x01", "c"])
    files.save(tmp_path / "a.playground", document("svm", data), View(step=1))
    main(["render", str(tmp_path / "a.playground"), "--panel=all", "-o", str(tmp_path / "a.svg")])
    svg = ElementTree.parse(tmp_path / "a.svg")
    assert not svg.findall(".//{*}script") and "<script>&" in svg.find("{*}desc").text


def test_a_transparent_background_and_a_print_theme_that_reads_in_gray(tmp_path, qapp):
    main(["render", "svm", "--transparent", "--theme=print", "-o", str(tmp_path / "t.png")])
    with Image.open(tmp_path / "t.png") as image:
        assert image.getpixel((2, 2))[3] == 0
    grays = THEMES["print"].rgb(np.arange(5)) @ [0.299, 0.587, 0.114]
    assert np.abs(np.diff(grays)).min() > 60


def test_an_animation_of_a_fit_without_steps_is_refused():
    with pytest.raises(InputError, match="no fit to animate"):
        timeline_frames(0, None)

"""The lesson file, and handouts."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from playground.cli.main import main
from playground.course import lessons
from playground.course.fields import filled
from playground.course.lessons import Lesson, Slide
from playground.course.shipped import shipped_lesson
from playground.document.state import View
from playground.engine import InputError
from playground.runner.background import draw
from playground.runner.drawing import ViewSpec
from tests.support import document

SAMPLES = Path(__file__).parent / "samples"


def words_of(slide):
    return filled(slide.text, draw(slide.document, ViewSpec({}, reports=True)).reports)


def text_of(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True).stdout


@pytest.mark.parametrize("version", range(1, lessons.LESSON.version + 1))
def test_a_lesson_of_every_released_version_opens_whole(version):
    lesson = lessons.loads((SAMPLES / f"version-{version}.lesson").read_bytes())
    first, second = lesson.slides
    assert (lesson.title, first.title, first.question, first.answer) == (
        "Säule",
        "Line",
        "Why?",
        "So.",
    )
    assert words_of(first) == "y = 2.0x + 1.0 from 3 rows"
    assert (first.controls, first.view.beside) == (("degree",), "residuals")
    assert first.document.guess.strokes[0].tolist() == [[0, 0], [2, 5]]
    assert (second.view.step, second.document.spec.settings["tosses"]) == (1, "HHT")


def test_only_known_fields_are_filled_and_nothing_is_evaluated():
    text = "{model.heads} {model.nothing} {model.__class__} {__import__} {0} {x:%} {2.steps} {{"
    slide = Slide(document("coin"), View(), text=text)
    reports = draw(slide.document, ViewSpec({}, reports=True)).reports
    words = re.sub(
        r"\[(\S+): There is no field .*?\]", r"\1?", filled(slide.text, reports, 0, False)
    )
    assert words == "6 {model.nothing}? {model.__class__}? {__import__} {0} {x:%} undefined {{"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"version": 99}, "newer"),
        ({"format": "ml-playground"}, "not an ML Playground lesson"),
        ({"lesson": {"title": "x", "slides": []}}, "from 1 to 200 slides"),
    ],
)
def test_a_wrong_file_is_refused_with_the_reason(change, complaint):
    content = json.loads((SAMPLES / "version-1.lesson").read_bytes())
    with pytest.raises(InputError, match=complaint):
        lessons.loads(json.dumps(content | change))


def test_a_seed_gives_other_points_and_the_same_ones_for_a_failure_and_its_fix():
    lesson = shipped_lesson("trees")
    usual, seven = lesson.slides, [lessons.with_seed(each, 7) for each in lesson.slides]
    xy = [slide.document.dataset.positions() for slide in (usual[4], seven[4], seven[5])]
    assert not np.allclose(xy[0], xy[1]) and np.array_equal(xy[1], xy[2])
    assert not np.array_equal(
        usual[7].document.dataset.held_out, seven[7].document.dataset.held_out
    )


def test_handouts_come_with_or_without_answers_on_either_paper(qapp, tmp_path, capsys):
    asked, answered = tmp_path / "q.pdf", tmp_path / "a.pdf"
    assert main(["handout", "4", "-o", str(asked)]) == 0
    assert (
        main(
            [
                "handout",
                "trees",
                "-o",
                str(answered),
                "--answers",
                "--paper",
                "letter",
                "--seed",
                "7",
            ]
        )
        == 0
    )
    assert "Which feature comes" in text_of(asked) and "gains 0.25 bits" not in text_of(asked)
    assert "gains 0.25 bits" in text_of(answered) and "Seed 7" in text_of(answered)
    for path, size in ((asked, (595, 842)), (answered, (612, 792))):
        subprocess.run(["pdftoppm", "-gray", "-r", "72", "-singlefile", path, tmp_path / "page"])
        page = Image.open(tmp_path / "page.pgm")
        ink = np.asarray(page) < 128
        assert (
            page.size == size
            and ink.mean() > 0.01
            and not ink[:, :30].any()
            and not ink[:, -30:].any()
        )
    assert main(["handout", "tres", "-o", str(asked)]) == 2
    assert "Did you mean “trees”" in capsys.readouterr().err


def test_the_longest_words_flow_over_pages_and_none_are_lost(qapp, tmp_path):
    lines = "".join(f"w{n}\n\n" for n in range(300))
    lesson = Lesson("Long", (Slide(document("coin"), View(), "Title", lines, "Last?", "Yes."),))
    (path := tmp_path / "long.lesson").write_text(lessons.dumps(lesson))
    assert main(["handout", str(path), "-o", str(tmp_path / "out.pdf"), "--answers"]) == 0
    assert {*lines.split(), "Yes."} <= set(text_of(tmp_path / "out.pdf").split())

"""Claims, the seeds that keep them true, and copies and figures without the answers."""

import json
import re
from dataclasses import replace

import pytest

from playground.cli.main import main
from playground.course import lessons
from playground.course.claims import DirectReporter, false_claims, redrawn
from playground.course.fields import field_values
from playground.course.lessons import Lesson, Slide
from playground.course.questions import as_question
from playground.course.shipped import shipped_lesson
from playground.document.state import View, same
from playground.engine import InputError
from playground.figure.panels import Figure, Table
from tests.course.test_lessons import SAMPLES, text_of
from tests.course.test_rich_text import rich
from tests.support import document


def part(name, start, end):
    lesson = shipped_lesson(name)
    return replace(lesson, slides=lesson.slides[start:end])


def saved(lesson, folder):
    (path := folder / "mine.lesson").write_text(lessons.dumps(lesson), encoding="utf-8")
    return str(path)


def test_every_point_is_right_on_every_seed_where_the_slide_says_so():
    lesson, reporter = part("kernels", 0, 1), DirectReporter()

    def accuracy(slide):
        return reporter(slide.document, None)["metrics"]["train"]["accuracy"]

    assert "every point is right" in lesson.slides[0].text
    assert accuracy(lessons.with_seed(lesson.slides[0], 2)) < 1
    drawn = [redrawn(lesson, seed, reporter) for seed in range(1, 7)]
    assert all(accuracy(each.slides[0]) == 1 and not notes for each, notes in drawn)
    assert len({each.slides[0].document.seed for each, _ in drawn}) == 6
    assert same(redrawn(lesson, 2, reporter), drawn[1])


def test_the_printed_key_agrees_with_its_figure(qapp, tmp_path):
    source, key = saved(part("kernels", 0, 1), tmp_path), tmp_path / "key.pdf"
    assert main(["handout", source, "--answers", "--seed", "2", "-o", str(key)]) == 0
    assert "every point is right" in text_of(key)
    assert re.search(r"train\s+100", text_of(key))


def test_a_failure_and_its_fix_are_redrawn_together():
    for seed in (1, 2, 3):
        lesson, notes = redrawn(part("trees", 4, 6), seed, DirectReporter())
        assert same(*(slide.document.dataset for slide in lesson.slides)) and not notes
        assert not [*false_claims(lesson, 1, DirectReporter())]


def test_a_slide_that_no_draw_suits_is_named_and_keeps_its_points(qapp, tmp_path, capsys):
    line = document("least-squares", "line:n=12")
    slope = DirectReporter()(line, None)["model"]["coefficients"][0]
    exact = Slide(line, View(), "Exact", claims=(f"model.coefficients[0] == {slope}",))
    lesson = Lesson("Two", (Slide(document("knn"), View()), exact))
    out = tmp_path / "out.lesson"
    assert main(["handout", saved(lesson, tmp_path), "--seed", "5", "-o", str(out)]) == 0
    assert "Slide 2, “Exact”, keeps its own points" in capsys.readouterr().err
    free, kept = lessons.loads(out.read_bytes()).slides
    assert free.document.seed == 5 and same(kept.document.dataset.columns, line.dataset.columns)


@pytest.mark.parametrize(
    ("claim", "complaint"),
    [
        ("previous.steps > 0", "no slide comes before"),
        ("refit({'kk': 1}).steps > 0", "Did you mean “k”"),
        ("refit({'data.nn': 1}).steps > 0", "Did you mean “data.n”"),
        ("refit(3).steps > 0", "settings by name"),
        ("all(refit({'k': k + 1}).steps > 0 for k in range(9))", "at most 8 times"),
        ("at(-1).steps > 0", "from 0"),
    ],
)
def test_a_faulty_claim_is_refused_with_its_slide(claim, complaint):
    lesson = Lesson("One", (Slide(document("knn"), View(), "Vote", claims=(claim,)),))
    with pytest.raises(InputError, match=f"Slide 1, “Vote”.*{complaint}"):
        [*false_claims(lesson, 0, DirectReporter())]


def test_a_students_copy_holds_no_answers_and_no_claims(qapp, tmp_path):
    lesson, copy = part("trees", 0, 2), tmp_path / "students.lesson"
    assert main(["handout", saved(lesson, tmp_path), "-o", str(copy)]) == 0
    first = lessons.loads(copy.read_bytes()).slides[0]
    assert first.question == lesson.slides[0].question and not first.answer and not first.claims
    assert "greedy" not in copy.read_text(encoding="utf-8")
    assert main(["handout", saved(lesson, tmp_path), "-o", str(copy), "--answers"]) == 0
    assert copy.read_text(encoding="utf-8") == lessons.dumps(lesson)


def test_a_question_is_printed_without_the_numbers_of_its_answer(qapp, tmp_path):
    lesson, sheet = part("kernels", 7, 8), tmp_path / "sheet.pdf"
    accuracy = DirectReporter()(lesson.slides[0].document, None)["metrics"]["test"]["accuracy"]
    for options in ([], ["--answers"]):
        assert main(["handout", saved(lesson, tmp_path), "-o", str(sheet), *options]) == 0
        assert (f"{accuracy:.1%}" in text_of(sheet)) == bool(options)


def test_only_the_answers_own_numbers_are_masked_in_a_figure():
    words = {"text": "{model.a}", "question": "?", "answer": "{model.a} {model.b} {model.n}"}
    table = Table((("0.50", "0.25", "3"),), stats=(("b", "0.247"),), notes=("3 of 13, 24.7%",))
    report = {"model": {"a": 0.5, "b": 0.2467, "n": 3}}
    figure = Figure({"canvas": table}, "It is 0.247.", reports=(report,))
    asked = as_question(figure, Slide(document("coin"), View(), **words))
    shown = asked.panels["canvas"]
    assert (shown.cells, shown.notes) == ((("0.50", "?", "3"),), ("? of 13, ?",))
    assert not shown.stats and not asked.caption


def test_the_text_of_a_version_1_lesson_looks_as_it_did(qapp):
    content = json.loads((SAMPLES / "version-1.lesson").read_bytes())
    text = "# 2*3*4, _a_ and $b$\n- {model.r_2:%} <b> &amp;\n\n    1. `c` [d](e) \\"
    content["lesson"]["slides"][0] |= {"text": text, "answer": "*" * 2000}
    slide = lessons.loads(json.dumps(content)).slides[0]
    shown = rich(slide.text, field_values(slide.text, [])).plain()
    assert shown == text.replace("{model.r_2:%}", "…")
    assert rich(slide.answer).plain() == "*" * 2000

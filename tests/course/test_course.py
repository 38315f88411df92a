"""The shipped lessons. Each slide's `claims` restate its words as conditions, checked here."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from PySide6.QtGui import QColor

from playground.course import lessons
from playground.course.claims import DirectReporter, false_claims
from playground.course.fields import check_fields, field_values
from playground.course.shipped import course, shipped_lesson, sources
from playground.course.slide_controls import controls_of
from playground.demos.catalog import FAMILIES
from playground.document.state import same
from playground.runner.background import whole
from playground.runner.drawing import Drawing, ViewSpec
from playground.runner.layout import Layout
from playground.runner.report import report
from playground.ui.plots.ink import font
from playground.ui.rich_text import RichText
from tests.support import drawing

FACTS = Path(__file__).with_name("test_course_facts.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", sources())
def test_every_slide_draws_with_its_numbers_and_its_claims_hold(name, qapp):
    lesson, wrong, reporter = shipped_lesson(name), [], DirectReporter()
    for index, slide in enumerate(lesson.slides):
        document, run = replace(slide.document, guess=None), reporter.run(slide.document)
        large = Layout.of(document, slide.view).large
        view_spec = ViewSpec(dict.fromkeys(large, (350, 300)), slide.view.step, reports=True)
        figure = whole(Drawing(run, document, view_spec, strict=True))
        panels = figure.panels
        text = "\n\n".join((slide.text, slide.question, slide.answer))
        check_fields(text, figure.reports)
        rich = RichText(text, font(14), QColor(), field_values(text, figure.reports))
        words = re.sub(r"\$.*?\$", "", rich.plain())
        problems = [*false_claims(lesson, index, reporter), *rich.faults]
        problems += re.findall(r"\{.*?\}|undefined|…|[*$\\]", words)
        problems += [path for path in slide.controls if path not in controls_of(document)]
        problems += [
            key for key in (slide.view.beside, slide.view.large) if key and key not in large
        ]
        problems += [panels[key].message for key in large if panels[key].message]
        assert slide.claims or f'"{slide.title}"' in FACTS
        assert bool(slide.question) == bool(slide.answer)
        wrong += [f"{slide.title}: {problems} in “{words}”"] if problems else []
    assert not wrong, "\n".join(wrong)


def test_twelve_lessons_use_every_demo_and_each_mends_a_failure():
    used = set()
    for name, source in course().items():
        roles = [slide.get("role") for slide in source["slide"]]
        assert 6 <= len(roles) <= 10 and ("fails", "fix") in pairwise(roles)
        used |= {
            spec.demo for slide in shipped_lesson(name).slides for spec in slide.document.specs
        }
    assert len(course()) == 12
    assert used == {demo.id for demos in FAMILIES.values() for demo in demos}


def test_the_course_uses_the_textbooks_terms():
    slides = [slide for source in course().values() for slide in source["slide"]]
    words = " ".join(slide.get(name, "") for slide in slides for name in lessons.WORDS).lower()
    terms = (
        "entropy", "gini", "information gain", "gradient descent", "slack", "sigmoid", "softmax",
        "false positive", "hyperplane", "hyperparameter", "recursive binary splitting", "conjugate",
        "maximum a posteriori", "specificity", "f1 score", "dual problem", "relu",
        "dimensionality reduction", "inductive bias", "r²", "leave-one-out", "mini-batch",
        "laplace smoothing", "variable importance", "dropout", "stride", "elbow method",
        "scree plot", "pseudo-residual", "prevalence", "mercer", "latent variable",
    )  # fmt: skip
    assert [term for term in terms if term not in words] == []
    assert not re.findall("street|trespass|price", words)


def test_a_shipped_lesson_saved_as_a_file_gives_the_same_results():
    lesson = shipped_lesson("2")
    reopened = lessons.loads(lessons.dumps(lesson))
    for old, new in zip(lesson.slides, reopened.slides, strict=True):
        assert same(replace(new, document=old.document), old)
        assert report(drawing(new.document)) == report(drawing(old.document))

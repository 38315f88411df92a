"""The exercises that ship, marking, lessons that hold exercises, and homework."""

import base64
import csv
import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from html import unescape
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from playground.cli.main import main
from playground.course import lessons
from playground.course.claims import DirectReporter, false_claims
from playground.course.exercises import statement
from playground.course.exercises.exercise import Exercise, Question
from playground.course.exercises.goals import attempted
from playground.course.exercises.homework import draw_sheets
from playground.course.exercises.marking import line_ends, mark, mark_goal, read_numbers
from playground.course.exercises.quantities import offered_questions
from playground.course.exercises.shipped import shipped_exercise, shipped_exercises
from playground.course.exercises.variants import check_settable, variant
from playground.course.exercises.wording import usual_text, with_fixed_settings
from playground.data import editing
from playground.demos.catalog import DEMOS, FAMILIES, family_of
from playground.document import changes
from playground.document.query import with_typed_query
from playground.document.state import View, same
from playground.engine.errors import InputError
from tests.support import document, points

SEEDS = range(3)


@cache
def drawn(name, seed=0):
    return variant(shipped_exercise(name), seed, DirectReporter())


def own_exercise(**changed):
    doc = document("least-squares", points([1, 2, 3, 4], [1.0, 2, 2, 5]))
    question = Question("The slope?", "working['w']")
    return Exercise(
        **{"title": "Line", "text": "Fit.", "questions": (question,), "document": doc} | changed
    )


def lesson_of(exercise):
    return lessons.Lesson("L", (lessons.Slide(exercise.document, View(), exercise=exercise),))


def test_every_family_and_kind_is_covered():
    exercises = shipped_exercises().values()
    assert len(exercises) >= 30
    assert {family_of(DEMOS[each.demo]) for each in exercises} == set(FAMILIES)
    kinds = Counter(each.kind for each in exercises)
    assert min(kinds[kind] for kind in ("compute", "point", "achieve")) >= 5


@pytest.mark.parametrize("name", shipped_exercises())
def test_the_key_is_marked_right_and_a_near_miss_wrong(name):
    for each in (drawn(name, seed) for seed in SEEDS):
        plain = statement.as_plain(each, answers=False)
        assert all(asked["hint"] and "answer" not in asked for asked in plain["questions"])
        for index, question in enumerate(each.exercise.questions):
            answer, off = each.answers[index], 1.1 * question.tolerance + 1e-6
            if question.form == "goal":
                assert not mark_goal(each, each.document, DirectReporter()).right
                assert mark_goal(each, attempted(each.document, answer), DirectReporter()).right
                continue
            right, wrong = statement.answer_text(question, answer), "other"
            if question.form == "number":
                wrong = str(np.add(answer, off).tolist())
            elif question.form == "points":
                wrong = ", ".join(answer[1:])
            elif question.form == "line":
                ends = line_ends(answer, each.document.dataset)
                shift = off * np.divide(answer[:2], np.hypot(*answer[:2]))
                right, wrong = str(ends.tolist()), str((ends + shift).tolist())
            assert mark(each, index, right).right
            assert not mark(each, index, wrong).right


# Each solves an exercise from what the student is given: the table's columns and the values.


def places(t):
    return np.column_stack([t["x1"], t["x2"]])


def perceptron(t):
    w, seen = np.zeros(3), []
    rows = np.column_stack([places(t), np.ones(5)]) * np.where(t["class"] == "B", 1, -1)[:, None]
    for row in np.tile(rows, (3, 1)):
        if row @ w <= 0:
            seen.append(w := w + row)
    return [*seen[0][:2], *seen[2]]


def svm_margin(t):
    pairs = [(a, b) for a in places(t)[t["class"] == "A"] for b in places(t)[t["class"] == "B"]]
    a, b = min(pairs, key=lambda pair: np.linalg.norm(pair[0] - pair[1]))
    w = 2 * (b - a) / ((b - a) @ (b - a))
    return [np.linalg.norm(b - a) / 2, *w, -w @ (a + b) / 2]


def least_squares(t):
    w, b = np.polyfit(t["x"], t["y"], 1)
    return [w, b, np.sum((t["y"] - w * t["x"] - b) ** 2)]


def ridge(t):
    w = np.cov(t["x"], t["y"], ddof=0)[0, 1] / (t["x"].var() + t["penalty"])
    return [w, t["y"].mean() - w * t["x"].mean()]


def naive_bayes(t):
    def product(rows):
        return rows.mean() * np.prod(
            [np.mean(t[f][rows] == t["given"][f]) for f in ("sky", "wind")]
        )

    yes, no = product(t["play"] == "yes"), product(t["play"] == "no")
    return [yes, yes / (yes + no)]


def coin(t):
    h, a, b = t["tosses"].count("H"), t["a"], t["b"]
    return [h / 8, (h + a - 1) / (6 + a + b), (h + a) / (8 + a + b)]


def knn(t):
    distances = np.linalg.norm(places(t) - (t["a"], t["b"]), axis=1)
    near = distances.argsort()[:3]
    return [*distances[near], Counter(t["class"][near].tolist()).most_common(1)[0][0]]


def gains(t):
    def entropy(y):
        return -sum(n / len(y) * np.log2(n / len(y)) for n in Counter(y).values())

    def gain(x):
        return entropy(t["play"]) - sum(
            np.mean(x == v) * entropy(t["play"][x == v]) for v in set(x)
        )

    sky, wind = gain(t["sky"]), gain(t["wind"])
    return [entropy(t["play"]), sky, wind, "sky" if sky > wind else "wind"]


def adaboost(t):
    wrong = [np.sum((t["x"] <= cut) != (t["class"] == c)) for cut in t["x"] for c in "AB"]
    e = min(wrong) / 7
    return [e, np.log((1 - e) / e) / 2, 1 / (14 * e), 1 / (14 * (1 - e))]


def backprop(t):
    h = np.maximum(0, np.array([t["first"], t["second"]]) @ [*t["x"], 1])
    out = np.dot(t["output"], [*h, 1])
    return [*h, out, 2 * (out - t["y"]) * h[0], 2 * (out - t["y"]) * t["output"][0] * t["x"][0]]


def kmeans(t):
    X = places(t)
    first = np.linalg.norm(X - X[0], axis=1) < np.linalg.norm(X - X[1], axis=1)
    return [*X[first].mean(axis=0), *X[~first].mean(axis=0)]


def linkage(t):
    from scipy.cluster.hierarchy import linkage

    return list(linkage(places(t), "complete", "cityblock")[:, 2])


def dbscan(t):
    near = np.linalg.norm(places(t)[:, None] - places(t), axis=2) <= 2.5
    core = near.sum(axis=1) >= 3
    return [*t["point"][core], np.sum(~near[:, core].any(axis=1))]


def histogram(t):
    return [np.sum((t["x"] - 0.5) // t["width"] == (t["q"] - 0.5) // t["width"]) / 8 / t["width"]]


def kde(t):
    return [np.mean(np.exp(-(((t["x"] - t["q"]) / t["h"]) ** 2) / 2)) / t["h"] / np.sqrt(2 * np.pi)]


def pca(t):
    S = np.cov(places(t).T, ddof=0)
    small, large = np.linalg.eigvalsh(S)
    return [S[0, 0], S[0, 1], S[1, 1], large, small, large / (small + large)]


def rule(t):
    bread, milk = (np.array([item in row for row in t["items"]]) for item in ("bread", "milk"))
    return [np.mean(bread & milk), milk[bread].mean(), milk[bread].mean() / milk.mean()]


def roc(t):
    plus = t["class"] == "+"
    pairs = [plus[j] for i, j in combinations(range(8), 2) if plus[i] != plus[j]]
    return [plus[4:].sum() / plus.sum(), (~plus[4:]).sum() / (~plus).sum(), np.mean(pairs)]


def leave_one_out(t):
    nearest = np.linalg.norm(places(t)[:, None] - places(t), axis=2).argsort(axis=1)[:, 1]
    wrong = t["class"][nearest] != t["class"]
    return [*t["point"][wrong], 1 - wrong.mean()]


def outlier_factor(t):
    distances = np.abs(t["x"][:, None] - t["x"])
    nearest = distances.argsort()[:, 1:3]
    to_nearest = np.sort(distances)[:, 1:3]
    lrd = 1 / np.maximum(to_nearest, to_nearest[nearest, 1]).mean(axis=1)
    return [*to_nearest[:, 1], lrd[nearest[3]].mean() / lrd[3]]


def kernel_centering(t):
    K, H = (1 + np.outer(t["x"], t["x"])) ** 2, np.eye(3) - 1 / 3
    return [*K[0], *(H @ K @ H)[0]]


def hyperplane(t):
    return [abs(3 * t["p"] + 4 * t["q"] + t["b"]) / 5, min(abs(places(t) @ [3, 4] + t["b"])) / 5]


def momentum(t):
    place, v, curvatures = np.array([t["p"], t["q"]]), 0, np.array([2, 2 * t["c"]])
    for _ in range(2):
        v = 0.5 * v + curvatures * place
        place = place - 0.1 * v
    return [*place, 2 / curvatures.max()]


def forward_selection(t):
    rss = min(least_squares(t | {"x": t[name]})[-1] for name in ("x1", "x2"))
    return [rss, 4 * np.log(rss / 4) + 4]


def local_constant(t):
    return [np.average(t["y"], weights=np.maximum(0, 1 - ((t["x"] - t["q"]) / 3) ** 2))]


def boosted_classes(t):
    y = t["class"] == "B"
    p = y.mean()
    start, r = np.log(p / (1 - p)), y - p
    stumps = [
        np.where(t["x"] < cut, r[t["x"] < cut].mean(), r[t["x"] >= cut].mean())
        for cut in t["x"][1:]
    ]
    best = min(stumps, key=lambda stump: np.sum((r - stump) ** 2))
    return [start, *r, *(start + 0.5 * best / (p * (1 - p)))]


SOLVERS = {
    "hyperplane-distance": hyperplane, "momentum-steps": momentum, "local-constant": local_constant,
    "forward-selection-step": forward_selection, "boosting-log-loss": boosted_classes,
    "local-outlier-factor": outlier_factor, "kernel-centering": kernel_centering,
    "perceptron-updates": perceptron, "svm-margin": svm_margin, "ridge-slope": ridge,
    "least-squares-line": least_squares, "naive-bayes-posterior": naive_bayes, "knn-vote": knn,
    "coin-estimates": coin, "information-gain": gains, "adaboost-round": adaboost,
    "backprop-relu": backprop, "kmeans-step": kmeans, "complete-linkage": linkage,
    "dbscan-core": dbscan, "histogram-density": histogram, "kde-gaussian": kde,
    "pca-eigenvalues": pca, "rule-measures": rule, "roc-auc": roc, "leave-one-out": leave_one_out,
}  # fmt: skip


@pytest.mark.parametrize("name", SOLVERS)
def test_the_answers_agree_with_an_independent_solution(name):
    for seed in SEEDS:
        plain = statement.as_plain(drawn(name, seed), answers=True)
        data = plain["data"] or {"columns": [], "rows": []}
        columns = {
            c: np.array([row[i] for row in data["rows"]]) for i, c in enumerate(data["columns"])
        }
        expected = SOLVERS[name](plain["values"] | columns | {"given": plain["values"]})
        answers = [each for q in plain["questions"] for each in np.ravel(q["answer"]).tolist()]
        assert answers == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("3/4", [0.75]),
        ("0,75", [0.75]),
        ("75 %", [0.75]),
        ("(−1,2)", [-1, 2]),
        ("1,5; 2", [1.5, 2]),
    ],
)
def test_numbers_are_read_as_people_type_them(typed, numbers):
    assert read_numbers(typed, len(numbers)) == numbers


@pytest.mark.parametrize("typed", ["nan", "1/0", "1e999", "two", "1 2"])
def test_what_is_not_one_number_is_refused(typed):
    with pytest.raises(InputError, match="number"):
        read_numbers(typed, 1)


def test_a_goal_cannot_be_reached_by_cheating():
    each = drawn("one-nn-fails")
    given, table = each.document, each.document.dataset
    solved = attempted(given, each.answers[0])
    cheats = {
        "must stay where": replace(given, input=editing.remove_points(table, table.ids)),
        "own classes": replace(given, input=editing.relabel(table, table.ids[:6], 0)),
        "at most 2": attempted(solved, {"add": [[20, 20, "A"]]}),
        "at least 0.5": attempted(given, {"add": [[*table.positions()[6].tolist(), "B"]]}),
        "“k”": attempted(solved, {"k": 2}),
        "test points": changes.hold_out(solved, 0.1),
        "one model": changes.choose_demo(solved, "svm"),
    }
    for reason, made in cheats.items():
        verdict = mark_goal(each, made, DirectReporter())
        assert not verdict.right and reason in verdict.sentence


def test_a_lesson_keeps_its_exercise_and_a_students_copy_holds_no_answer():
    exercise = own_exercise(conditions=("abs(working.w[0] - 1.2) < 0.321",), varies=True)
    (back,) = lessons.loads(lessons.dumps(lesson_of(exercise))).exercises
    assert same(replace(back, document=exercise.document), exercise)
    assert same(back.document.input, exercise.document.input)
    text = lessons.dumps(lessons.without_answers(lesson_of(exercise)))
    assert "1.2" not in text
    assert mark(variant(lessons.loads(text).exercises[0], 0, DirectReporter()), 0, "6/5").right


def test_no_figure_leaves_out_a_feature_of_its_table():
    assert statement.data_figure(drawn("forward-selection-step").document) is None
    assert statement.data_figure(drawn("least-squares-line").document) is not None


def first_text(doc, step=None):
    return usual_text(doc, step, DirectReporter()(doc, step))


def asking(doc, name, **changed):
    offered = offered_questions(DirectReporter()(doc, changed.get("step"), True))
    question = next(question for offer, question, _ in offered if offer.startswith(name))
    return own_exercise(document=doc, questions=(question,), **changed)


SIX = points([[1, 1], [2, 3], [1, 4], [6, 5], [7, 3], [8, 6]], ["Red"] * 3 + ["Blue"] * 3)


def test_the_text_gives_the_conventions_and_the_positive_class():
    text = first_text(document("perceptron", SIX), 3)
    assert "one mistake" in text and "is Red" in text


def test_an_exercise_that_rests_on_a_random_start_is_refused():
    with pytest.raises(InputError, match="random choices"):
        check_settable(asking(document("kmeans", SIX, k=2), "μ₁", step=0), DirectReporter())
    given = document("kmeans", SIX, k=2, init="points", points="1, 2")
    check_settable(asking(given, "μ₁", step=2, varies=True), DirectReporter())


def test_a_middle_step_is_refused_even_where_random_starts_soon_agree():
    with pytest.raises(InputError, match="random choices"):
        check_settable(asking(document("kmeans", SIX, k=2), "WSS", step=2), DirectReporter())


def test_the_perceptron_always_makes_the_third_update_that_is_asked_for():
    for seed in range(20):
        each = drawn("perceptron-updates", seed)
        assert DirectReporter()(each.document, None)["model"]["mistakes"] >= 3


def test_variants_that_all_have_one_key_are_refused():
    with pytest.raises(InputError, match="same answers"):
        check_settable(asking(document("lda", SIX), "P(Red)", varies=True), DirectReporter())


def test_no_variant_rests_on_a_tie_between_distances():
    doc = with_typed_query(document("knn", SIX, k=3), "4, 4")
    exercise = asking(doc, "votes for Red", varies=True)
    for (each,) in draw_sheets([exercise], 25, 1, DirectReporter(), lambda *_: None):
        squares = ((each.document.dataset.positions() - 4) ** 2).sum(axis=1)
        for ties_to_red in (-0.1, 0.1):
            nearest = np.argsort(squares + ties_to_red * (np.arange(6) < 3))[:3]
            assert each.answers[0] == (nearest < 3).sum()


def nearest_distance_exercise(text=None):
    table = points([1, 2, 4, 5, 7, 8, 10], [2.0, 5, 4, 8, 7, 11, 9])
    doc = with_typed_query(document("knn-regression", table, k=2), "4.4")
    offered = offered_questions(DirectReporter()(doc, None, True))
    question = next(q for name, q, _ in offered if name.startswith("d1"))
    assert "point 3" in question.text
    question = replace(question, text=text or question.text)
    return own_exercise(document=doc, questions=(question,), varies=True)


@pytest.mark.parametrize("text", [None, "How far is point 3 from the query?"])
def test_a_variant_s_key_is_that_of_the_point_that_its_question_names(text):
    exercise, named = nearest_distance_exercise(text), set()
    for (each,) in draw_sheets([exercise], 20, 5, DirectReporter(), lambda *_: None):
        sheet = statement.as_plain(each, answers=True)
        (asked,) = sheet["questions"]
        named.add(row := int(re.search(r"point (\d)", asked["text"])[1]))
        assert asked["answer"] == pytest.approx(abs(sheet["data"]["rows"][row - 1][1] - 4.4))
    assert named == {3} if text else len(named) > 1


def test_an_automatic_setting_is_given_as_its_value():
    doc = document("local-regression", points([1, 2, 4, 5, 7, 8, 10, 11], np.arange(8.0)))
    fixed = with_fixed_settings(doc, DirectReporter()(doc, None)["automatic"])
    text = first_text(fixed)
    assert "Span: 0.75" in text.replace("\\", "") and "auto" not in text


def test_a_lecturers_exercise_starts_with_all_that_is_needed_to_solve_it():
    text = first_text(drawn("kmeans-step").document, 2)
    assert "on the data below" in text and "Stop after step 2" in text and "P1, P2" in text
    assert "k: 5" in first_text(document("knn"))
    assert "data" not in first_text(document("coin"))
    report = DirectReporter()(own_exercise().document, None, True)
    asked = {name: question.text for name, question, _ in offered_questions(report)}
    assert "the intercept" in asked["b"]
    assert any("for each point, in this order" in text for text in asked.values())


def test_a_claim_reads_the_working():
    claims = "abs(working.SSE - 1.8) < 1e-9", "at(0).working.SSE > 2"
    lesson = lessons.Lesson("L", (lessons.Slide(own_exercise().document, View(), claims=claims),))
    assert list(false_claims(lesson, 0, DirectReporter())) == [claims[1]]


def test_a_damaged_exercise_is_refused_by_name():
    text = lessons.dumps(lesson_of(own_exercise()))
    with pytest.raises(InputError, match=r"slides\.0\.exercise.*not allowed"):
        lessons.loads(text.replace("working['w']", "working.w.pop()"))
    with pytest.raises(InputError, match=r"“Line”.*slope"):
        variant(own_exercise(questions=(Question("?", "working.slope"),)), 0, DirectReporter())
    with pytest.raises(InputError, match=r"“Line”.*draws"):
        variant(own_exercise(varies=True, conditions=("len(data.y) == 0",)), 1, DirectReporter())


def test_sheets_differ_and_more_of_them_leave_the_first_alone():
    def givens(count):
        exercises = [shipped_exercise("kde-gaussian"), own_exercise(varies=True)]
        sheets = draw_sheets(exercises, count, 5, DirectReporter(), lambda *_: None)
        return [str(statement.as_plain(v, False) | {"seed": 0}) for sheet in sheets for v in sheet]

    many = givens(12)
    assert len(set(many)) == 24 and givens(3) == many[:6]


def test_the_question_bank_matches_the_table_of_keys(qapp, tmp_path, capsys):
    command = ["exercise", "kmeans-step", "svm-support-vectors", "--variants", "2", "--seed", "9"]
    for name in ("keys.csv", "bank.xml", "sheets.pdf"):
        assert main([*command, "-o", str(tmp_path / name)]) == 0
    assert "2 of 2" in capsys.readouterr().err
    keys = list(csv.DictReader((tmp_path / "keys.csv").read_text("utf-8-sig").splitlines()))
    clozes = ElementTree.parse(tmp_path / "bank.xml").findall("question[@type='cloze']")
    texts = [each.findtext("questiontext/text") for each in clozes]
    numbers = re.findall(r"\{1:NUMERICAL:=(.*?):(.*?)\}", "".join(texts))
    assert len(numbers) == 8
    assert numbers == [(key["answer"], key["tolerance"]) for key in keys if key["tolerance"]]
    ticked = [", ".join(re.findall(r"=(P\d)", text)) for text in texts[2:]]
    assert ticked == [key["answer"] for key in keys if not key["tolerance"]]
    assert base64.b64decode(clozes[0].findtext("questiontext/file")).startswith(b"\x89PNG")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "sheets.pdf").read_bytes())) == 2
    assert main(["exercise", "kmeans-step", "--seed", keys[0]["seed"], "--answers", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)["questions"][0]["answer"]
    assert answer[0] == pytest.approx(float(keys[0]["answer"]), abs=1e-4)


def test_a_lecturers_text_stays_text_and_no_input_is_replaced(qapp, tmp_path, capsys):
    source, bank = tmp_path / "mine.lesson", tmp_path / "bank.xml"
    exercise = own_exercise(text="<script>x</script> {1:SA:=x} **bold** $a<b$")
    source.write_text(text := lessons.dumps(lesson_of(exercise)))
    assert main(["exercise", str(source), "-o", str(bank)]) == 0
    html = ElementTree.parse(bank).findtext("question/questiontext/text")
    assert "<script" not in html and "{1:SA" not in html
    assert r"<strong>bold</strong> \(a&lt;b\)" in html
    (tmp_path / "link.pdf").hardlink_to(source)
    refused = {
        "would replace": [str(source), "-o", str(tmp_path / "link.pdf")],
        "fixed": [str(source), "--variants", "2", "-o", str(tmp_path / "a.pdf")],
        "cannot mark": ["svm-boundary", "-o", str(tmp_path / "a.xml")],
    }
    for reason, arguments in refused.items():
        assert main(["exercise", *arguments]) == 2
        assert reason in capsys.readouterr().err
    assert source.read_text() == text and len(list(tmp_path.iterdir())) == 3


def test_moodle_reads_awkward_names_back_as_they_are(qapp, tmp_path):
    """Its importer splits at ~, decodes the entities once, and shows a choice as HTML."""
    names = ("km/h", "<b>", "a~b}", "R&", "c:\\", '"#1"')
    question = Question("Which {#1}?", "'km/h'", "name", choices=names)
    source, bank = tmp_path / "mine.lesson", tmp_path / "bank.xml"
    source.write_text(lessons.dumps(lesson_of(own_exercise(questions=(question,)))))
    assert main(["exercise", str(source), "-o", str(bank)]) == 0
    text = ElementTree.parse(bank).findtext("question/questiontext/text")
    (options,) = re.findall(r"\{1:MULTICHOICE:=(.*?)\}", text)
    shown = [unescape(option) for option in options.split("~%0%")]
    assert tuple(map(unescape, shown)) == names and "<" not in "".join(shown)
    assert "{#" not in text and not re.search("(?<!&)#", options)


def test_a_handout_prints_a_slides_exercise_and_its_answer_only_when_asked(qapp, monkeypatch):
    from playground.runner.background import draw
    from playground.ui.classroom.handout import Edition, handout
    from playground.ui.classroom.pages import Sheets

    written = []
    monkeypatch.setattr(Sheets, "write", lambda _, words: written.append(words.plain()))
    for answers in (False, True):
        lesson, edition = lesson_of(own_exercise()), Edition(answers)
        handout(lesson, edition, lambda view_spec, doc: draw(doc, view_spec), DirectReporter())
        assert any("The slope?" in text for text in written)
        assert ("Answer: 1.2" in written) == answers

"""Homework on paper. Each student's sheet starts a page, and its key has the same number."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from playground.course.exercises import statement
from playground.course.exercises.homework import Progress, Sheet, part_label
from playground.course.exercises.variants import Variant
from playground.figure.panels import CANVAS, Figure, Plot
from playground.ui.classroom.pages import (
    GAP,
    PAPERS,
    RULED,
    SHRINK,
    THEME,
    TITLE,
    TITLE_PITCH,
    TYPE,
    Sheets,
)
from playground.ui.plots.ink import font, wrapped
from playground.ui.plots.page import Page, pdf_of
from playground.ui.rich_text import RichText

FIGURE_SIZE, LARGE_FIGURE_SIZE = (400, 300), (520, 420)  # the large one is to draw on


def figure_page(drawn: Variant, plot: Plot) -> tuple[Page, Figure]:
    size = LARGE_FIGURE_SIZE if drawn.exercise.kind == "point" else FIGURE_SIZE
    return Page(size, {CANVAS: (0, 0, *size)}, THEME, scale=1.5), Figure({CANVAS: plot})


def write_exercise(pages: Sheets, place: int, drawn: Variant, answers: bool) -> None:
    def words(text: str, bold: bool = False, **values: str) -> RichText:
        fields = drawn.fields | {f"{{{name}}}": value for name, value in values.items()}
        return RichText(text, font(TYPE, bold), pages.ink, fields)

    exercise, plot = drawn.exercise, statement.data_figure(drawn.document)
    # The seed opens the variant, and its solution, in the window. Only a goal needs the window.
    seed = f" (variant {drawn.seed})" if answers or exercise.kind == "achieve" else ""
    title = wrapped(f"{place + 1}. {exercise.title}{seed}", pages.width, TITLE, True)
    table = statement.markdown_table(statement.shown_table(drawn.document))
    givens = [words(exercise.text), words(table)]
    if plot and answers:
        plot = replace(plot, marks=[*plot.marks, *statement.answer_marks(drawn)])
    figure = figure_page(drawn, plot) if plot else None
    parts = []
    for index, question in enumerate(drawn.questions):
        text = f"**{part_label(place, index)}.** {question.text.strip()} *({{_how}})*"
        answer = statement.answer_text(question, drawn.answers[index]) if answers else ""
        asked = words(text, _how=statement.instruction(drawn, index))
        parts.append((asked, words("Answer: {_key}", True, _key=answer) if answers else None))
    height = sum(each.height(pages.width) + 3 for each in (*givens, *(p[0] for p in parts)))
    height += SHRINK * figure[0].size[1] if figure else 0
    pages.room(height + TITLE_PITCH * len(title) + (RULED + 6) * len(parts) + 6)
    pages.title(title)
    for given in givens:
        pages.y += 3
        pages.write(given)
    if figure:
        pages.figure(*figure)
    for asked, key in parts:
        pages.write(asked)
        if key:
            pages.write(key)
        else:
            pages.room(RULED)
            pages.y += RULED
            pages.rule(pages.y)
        pages.y += 6
    pages.y += GAP


def homework_pdf(sheets: Sequence[Sheet], answers: bool, paper: str, progress: Progress) -> bytes:
    right = "Key" if answers else "Name: " + "_" * 30

    def paint(writer: QPdfWriter, painter: QPainter) -> None:
        for number, sheet in enumerate(sheets, 1):
            if number > 1:
                writer.newPage()
            pages = Sheets(writer, painter, f"Homework, sheet {number}", right)
            for place, drawn in enumerate(sheet):
                write_exercise(pages, place, drawn, answers)
            progress("Writing keys" if answers else "Writing sheets", number, len(sheets))

    return pdf_of(QPageSize(PAPERS[paper]), paint, "Homework keys" if answers else "Homework")

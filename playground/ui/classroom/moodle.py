"""Homework as a Moodle XML question bank: a category for each exercise, and an Embedded Answers
(Cloze) question for each variant."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from PySide6.QtGui import QFont, QTextDocument

from playground.course.exercises import statement
from playground.course.exercises.exercise import Exercise
from playground.course.exercises.homework import Progress, Sheet
from playground.course.exercises.marking import point_names
from playground.course.exercises.variants import Variant
from playground.course.markup import LINE_BREAK, PLACEHOLDER, set_aside
from playground.ui.classroom.homework_pdf import figure_page
from playground.ui.rich_text import FEATURES

FIGURE = "figure.png"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_markable(exercises: Sequence[Exercise]) -> None:
    for exercise in exercises:
        if any(question.form in ("line", "goal") for question in exercise.questions):
            raise exercise.fault("Moodle cannot mark a drawn line or a goal. Leave it out.")


def _text(plain: str) -> str:
    """As HTML in which Moodle finds no embedded answer and no placeholder such as {#1}."""
    return re.sub(r"\{(?=[0-9]*:|#)", "&#123;", escape(plain)).replace(LINE_BREAK, "<br>")


def _paragraphs(markdown: str) -> Iterator[str]:
    document = QTextDocument()
    document.setMarkdown("\n" + markdown, FEATURES)
    for block in map(document.findBlockByNumber, range(document.blockCount())):
        units, pieces = block.text().encode("utf-16-le", "replace"), []
        for span in block.textFormats():
            words = units[2 * span.start : 2 * (span.start + span.length)].decode("utf-16-le")
            html = "" if span.format.isImageFormat() else _text(words)
            html = f"<em>{html}</em>" if span.format.fontItalic() else html
            is_bold = span.format.fontWeight() > QFont.Weight.Normal.value
            pieces.append(f"<strong>{html}</strong>" if is_bold else html)
        listed = block.textList()
        bullet = f"{listed.itemText(block).strip('.') or '•'} " if listed else ""
        yield f"<p>{bullet}{''.join(pieces)}</p>"


def _html(source: str, values: Mapping[str, str]) -> str:
    """Formulas are left in LaTeX, between the signs that Moodle's MathJax filter looks for."""
    markdown, parts = set_aside(source, values)

    def put_back(match: re.Match[str]) -> str:
        index = int(match[1][:9])
        part = parts[index] if index < len(parts) else ""
        if isinstance(part, str):
            return _text(part)
        return _text(rf"\[{part.latex}\]" if part.display else rf"\({part.latex}\)")

    return PLACEHOLDER.sub(put_back, "".join(_paragraphs(markdown)))


def _table(rows: list[list[str]]) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in cells)}</tr>"

    body = row(rows[0], "th") + "".join(row(cells, "td") for cells in rows[1:])
    return f'<table border="1" cellpadding="4">{body}</table>'


def _option(name: str) -> str:
    """Moodle decodes entities in an option, but keeps the backslash of most escapes."""
    return re.sub(r"[&<>{}#~\\]", lambda sign: f"&#{ord(sign[0])};", name)


def _choices(names: Sequence[str], right: Sequence[str], wrong_mark: str) -> str:
    """Once decoded, a choice is read as HTML, so it is escaped for that too."""
    return "~".join(
        ("=" if name in right else wrong_mark) + _option(escape(name, quote=False))
        for name in names
    )


def _fields(drawn: Variant, index: int) -> str:
    question, answer = drawn.exercise.questions[index], drawn.answers[index]
    if question.form == "number":
        tolerance = np.format_float_positional(question.tolerance, trim="-")
        values = (statement.rounded(each, question.tolerance) for each in np.atleast_1d(answer))
        return ", ".join(f"{{1:NUMERICAL:={value}:{tolerance}}}" for value in values)
    if question.form == "points":
        assert drawn.document.dataset is not None
        names = point_names(drawn.document.dataset)
        return f"{{1:MULTIRESPONSE_H:{_choices(names, answer, '%-100%')}}}"
    if len(question.choices) < 2:  # Moodle refuses a list of one
        return f"{{1:SHORTANSWER:={_option(answer)}}}"
    return f"{{1:MULTICHOICE:{_choices(question.choices, [answer], '%0%')}}}"


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = _NOT_XML.sub("", text)
    return element


def _add_question(quiz: Element, drawn: Variant, number: int) -> None:
    exercise, plot = drawn.exercise, statement.data_figure(drawn.document)
    rows = statement.shown_table(drawn.document)
    html = _html(exercise.text, drawn.fields) + (_table(rows) if rows else "")
    if plot:
        page, figure = figure_page(drawn, plot)
        html += f'<p><img src="@@PLUGINFILE@@/{FIGURE}" alt="A plot of the points" '
        html += f'width="{page.size[0]}" height="{page.size[1]}"></p>'
    for index, asked in enumerate(drawn.questions):
        html += _html(asked.text, drawn.fields)
        html += f"<p>{_fields(drawn, index)} ({_text(statement.instruction(drawn, index))})</p>"
    question = SubElement(quiz, "question", type="cloze")
    _add_text(question, "name", f"{exercise.title}, variant {number}")
    text = _add_text(question, "questiontext", html, format="html")
    if plot:
        file = SubElement(text, "file", name=FIGURE, path="/", encoding="base64")
        file.text = b64encode(page.png(figure)).decode()
    hints = "".join(_html(asked.hint, drawn.fields) for asked in drawn.questions if asked.hint)
    if hints:
        _add_text(question, "hint", hints, format="html")


def question_bank(sheets: Sequence[Sheet], progress: Progress) -> bytes:
    quiz, total = Element("quiz"), len(sheets) * len(sheets[0])
    for place, variants in enumerate(zip(*sheets, strict=True)):
        # A single slash would begin a subcategory.
        name = variants[0].exercise.title.replace("/", "//")
        category = SubElement(quiz, "question", type="category")
        _add_text(category, "category", f"$course$/ML Playground/{place + 1}. {name}")
        for number, drawn in enumerate(variants, 1):
            _add_question(quiz, drawn, number)
            progress("Writing questions", place * len(sheets) + number, total)
    indent(quiz)
    return bytes(tostring(quiz, encoding="UTF-8", xml_declaration=True))

"""The command line's grammar."""

import argparse
import re
from typing import NoReturn

from playground import __version__
from playground.cli.style_arguments import add_style_arguments
from playground.engine.errors import InputError, unknown

EPILOG = """commands:
  playground list [--json]                demos, data sets and lessons
  playground list --search WORDS          where a topic is, best match first
  playground inspect DATA [--json]        how a table is read
  playground run DEMO [DATA] [--json]     fit and report
  playground render DEMO [DATA] -o OUT    a picture, a document, a script or predictions
  playground handout LESSON -o OUT.pdf    a lesson on paper, or OUT.lesson for students
  playground exercises [--json]           the exercises
  playground exercise ID... [-o OUT]      an exercise, or homework

Each has its own --help."""
DATA_HELP = "a file, a built-in name (iris) or a generator (moons:n=2000,noise=0.25)"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        stray = re.match(r"unrecognized arguments: (--[\w-]+)", message)
        if stray:
            raise unknown("option", stray[1], self._option_string_actions)
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parser(command: str | None) -> Parser:
    """For one command, or with None for the window."""
    made = Parser(prog=f"playground {command or ''}".strip(), allow_abbrev=False)
    add = made.add_argument
    if command != "inspect":
        add(
            "--plugin",
            action="append",
            default=[],
            metavar="FILE.py",
            help="run and add your own algorithm",
        )
    if command == "handout":
        add("lesson", metavar="LESSON", help="a lesson's file, or an id or number from the course")
        add("-o", "--output", required=True, metavar="OUT", help=".pdf, or .lesson for students")
        add("--answers", action="store_true", help="with the answers")
        add("--paper", type=str.lower, choices=("a4", "letter"), default="a4")
        add("--seed", type=int, metavar="N", help="other points, such as one set for each student")
        return made
    if command == "exercises":
        add("--json", action="store_true", help="print strict JSON")
        return made
    if command == "exercise":
        add("ids", nargs="+", metavar="ID", help="an exercise, or a lesson's file that has some")
        add("--seed", type=int, default=0, metavar="N", help="the variant, or the homework's seed")
        add("--answers", action="store_true", help="with the answers; for a PDF, the keys")
        add("--json", action="store_true", help="print strict JSON")
        add("--variants", type=int, metavar="N", help="how many different sheets")
        add("-o", "--output", metavar="OUT", help=".pdf sheets, .csv keys, or .xml for Moodle")
        add("--paper", type=str.lower, choices=("a4", "letter"), default="a4")
        return made
    if command is None:
        made.description, made.epilog = "Open the window.", EPILOG
        made.formatter_class = argparse.RawDescriptionHelpFormatter
        add(
            "data",
            nargs="?",
            metavar="FILE",
            help="a document, a lesson, a table or an exported picture",
        )
        add("--demo", metavar="ID", help="the demo to open on")
        add("--lesson", metavar="ID", help="a lesson of the course, by its id or number")
        add("--present", action="store_true", help="start in presenter mode")
        add("--version", action="version", version=f"ML Playground {__version__}")
    elif command == "inspect":
        add("data", metavar="DATA", help=DATA_HELP)
    elif command != "list":
        add(
            "demo",
            nargs="?",
            metavar="DEMO",
            help="an id, several (svm,knn), a document or an exported picture",
        )
        add("data", nargs="?", metavar="DATA", help=DATA_HELP)
    if command == "list":
        add(
            "--search",
            metavar="WORDS",
            help="find demos, panels, settings, slides, exercises and terms",
        )
    if command in ("list", "inspect", "run"):
        add("--json", action="store_true", help="print strict JSON")
    if command != "list":
        add("--target", metavar="C", help="the column to predict, or none")
        add("--sheet", metavar="NAME", help="a workbook's sheet")
        add("--header", choices=("yes", "no"), help="whether the first row names the columns")
        add("--decimal", choices=("point", "comma"), help="the decimal mark, if it is ambiguous")
        add("--delimiter", choices=("comma", "semicolon", "tab", "space", "bar"))
        add("--dates", choices=("day-first", "month-first"), help="how to read 01/02/2024")
        add("--encoding", metavar="NAME", help="a text file's encoding, such as cp1250")
        add("--orient", choices=("columns", "index"), help="what nested JSON’s outer keys name")
        add("--missing", metavar="TEXT", action="append", default=[], help="also means missing")
        add("--categorical", metavar="C", action="append", default=[], help="not numbers")
    if command not in ("list", "inspect"):
        add("--features", metavar="A,B", help="the columns to use, or all")
        add("--test", metavar="FILE", help="a table of held-out rows")
        add("--predict", metavar="FILE", help="a table of rows to predict, which need no target")
        add("--impute", choices=("mean", "median", "none"), help="fill gaps from the training rows")
        add("--drop", metavar="A,B", help="columns to leave out")
        add("--test-fraction", type=float, metavar="F", help="the share of rows to hold out")
        add(
            "--standardize",
            action="store_true",
            help="give features mean 0 and standard deviation 1",
        )
        add(
            "--equal-scales",
            action=argparse.BooleanOptionalAction,
            help="use the same scale on both axes",
        )
        add("--sample", type=int, metavar="N", help="use N rows, at random")
        add("--seed", type=int, metavar="N", help="the source of all randomness")
        add("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting")
        add("--query", metavar="ROW", help="a row to predict and explain: 3,7 or NAME=VALUE,…")
        add(
            "--digits", type=int, metavar="N", help="significant digits in the working (default: 4)"
        )
        made._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1,2 is no option
        add("--step", type=int, metavar="N", help="a step, from 0 (default: the last)")
    if command == "run":
        add("--working", action="store_true", help="show the step's formulas, numbers and tables")
    if command == "render":
        kinds = ".png .svg .pdf .gif .playground .py .csv"
        add("-o", "--output", required=True, metavar="OUT", help=kinds)
        add("--panel", metavar="NAME", help="a panel, or all (default: the main picture)")
        add("--size", metavar="WxH", help="in pixels before scaling, or as 12x8cm or 5x3in")
        add("--width", metavar="W", help="such as 12cm, 4.5in or 900; the height follows")
        add("--dpi", type=float, metavar="N", help="the resolution (default for cm and in: 300)")
        add("--type-size", type=float, metavar="PT", help="of ordinary text (default: 9 points)")
        add("--svg-text", action="store_true", help="keep an SVG’s words as text, to be edited")
        add(
            "--scale", type=float, metavar="S", help="pixels per pixel (default: 1; SVG and PDF, 2)"
        )
        add("--theme", choices=("light", "dark", "print"), default="light")
        add("--transparent", action="store_true", help="no background")
        add("--embed", action=argparse.BooleanOptionalAction, help="put the document in the file")
        add("--frames", action="store_true", help="a numbered file for each step")
        add("--count", type=int, metavar="N", help="how many frames, at most")
        add("--fps", type=float, metavar="N", help="a GIF’s frames a second")
        tiles = "a column for each value of a setting, of demo or of data; again for the rows"
        add("--grid", action="append", default=[], metavar="NAME=A,B", help=tiles)
        add("--filmstrip", metavar="0,1,last", help="a tile for each of these steps")
        add("--sweep", metavar="NAME=A:B", help="animate a setting instead of the steps")
        add_style_arguments(made)
    return made

"""The entry point. It imports late, so that it can first set up threads and start the worker."""

import gc
import io
import multiprocessing
import os
import shlex
import sys
from difflib import get_close_matches

from playground.runner.process import keep_freed_memory, spawn_early

COMMANDS = ("list", "inspect", "run", "render", "handout", "exercises", "exercise")


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return not sys.platform.startswith("linux") or any(map(os.environ.get, names))


def main(argv: list[str] | None = None) -> int:
    """0 on success, 2 for bad input or a bad option, 1 for a fault of ours."""
    multiprocessing.freeze_support()
    # As in the worker. Other thread counts sum in other orders, which changes the last digits.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    keep_freed_memory()
    argv = sys.argv[1:] if argv is None else argv
    if not {*argv[:1]} & {*COMMANDS, "--version", "--help", "-h"} and has_display():
        spawn_early()
        gc.disable()  # imports make no garbage, and the window collects at times of its own
    from playground.engine.errors import InputError
    from playground.runner.run import explain

    try:
        _dispatch(argv)
    except InputError as error:
        print(f"playground: {error}{_remedy(error)}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("PLAYGROUND_DEBUG"):
            raise
        print(f"playground: {explain(error)}", file=sys.stderr)
        return 1
    return 0


def _remedy(error: Exception) -> str:
    """The options that would settle it."""
    from playground.data.limits import TooManyPoints
    from playground.data.questions import Undecided
    from playground.document.files import NeedsPlugin

    if isinstance(error, NeedsPlugin):
        return f" If you trust its code, add --plugin {shlex.quote(error.file)}."
    if isinstance(error, Undecided):
        return "".join(f"\n  {c.label}: --{c.option}={shlex.quote(c.value)}" for c in error.choices)
    return f" Add --sample {error.limit}." if isinstance(error, TooManyPoints) else ""


def _dispatch(argv: list[str]) -> None:
    from playground.cli import commands
    from playground.cli.arguments import parser
    from playground.cli.exercises import exercise, list_exercises
    from playground.cli.handout import write_handout
    from playground.cli.loading import with_plugins
    from playground.cli.render import render
    from playground.cli.show import show
    from playground.data.sources import builtin_names
    from playground.engine.errors import InputError, unknown

    first = argv[0] if argv else ""
    if first in COMMANDS:
        chosen = {
            "list": commands.list_all,
            "inspect": commands.inspect,
            "run": commands.run,
            "render": render,
            "handout": write_handout,
            "exercises": list_exercises,
            "exercise": exercise,
        }[first]
        arguments = with_plugins(parser(first).parse_intermixed_args(argv[1:]))
        if first in ("run", "render") and arguments.demo is None:
            parser(first).error("the following arguments are required: DEMO")
        chosen(arguments)
        return
    names_data = os.path.exists(first) or first in builtin_names()
    if not names_data and get_close_matches(first, COMMANDS, cutoff=0.65):
        raise unknown("command", first, COMMANDS)
    arguments = parser(None).parse_args(argv)
    if not has_display():
        raise InputError(
            "There is no display, so the window cannot open. Figures need none; try\n"
            "  playground render svm moons -o svm.png\n"
            "From a checkout, `python3 packaging/launch.py` stands for `playground`."
        )
    show(arguments)

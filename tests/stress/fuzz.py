"""Damaged files and texts must open or be refused, within a cap on memory and CPU time.

python -m tests.stress.fuzz KIND SEED CASES. What fails is kept in the temporary folder.
"""

import faulthandler
import json
import os
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"


from playground.engine import InputError
from tests.stress import typed_texts
from tests.stress.damage import damaged_arrays, damaged_json, damaged_table, mangled, reworded
from tests.stress.fuzzed_files import (
    arrays,
    courses,
    documents,
    exercises,
    open_document,
    open_exercise,
    open_lesson,
    open_table,
    tables,
)
from tests.stress.fuzzed_texts import (
    CONDITIONS,
    FORMULAS,
    TITLES,
    answers,
    damaged_below_first_line,
    open_answer,
    open_condition,
    open_formula,
    open_query,
    open_typed_table,
    open_words,
    queries,
    typed_tables,
)

MEMORY, SECONDS = 3_000_000_000, 10


def encoded(*texts):
    return lambda: [text.encode() for text in texts]


# Each kind's originals, damage and reader, and the words with which its first check refuses.
MALFORMED = "not JSON|is not an? [dlM]|format version|should be|is missing"
KINDS = {
    "table": (tables, damaged_table, open_table, "damaged or cut short|not a table"),
    "array": (arrays, damaged_arrays, open_table, "damaged or cut short|not a table"),
    "document": (documents, damaged_json, open_document, MALFORMED),
    "lesson": (courses, damaged_json, open_lesson, MALFORMED),
    "exercise": (exercises, damaged_json, open_exercise, MALFORMED),
    "formula": (encoded(*FORMULAS), mangled, open_formula, "cannot be read|at most"),
    "condition": (encoded(*CONDITIONS), reworded, open_condition, "be read|at most 500|strange"),
    "query": (queries, damaged_below_first_line, open_query, "The query has|NAME=VALUE"),
    "typed": (typed_tables, damaged_below_first_line, open_typed_table, "too much|The row “"),
    "answer": (answers, damaged_below_first_line, open_answer, "not marked"),
    "words": (encoded(*typed_texts.SLIDE_TEXTS, *TITLES), reworded, open_words, "not closed"),
}


class Overtime(BaseException):
    pass


def overtime(*_):
    raise Overtime


def main(kind, seed, cases):
    originals, damage, attempt, first_check = KINDS[kind]
    originals = originals()
    counts = {"opened": 0, "refused later": 0, "refused at once": 0, "failed": 0}
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGVTALRM, overtime)
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{kind}-"))
    for case in range(int(cases)):
        rng, path = random.Random(f"{seed} {case}"), folder / str(case)
        damaged = original = rng.choice(originals)
        while damaged == original:
            damaged = damage(original, rng)
        path.write_bytes(damaged)
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        try:
            attempt(path)
            outcome = "opened"
        except InputError as error:
            outcome = "refused at once" if re.search(first_check, str(error)) else "refused later"
            outcome = outcome if len(str(error)) > 15 else "failed"
        except (Exception, Overtime):
            outcome = "failed"
            print(path, traceback.format_exc(-2), file=sys.stderr)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        counts[outcome] += 1
        if outcome != "failed":
            path.unlink()
    with suppress(OSError):
        folder.rmdir()
    print(json.dumps(counts))
    return bool(counts["failed"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

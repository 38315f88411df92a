"""What other programs write, and the awkward corners of a sheet."""

import gzip
import json
import pickle
import struct
import zlib

import numpy as np
import pytest
import xlwt

from playground.data.baskets import Baskets
from playground.data.distance_matrix import DistanceMatrix
from playground.data.questions import Undecided
from playground.data.ratings import Ratings
from playground.data.reading import delimited, options_like, read, read_table
from playground.data.reading.options import ReadOptions
from playground.document.state import same
from playground.engine import InputError
from tests.support import reference
from tests.workbooks import mat, npy, npz, saved, xls, xlsx

X, Y = np.array([[1.5, 2], [3, 4.25], [5, 6]]), np.array([0, 1, 1])


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "input"

    return write


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def texts(table):
    return {c.name: [c.text(row) for row in range(len(table))] for c in table.columns}


@pytest.mark.parametrize(
    "content",
    [
        npz(y=Y, X=X, X_test=X, size=np.array(3)),
        mat(X=X, y=Y, title="a run"),
        mat(compressed=False, X=X, y=Y[:, None]),
        gzip.compress(npz(X=X, y=Y)),
        npy(np.rec.fromarrays([*X.T, Y], names="X1,X2,y")),
        gzip.compress(b"X1,X2,y\n1.5,2,0\n3,4.25,1\n5,6,1\n"),
    ],
    ids=range(6),
)
def test_arrays_and_compressed_files(content, file):
    table = read_table(file(content))
    assert np.array_equal(table.matrix(("X1", "X2", "y")), np.column_stack([X, Y]))
    assert len(table.columns) == 3


def test_a_pickle_is_never_loaded(file, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    objects = np.array([Trap(), Trap()])
    for content in (npy(objects), npz(X=objects), pickle.dumps(Trap())):
        with pytest.raises(InputError, match="pickle"):
            read(file(content))
    assert not (tmp_path / "sprung").exists()


def test_the_unpacked_size_is_limited(file, monkeypatch):
    with pytest.raises(InputError, match="unpacks to"):
        read(file(npy(X).replace(b"(3, 2), }        ", b"(300000000, 2), }")))
    monkeypatch.setattr("playground.data.limits.MAX_BYTES", 100_000)
    zeros = np.zeros((20_000, 2))
    for content in (npz(X=zeros), mat(X=zeros), gzip.compress(b"1,2\n" * 50_000)):
        with pytest.raises(InputError, match="unpacks to"):
            read(file(content))
        with pytest.raises(InputError, match="damaged"):
            read(file(content[:135] if content.startswith(b"M") else content[:40]))


def test_an_accent_at_the_end_of_a_long_file_decides_its_encoding(file):
    text = "x,kind\n" + "1,tea\n" * 50_000 + "2,café\n"
    for encoding in ("cp1252", "utf-8"):
        assert read_table(file(text.encode(encoding))).column("kind").levels == ("café", "tea")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("EU NA APAC NA", ("APAC", "EU", "NA")),
        ("AA Aa aa AA Aa aa", ("AA", "Aa", "aa")),
        ("Yes yes YES no", ("no", "Yes")),
        ("red NA blue NA", ("blue", "red")),
        ("M NA F M", ("F", "M")),
    ],
)
@pytest.mark.parametrize("copies", [1, 600])
def test_which_spellings_are_levels(cells, levels, copies):
    body = "".join(f"{i or 'NA'},{cell},1\n" for i, cell in enumerate(cells.split() * copies))
    assert read_table("x,kind,z\n" + body).column("kind").levels == levels


@pytest.mark.parametrize(
    "header",
    [
        "kind,w,h / discrete,continuous,continuous / class,,",
        "kind,w,h / d,c,c / class,,",
        "cD#kind,C#w,C#h",
        "cD#kind,w,h",
    ],
)
def test_orange_s_headers(header, file):
    text = lines(f"{header} / a,1,2 / b,3,4 / a,5,6")
    for content in (text, text.replace(",", "\t"), xlsx([row.split(",") for row in text.split()])):
        table = read_table(file(content))
        assert table.target == "kind"
        assert texts(table) == {"kind": list("aba"), "w": list("135"), "h": list("246")}


def test_arff_as_weka_reads_it():
    table = read_table(
        "@relation r\n@attribute n numeric % a count\n@attribute size {low,mid,high}\n"
        '@attribute gap {NA,null}\n@attribute gene {AA,Aa}\n@attribute day date "yyyyMMdd"\n@data\n'
        "1,high,NA,AA,19700103 % first\n2,low,null,Aa,19700201,{5}\n3\t'low'\t?\t\"Aa\"\t?\n"
    )
    assert table.column("size").levels == ("low", "mid", "high")
    assert list(texts(table).values()) == [
        ["1", "2", "3"], ["high", "low", "low"], ["NA", "null", ""], ["AA", "Aa", "Aa"],
        ["2", "31", ""],
    ]  # fmt: skip


GRADES = "grade,x,y / Good,8,9 / Good,9,8 / Poor,1,2 / Poor,2,1"


@pytest.mark.parametrize(
    ("below", "rows"),
    [
        ("Average,5,4", 5),
        ("Average,5,5", 4),
        ("Total,20,20 / Mean,5.0,5.0", 4),
        ("Total,3,4", 5),
        (",checked, / see,also, / ,,appendix / ,by,hand / ,checked,", 4),
        (",, / Source,the,survey", 4),
        ("Good,,", 5),
    ],
)
def test_what_is_below_the_table(below, rows):
    table = read_table(lines(f"{GRADES} / {below}"))
    assert (len(table), [c.type for c in table.columns]) == (rows, ["category", "number", "number"])


@pytest.mark.parametrize("name", ["# of rooms", "% of area"])
def test_a_header_that_looks_like_a_comment(name):
    assert read_table(lines(f"{name},price / 3,100 / 4,150")).names == [name, "price"]


@pytest.mark.parametrize("units", ["-,-,-", "---,---,---", "-,cm,-"])
def test_a_row_of_dashes(units):
    assert same(read_table(lines(GRADES.replace("y / ", f"y / {units} / "))).columns,
                read_table(lines(GRADES)).columns)  # fmt: skip


def test_error_cells_and_times_of_day():
    table = read_table(lines("ratio,at / 1,9:30 / #DIV/0!,12:15 AM / 3,18:00:00"))
    assert texts(table) == {"ratio": ["1", "", "3"], "at": ["9.5", "0.25", "18"]}


def test_the_sheet_with_the_table_and_its_merged_cells(file):
    book = xlwt.Workbook()
    hidden, about, data = (book.add_sheet(name) for name in ("lookup", "about", "data"))
    hidden.visibility = 1
    about.write(0, 0, "Read me first")
    for row, cells in enumerate([("x", "y"), (1, 2), (3, 4), (5, 6), (7, 8)]):
        for column, value in enumerate(cells):
            hidden.write(row, column, value)
            data.write(row, column, value)
    data.write(0, 2, "kind")
    data.write_merge(1, 3, 2, 2, "a")
    data.write(4, 2, "b")
    reading = read(file(saved(book.save)))
    assert (reading.sheet, texts(reading.table)["kind"]) == ("data", list("aaab"))


@pytest.mark.parametrize("names", [[0, 1, 2], [2019, 2020, 2021], [1990, 2000, 2010], list("abc")])
@pytest.mark.parametrize("kind", [int, float])
def test_a_data_frame_comes_back_as_it_was_or_is_asked_about(names, kind, file):
    rows = (np.arange(15).reshape(5, 3) * 1.5 + 7).astype(kind).tolist()
    records = [dict(zip(names, row, strict=True)) for row in rows]
    grid = [["", *names], *([index, *row] for index, row in enumerate(rows))]
    shapes = {
        "split": {"columns": names, "index": [*range(5)], "data": rows},
        "records": records,
        "index": dict(enumerate(records)),
        "columns": {name: {i: each[name] for i, each in enumerate(records)} for name in names},
        "table": {"schema": {}, "data": [{"index": i} | each for i, each in enumerate(records)]},
    }
    contents = {orient: json.dumps(shape) for orient, shape in shapes.items()} | {
        "csv": "\n".join(",".join(map(str, row)) for row in grid),
        "no index": "\n".join(",".join(map(str, row[1:])) for row in grid),
        "excel": xls(sheet=grid),
    }
    for form, content in contents.items():
        try:
            table = read_table(file(content))
        except Undecided:
            assert form == "no index" or (form in ("index", "columns") and names[0] == 0)
            table = read_table(file(content), ReadOptions(header="yes", orient=form))
        assert table.names == [*map(str, names)], form
        assert table.matrix(tuple(table.names)).tolist() == rows, form


def test_decimal_commas_take_the_quick_path(monkeypatch):
    text = "x;kind;y\n" + "".join(
        f"{i},5;a, b.{i % 3};{'-1,25' * (i % 9 > 0)}\n" for i in range(2100)
    )
    with monkeypatch.context() as patch:
        patch.setattr(delimited, "table_of_grid", None)
        quick = read_table(text)
    monkeypatch.setattr(delimited, "QUICK_FROM", 10**9)
    assert same(quick, read_table(text)) and quick.column("kind").levels[0] == "a, b.0"


def read_like(first, source):
    return first.aligned(read(source, options_like(first)).table)


def test_a_second_file_follows_the_first_one_s_rules():
    first = read_table(
        lines(
            "Nr;cost;day;zone;size;y / 1;1,5;13/01/1970;EU;01;no / 2;2,25;14/01/1970;NA;big;yes"
            " / 3;3;15/01/1970;EU;big;no"
        )
    )
    new = read_like(first, lines("SIZE;zone;day;cost;Nr / 01;NA;01/02/1970;1,250;9"))
    assert list(texts(new).values()) == [["1.25"], ["31"], ["NA"], ["01"], [""]]
    assert (new.row_names, new.row_names_header) == (("9",), "Nr")
    bare = read_like(first, lines("2;13/01/1970;ASIA;big;yes. / 3;14/01/1970;EU;big;no."))
    assert bare.column("y").levels == ("no", "yes") and texts(bare)["zone"] == ["ASIA", "EU"]


@pytest.mark.parametrize(
    "content",
    [
        "@relation r\n@attribute tea {t}\n@attribute jam {t}\n@data\nt,t\nt,?\nt,t\n",
        lines("tea,jam / 1,1 / 1,0 / 1,1"),
        lines("TID,tea,jam / 7,TRUE,TRUE / 8,TRUE,FALSE / 9,TRUE,TRUE"),
        '[["tea", "jam"], ["tea"], ["jam", "tea"]]',
        json.dumps([{"tea": 1, "jam": jam} for jam in (1, 0, 1)]),
        xlsx([["tea", "jam"], [1, 1], [1, 0], [1, 1]]),
        gzip.compress(b"tea,jam\ntea\ntea,jam\n"),
    ],
    ids=range(7),
)
def test_every_format_gives_baskets(content, file):
    assert Baskets.read(file(content)).contents == (("jam", "tea"), ("tea",), ("jam", "tea"))


def test_whether_baskets_have_a_header():
    ragged = lines("tea,jam,bun / milk / egg,tea / bun")
    assert len(Baskets.read(ragged)) == len(read_table(ragged)) == 4
    even = lines("tea,jam / bread,milk / bread,milk / milk,bread / bread,eggs")
    with pytest.raises(Undecided, match="could be a basket"):
        Baskets.read(even)
    assert [len(Baskets.read(even, ReadOptions(header=h))) for h in ("no", "yes")] == [5, 4]
    assert len(Baskets.read(lines("tea,jam / 1,0 / 0,0 / 1,1"))) == 3


def test_ratings_without_a_header():
    text = "1 10 4 8801 / 1 20 2 8802 / 2 10 5 8803 / 2 30 1 8804 / 3 20 3 8805 / 3 30 2 8806"
    expected = [[4, 2, np.nan], [5, np.nan, 1], [np.nan, 3, 2]]
    assert np.array_equal(Ratings.read(lines(text)).values, expected, equal_nan=True)


def test_every_format_gives_distances(file):
    D = np.array([[0, 0.3, 0.4], [0.3, 0, 0.5], [0.4, 0.5, 0]])
    named = {a: dict(zip("abc", row, strict=True)) for a, row in zip("abc", D, strict=True)}
    pasted = "\n".join("\t".join(map(str, row)) for row in D)
    assert np.array_equal(DistanceMatrix.read(pasted).values, D)
    for content in (npy(D), mat(D=D), json.dumps(named), pasted):
        found = DistanceMatrix.read(file(content), ReadOptions(orient="index"))
        assert np.array_equal(found.values, D)


@pytest.mark.parametrize(
    ("name", "shape", "gaps", "row_names"),
    [
        ("titanic-train.csv", (891, 11), {"Age": 177}, "PassengerId"),
        ("titanic-test.csv", (418, 10), {}, "PassengerId"),
        ("breast-cancer-data.csv", (569, 31), {}, "id"),
        ("housing.csv", (20_640, 10), {"total_bedrooms": 207}, ""),
        ("Mall_Customers.csv", (200, 4), {}, "CustomerID"),
        ("USArrests.csv", (50, 4), {}, ""),
        ("weather.nominal.arff", (14, 5), {}, ""),
        ("ex6data1.mat", (51, 3), {}, ""),
    ],
)
def test_the_files_of_courses(name, shape, gaps, row_names):
    table = read_table(reference(f"courses/{name}"))
    assert ((len(table), len(table.columns)), table.row_names_header) == (shape, row_names)
    assert {column: len(table) - table.column(column).known for column in gaps} == gaps
    if name == "USArrests.csv":
        assert table.row_names[0] == "Alabama"
    if name == "ex6data1.mat":
        assert (table.target, table.column("y").values.sum()) == ("y", 21)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    ("place", "byte"), [(48, 0), (48, 14), (49, 200), (17, 8)], ids=["0", "14", "huge", "complex"]
)
def test_a_matlab_array_of_no_known_type_is_refused(place, byte, compressed, file):
    """SciPy's own reader would crash."""
    content = mat(compressed=False, X=X)
    variable = bytearray(content[128:])
    variable[place] = byte
    if compressed:
        variable = struct.pack("<II", 15, len(zlib.compress(variable))) + zlib.compress(variable)
    with pytest.raises(InputError, match="damaged"):
        read(file(content[:128] + variable + mat(compressed=False, y=Y)[128:]))


@pytest.mark.parametrize("kind", ["<U2", ">U2", "<M8", [("a", "<U1"), ("b", "<i4")]])
def test_letters_and_dates_that_cannot_exist_are_refused(kind, file):
    content = npy(np.zeros(3, kind))
    with pytest.raises(InputError, match="damaged"):
        read(file(content[:-24] + b"\x7f" * 24))

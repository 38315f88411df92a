"""Pictures, distance matrices, baskets and ratings, from files as people have them."""

import json

import numpy as np
import pytest
from PIL import Image

from playground.cli.main import main
from playground.data.baskets import Baskets
from playground.data.distance_matrix import DistanceMatrix
from playground.data.input import NotThisKind
from playground.data.picture import Picture
from playground.data.ratings import Ratings
from playground.engine import InputError

NAN = np.nan


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "input.csv").write_text(text, encoding="utf-8")
        return tmp_path / "input.csv"

    return write


@pytest.mark.parametrize(
    ("mode", "color", "suffix", "expected"),
    [
        ("RGB", (10, 20, 30), "png", (10, 20, 30)),
        ("RGBA", (0, 0, 0, 0), "png", (255, 255, 255)),
        ("LA", (0, 128), "png", (127, 127, 127)),
        ("P", (200, 0, 0), "png", (200, 0, 0)),
        ("1", 1, "png", (255, 255, 255)),
        ("I;16", 128 * 257, "png", (128, 128, 128)),
        ("CMYK", (255, 0, 0, 0), "jpg", (0, 255, 255)),
    ],
)
def test_a_picture_of_any_mode(tmp_path, mode, color, suffix, expected):
    Image.new(mode, (5, 3), color).save(tmp_path / f"a.{suffix}")
    pixels = Picture.read(tmp_path / f"a.{suffix}").pixels
    assert pixels.shape == (3, 5, 3) and np.allclose(pixels, expected, atol=1)


def test_a_large_photograph_is_turned_upright_and_scaled_down(tmp_path):
    image, exif = Image.new("RGB", (1600, 800)), Image.Exif()
    image.paste("white", (0, 0, 800, 800))
    exif[0x0112] = 6  # its left side is the top
    image.save(tmp_path / "a.jpg", exif=exif)
    picture = Picture.read(tmp_path / "a.jpg")
    assert picture.pixels.shape == (400, 200, 3) and "200 × 400" in picture.notes[0]
    assert picture.pixels[:190].min() > 240 and picture.pixels[210:].max() < 15


def test_what_is_not_a_whole_picture(tmp_path, file):
    with pytest.raises(NotThisKind, match="not a PNG or JPEG"):
        Picture.read(file("a,b\n1,2"))
    Image.effect_noise((60, 60), 50).save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="damaged"):
        Picture.read(path)


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C\nA,0,1.5,2\nB,1.5,0,3\nC,2,3,0",
        "town,A,B,C\nA,0\nB,1.5,0\nC,2,3,0",
        "town,A,B,C\nA,,,\nB,1.5,,\nC,2,3,",
        ",A,B,C\nA,-,1.5,2\nB,,-,3\nC,,,-",
        ",A,B,C\nA,0,1.5,2\nB,0,0,3\nC,0,0,0",
        "A B C\nA 0 1.5 2\nB 1.5 0 3\nC 2 3 0",
        ";C;B;A\nA;2;1,5;0\nB;3;0;1,5\nC;0;3;2",
    ],
)
def test_a_distance_matrix_in_full_or_as_a_triangle(file, text):
    matrix = DistanceMatrix.read(file(text))
    assert matrix.names == ("A", "B", "C")
    assert matrix.values.tolist() == [[0, 1.5, 2], [1.5, 0, 3], [2, 3, 0]]


def test_commas_that_group_thousands_are_not_decimal_marks(file):
    matrix = DistanceMatrix.read(file(',A,B,C\nA,0\nB,"1,200",0\nC,950,"2,030",0'))
    assert matrix.values[1].tolist() == [1200, 0, 2030]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,0,1,2\nB,5,0,3\nC,2,3,0", "“A” to “B”.*asymmetric"),
        ("A,0,-1,2\nB,-1,0,3\nC,2,3,0", "negative"),
        ("A,1,1,2\nB,1,1,3\nC,2,3,1", "not 0"),
        ("A,0,,2\nB,,0,3\nC,2,3,0", "missing"),
        ("A,0,far,2\nB,1,0,3\nC,2,3,0", "“far”"),
        ("A,0,1,2\nB,1,0,3\nD,2,3,0", "“D” does not name both"),
    ],
)
def test_a_faulty_distance_matrix_says_what_is_wrong(file, rows, message):
    with pytest.raises(InputError, match=message) as caught:
        DistanceMatrix.read(file(f",A,B,C\n{rows}"))
    assert not isinstance(caught.value, NotThisKind)


@pytest.mark.parametrize("text", ["x,y\n1,2\n3,4", "1,2\n1,3\n2,4", "x\n1\n2"])
def test_a_table_of_points_is_not_a_distance_matrix(file, text):
    with pytest.raises(NotThisKind):
        DistanceMatrix.read(file(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("b,a,a\nc\n\nwhole milk, c", ["a b", "c", "c whole milk"]),
        ("a,b,s\na,b,p\ns,b,n", ["a b s", "a b p", "b n s"]),
        ("a,b,\nc,,\na,c,d", ["a b", "c", "a c d"]),
        ("1 2 3\n2 4", ["1 2 3", "2 4"]),
        ("a,b\na,c\nb,c", ["a b", "a c", "b c"]),
        ("milk bread\njam", ["bread milk", "jam"]),
        ("basket,item\nx,a\ny,a\nx,b", ["a b", "a"]),
        ("1,a\n1,b\n2,a\n2,c", ["a b", "a c"]),
        ("sky,play\nsun,yes\nrain,?\nsun,no", ["play=yes sky=sun", "sky=rain", "play=no sky=sun"]),
    ],
)
def test_baskets_in_every_layout(file, text, expected):
    assert [" ".join(basket) for basket in Baskets.read(file(text)).contents] == expected


def test_where_there_are_commas_a_space_is_part_of_a_name(file):
    assert Baskets.read(file("whole milk\nrye bread,whole milk")).items == (
        "rye bread",
        "whole milk",
    )


@pytest.mark.parametrize(
    "text",
    [
        "name,A,B,C\nu1,5,,1\nu2,,2,4\nu3,1,3,",
        ";A;B;C\nu1;5,0;?;1\nu2;NA;2;4\nu3;1;3;",
        "user,item,rating\nu1,A,5\nu1,C,1\nu2,B,2\nu2,C,4\nu3,A,1\nu3,B,3",
        "userId,movieId,rating,time\n1,7,5,0\n1,9,1,0\n2,8,2,0\n2,9,4,0\n3,7,1,0\n3,8,3,0",
    ],
)
def test_ratings_as_a_grid_or_a_list(file, text):
    values = Ratings.read(file(text)).values
    assert np.array_equal(values, [[5, NAN, 1], [NAN, 2, 4], [1, 3, NAN]], equal_nan=True)


def test_words_are_not_ratings(file):
    with pytest.raises(InputError, match="holds text"):
        Ratings.read(file("name,A,B,C,D\nu1,good,1,2,3\nu2,bad,3,2,1"))


@pytest.mark.parametrize(
    "damaged",
    [
        lambda: Picture(pixels=np.zeros((2, 2))),
        lambda: DistanceMatrix(names=("a", "b"), values=np.zeros(4)),
        lambda: Baskets(items=("a",), members=np.array([1]), sizes=np.array([1])),
        lambda: Baskets.of([[""]]),
        lambda: Ratings(raters=("a",), items=("b",), values=np.array([[NAN]])),
    ],
)
def test_fields_that_do_not_fit_together_are_refused(damaged):
    with pytest.raises(InputError):
        damaged()


@pytest.mark.parametrize(
    ("demo", "text", "field", "expected"),
    [
        ("agglomerative", ",A,B,C\nA,0\nB,1,0\nC,2,4,0", "heights", [1, 3]),
        ("mds", ",A,B,C\nA,0\nB,3,0\nC,4,5,0", "names", ["A", "B", "C"]),
        ("apriori", "a,b\na", "baskets", 2),
        ("matrix-factorization", "name,A,B\nu1,5,\nu2,1,3", "mean", 3),
    ],
)
def test_the_command_line_opens_them(file, capsys, demo, text, field, expected):
    assert main(["run", demo, str(file(text)), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["model"][field] == expected

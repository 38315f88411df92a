"""NumPy's .npy and .npz, and MATLAB's .mat. Sizes are checked first, and nothing is unpickled."""

import math
import re
import warnings
import zipfile
from contextlib import suppress
from io import BytesIO

import numpy as np

from playground.data.dataset import Column, Dataset
from playground.data.limits import check_bytes, check_shape
from playground.data.reading.assemble import finished, unique_names
from playground.data.reading.columns import ColumnReader
from playground.data.reading.matlab import numeric_variables
from playground.data.reading.options import ReadOptions
from playground.engine.base import Array
from playground.engine.errors import InputError

NPY, MATLAB = SIGNATURES = (b"\x93NUMPY", b"MATLAB ")
_MATLAB_NUMBERS = re.compile(r"double|single|logical|u?int\d+")
_FEATURES = re.compile(r"(train_?)?(x|data|features)(_?train)?", re.IGNORECASE)
_TARGET = re.compile(r"(train_?)?(y|targets?|labels?)(_?train)?", re.IGNORECASE)
_HELD_OUT = re.compile(r"(test|val|valid)_?\w|\w+?_?(test|val|valid)", re.IGNORECASE)


def holds_arrays(content: bytes) -> bool:
    if content.startswith(b"PK"):
        with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
            return any(n.endswith(".npy") for n in zipfile.ZipFile(BytesIO(content)).namelist())
    # Text can start with the word too, but has no mark of byte order.
    is_matlab = content.startswith(MATLAB) and content[126:128] in (b"IM", b"MI")
    return is_matlab or content.startswith(NPY)


def read_arrays(content: bytes, options: ReadOptions) -> Dataset:
    """The main array, and beside it each other one that has as many rows."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = _matlab(content) if content.startswith(MATLAB) else _numpy(content)
    except InputError:
        raise
    except Exception as error:  # the libraries raise many kinds
        raise InputError(f"The file of arrays is damaged or cut short. ({error})") from None
    usable = {name: a for name, a in found.items() if a is not None and a.ndim and a.size}
    if not usable:
        raise InputError(
            "The file has no array of plain numbers or text. Python objects are never loaded, "
            "since a pickle could run code; nor are MATLAB’s cells and structures."
        )
    main = max(usable, key=lambda name: (bool(_FEATURES.fullmatch(name)), usable[name].size))
    tables = {name: _as_rows(array) for name, array in usable.items()}
    rows = len(tables[main])
    beside = [
        name
        for name, table in tables.items()
        if name != main and len(table) == rows and not _HELD_OUT.fullmatch(name)
    ]
    used = [main, *beside]
    check_shape(rows, sum(tables[n].shape[1] * len(tables[n].dtype.names or "1") for n in used))
    named = [pair for name in used for pair in _named_columns(name, tables[name])]
    header = unique_names([name for name, _ in named])
    reader = ColumnReader(options, range(1, rows + 1))
    columns = [_column(n, values, reader) for n, (_, values) in zip(header, named, strict=True)]
    if others := [f"“{name}”" for name in found if name not in used]:
        reader.notes.append(f"Arrays that were left out: {', '.join(others[:8])}.")
    target = next((name for name in beside if _TARGET.fullmatch(name)), None)
    return finished(columns, header, reader.notes, options, target)


def _numpy(content: bytes) -> dict[str, Array | None]:
    if content.startswith(NPY):
        return {"": _npy(content)}
    with zipfile.ZipFile(BytesIO(content)) as archive:
        check_bytes(sum(entry.file_size for entry in archive.infolist()), unpacked=True)
        return {
            entry.filename[:-4]: _npy(archive.open(entry).read(entry.file_size))
            for entry in archive.infolist()
            if entry.filename.endswith(".npy")
        }


def _npy(content: bytes) -> Array | None:
    file, npy = BytesIO(content), np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (
        npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    )(file)
    check_bytes(math.prod(shape) * max(1, dtype.itemsize), unpacked=True)
    if dtype.hasobject:
        return None
    array: Array = np.load(BytesIO(content), allow_pickle=False)
    _check_values(array)
    return array


def _check_values(array: Array) -> None:
    """NumPy loads any bytes, and fails only when a letter or a date that cannot exist is used."""
    for field in array.dtype.names or ():
        _check_values(array[field])
    if array.dtype.kind == "U" and array.dtype.itemsize:
        array.tobytes().decode("utf-32-be" if array.dtype.str[0] == ">" else "utf-32-le")
    if array.dtype.kind == "M" and np.datetime_data(array.dtype)[0] == "generic":
        raise ValueError("its dates have no unit")


def _matlab(content: bytes) -> dict[str, Array | None]:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("This is a MATLAB 7.3 file. Save it again with save(…, '-v7').")
    numeric = numeric_variables(content)
    listed = whosmat(BytesIO(content))
    sizes = {name: math.prod(shape) for name, shape, kind in listed if _MATLAB_NUMBERS.match(kind)}
    check_bytes(sum(sizes.values()), unpacked=True)
    loaded = loadmat(BytesIO(numeric), variable_names=list(sizes)) if sizes else {}
    return {n: loaded[n] if isinstance(loaded.get(n), np.ndarray) else None for n, _, _ in listed}


def _as_rows(array: Array) -> Array:
    """A vector is a column however it lies, and a stack of pictures has a row for each."""
    is_vector = array.size == max(array.shape)
    return array.reshape(array.size if is_vector else len(array), -1)


def _named_columns(name: str, table: Array) -> list[tuple[str, Array]]:
    if table.dtype.names:
        fields = [(field, table[field].reshape(len(table), -1)) for field in table.dtype.names]
        return [pair for field, part in fields for pair in _named_columns(field, part)]
    if table.shape[1] == 1:
        return [(name, table[:, 0])]
    return [(name and f"{name}{index}", values) for index, values in enumerate(table.T, 1)]


def _column(name: str, values: Array, reader: ColumnReader) -> Column:
    if values.dtype.kind in "biuf" and not np.isinf(values).any():
        column = Column(name, values)
        return column.as_category() if reader.wants_labels(name) else column
    texts = [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]
    return reader.read(name, texts)

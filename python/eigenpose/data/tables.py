"""Reads a table of file, angle and label, as people and spreadsheets write it."""

import csv
import io
import math
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_DELIMITERS = ",;\t|"
# Matched against a heading's letters and digits, in lower case.
_HEADINGS = {
    "file": re.compile(r"(file|image|photo)(name|path|file)?|path"),
    "angle": re.compile(r"angle(in)?(deg|degrees)?|deg|degrees"),
    "label": re.compile(r"label|(object|class|part)(name|id)?"),
}


class _Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


def read_table(table: Path) -> dict[str, list[tuple[float, Path]]]:
    """Each label's photos as (angle, path). The label is "" if the table has no such column."""
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{table} is not UTF-8 text; save the table as CSV UTF-8, or pass a folder of photos"
        ) from error

    header = _find_header(table, text)
    objects = defaultdict(list)
    seen: dict[Path, tuple[int, tuple[str, float]]] = {}
    for line, cells in _rows(table, text, header.delimiter):
        if line <= header.line or cells == header.cells:
            continue
        where = f"{table}, line {line}"
        fields = _fields(where, cells, header)
        path = table.parent / fields["file"].replace("\\", "/")
        angle = _angle(where, fields["angle"], header.delimiter)
        # An accent has two spellings that look the same, and must not make two objects.
        label = unicodedata.normalize("NFC", fields.get("label", ""))
        first_line, pose = seen.setdefault(path, (line, (label, angle % 360)))
        if pose != (label, angle % 360):
            raise ValueError(
                f"{where}: {fields['file']} has another angle or label on line {first_line}; "
                "remove one of the two"
            )
        objects[label].append((angle, path))
    if not objects:
        raise ValueError(f"{table} lists no photos; add a row for each below the header")
    if "label" not in header.columns and len(header.cells) > len(header.columns):
        warnings.warn(
            f"{table} has no label column among {header.cells}, so all its photos are read as one "
            "object; if they are not, name that column 'label'",
            stacklevel=3,
        )
    return dict(objects)


def _rows(table: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row, without blank rows, comments and empty last cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            # A file name may start with "#" too, but not with "# ".
            if cells and cells[0].partition(" ")[0] != "#":
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{table}, line {line}: {error}; check the quotes, or save it again as CSV UTF-8"
        ) from error


def _find_header(table: Path, text: str) -> _Header:
    """The header decides the delimiter, since decimal commas make the other rows misleading."""
    for delimiter in _DELIMITERS:
        for line, cells in _rows(table, text, delimiter):
            words = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
            found = {
                role: [i for i, word in enumerate(words) if pattern.fullmatch(word)]
                for role, pattern in _HEADINGS.items()
            }
            if not (found["file"] and found["angle"]):
                continue
            columns = {}
            for role, matches in found.items():
                best = [i for i in matches if words[i] == role] or matches
                if len(best) > 1:
                    raise ValueError(
                        f"{table}, line {line}: both {cells[best[0]]!r} and {cells[best[1]]!r} "
                        f"could be the {role} column; name only one of them {role!r}"
                    )
                if best:
                    columns[role] = best[0]
            return _Header(line, delimiter, cells, columns)
    raise ValueError(
        f"{table} has no header that names a file and an angle column; make line 1 "
        "'file,angle,label' (degrees; the label is optional)"
    )


def _fields(where: str, cells: list[str], header: _Header) -> dict[str, str]:
    if len(cells) > len(header.cells):
        raise ValueError(
            f"{where} has {len(cells)} cells but the header has {len(header.cells)}; name every "
            f"column, and put quotes around a value that contains {header.delimiter!r}"
        )
    for role, column in header.columns.items():
        if column >= len(cells) or not cells[column]:
            raise ValueError(f"{where} has no {role}; fill it in or remove the row")
        if control := re.search(r"[\x00-\x1f]", cells[column]):
            raise ValueError(
                f"{where}: the {role} contains the control character {control[0]!r}; "
                "remove it, or check the quotes"
            )
    return {role: cells[column] for role, column in header.columns.items()}


def _angle(where: str, cell: str, delimiter: str) -> float:
    number = re.sub(r"\s*(°|deg|degrees?)$", "", cell.lower()).replace("\N{MINUS SIGN}", "-")
    # Where commas separate cells, a comma in a number may also separate thousands.
    if delimiter == "," and re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", number):
        raise ValueError(
            f"{where}: the angle {cell!r} is ambiguous; "
            f"write {number.replace(',', '.')} or {number.replace(',', '')}"
        )
    try:
        angle = float(number.replace(",", "."))
    except ValueError:
        angle = math.nan
    if "_" in number or not math.isfinite(angle):
        raise ValueError(f"{where}: the angle {cell!r} is not a number; write degrees, like 12.5")
    return angle

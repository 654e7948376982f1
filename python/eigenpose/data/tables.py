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

from .filenames import IMAGE_SUFFIX
from .views import View

_DELIMITERS = ",;\t|"
# Matched against a heading's letters and digits, in lower case.
_HEADINGS = {
    "file": re.compile(r"(file|image|photo)(name|path|file)?|path"),
    "angle": re.compile(r"angle(in)?(deg|degrees)?|deg|degrees"),
    "label": re.compile(r"label|(object|class|part)(name|id)?"),
    "tilt": re.compile(r"tilt(angle)?(in)?(deg|degrees)?"),
    "group": re.compile(r"group(name|id)?"),
}


class _Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


def read_table(table: Path) -> dict[str, list[View]]:
    """Each label's photos. The label is "" if the table has no such column."""
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{table} is not UTF-8 text; save the table as CSV UTF-8, or pass a folder of photos"
        ) from error

    header = _find_header(table, text)
    objects = defaultdict(list)
    seen: dict[Path, tuple[int, tuple[object, ...]]] = {}
    for line, cells in _rows(table, text, header.delimiter, header):
        if line <= header.line or cells == header.cells:
            continue
        where = f"{table}, line {line}"
        fields = _fields(where, cells, header)
        path = table.parent / fields["file"].replace("\\", "/")
        angle = _degrees(where, "angle", fields["angle"], header.delimiter)
        tilt = _tilt(where, fields["tilt"], header.delimiter) if "tilt" in fields else None
        # An accent has two spellings that look the same, and must not make two objects.
        label, group = (unicodedata.normalize("NFC", fields.get(r, "")) for r in ("label", "group"))
        first_line, meaning = seen.setdefault(path, (line, (label, angle % 360, tilt)))
        if meaning != (label, angle % 360, tilt):
            raise ValueError(
                f"{where}: {fields['file']} has another angle or label on line {first_line}; "
                "remove one of the two"
            )
        objects[label].append(View(angle, path, tilt, group or None))
    if not objects:
        raise ValueError(f"{table} lists no photos; add a row for each below the header")
    if "label" not in header.columns and len(header.cells) > len(header.columns):
        warnings.warn(
            f"{table} has no label column among {header.cells}, so all its photos are read as one "
            "object; if they are not, name that column 'label'",
            stacklevel=3,
        )
    return dict(objects)


def _rows(
    table: Path, text: str, delimiter: str, header: _Header | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row, without blank rows, comments and empty last cells."""
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if header and reader.line_num > line:
                _check_quotes(table, line, lines[line - 1 : reader.line_num], header)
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


def _check_quotes(table: Path, first: int, lines: list[str], header: _Header) -> None:
    """A quoted cell may hold line breaks, but one that holds a row comes from a stray quote."""
    columns = header.columns

    def is_row(line: str) -> bool:
        cells = line.replace('"', "").split(header.delimiter)
        named = any(IMAGE_SUFFIX.fullmatch(Path(cell.strip()).suffix) for cell in cells)
        return named and len(cells) > max(columns["file"], columns["angle"])

    if sum(map(is_row, lines[1:])) + (is_row(lines[0]) or lines[0].startswith("#")) > 1:
        raise ValueError(
            f"{table}, line {first}: a quote there runs on to line {first + len(lines) - 1} and "
            'swallows rows; check the quotes, and write an inch or ditto mark within quotes as ""'
        )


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
    fields = {role: cells[i] for role, i in header.columns.items() if any(cells[i : i + 1])}
    # An object with one angle has no tilt, in a table that others share.
    if missing := [role for role in header.columns if role not in fields and role != "tilt"]:
        raise ValueError(f"{where} has no {missing[0]}; fill it in or remove the row")
    for role, cell in fields.items():
        if control := re.search(r"[\x00-\x1f]", cell):
            raise ValueError(
                f"{where}: the {role} contains the control character {control[0]!r}; "
                "remove it, or check the quotes"
            )
    return fields


def _tilt(where: str, cell: str, delimiter: str) -> float:
    tilt = _degrees(where, "tilt", cell, delimiter)
    if abs(tilt) > 90:
        raise ValueError(f"{where}: the tilt is {cell}, but a tilt runs from -90 to 90 degrees")
    return tilt


def _degrees(where: str, role: str, cell: str, delimiter: str) -> float:
    number = re.sub(r"\s*(°|deg|degrees?)$", "", cell.lower()).replace("\N{MINUS SIGN}", "-")
    # Where commas separate cells, a comma in a number may also separate thousands.
    if delimiter == "," and re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", number):
        raise ValueError(
            f"{where}: the {role} {cell!r} is ambiguous; "
            f"write {number.replace(',', '.')} or {number.replace(',', '')}"
        )
    try:
        angle = float(number.replace(",", "."))
    except ValueError:
        angle = math.nan
    if "_" in number or not math.isfinite(angle):
        raise ValueError(f"{where}: the {role} {cell!r} is not a number; write degrees, like 12.5")
    return angle

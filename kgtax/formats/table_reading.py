"""Rows of a CSV, TSV, text or xlsx file as people save them: any separator, titles, empty rows."""

import csv
import datetime
import io
import logging
import re
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from kgtax import limits
from kgtax.errors import InputError, first_line
from kgtax.formats.reading import Source, checked_zip

log = logging.getLogger(__name__)

TABLE_FORMATS = {"csv": "csv", "tsv": "tsv", "tab": "tsv", "xlsx": "xlsx", "xlsm": "xlsx"}
# What a spreadsheet would run as a formula is written with an apostrophe in front.
FORMULA = re.compile(r"'*[=+\-@\t\r]")

# Excel's separator hint, and the fence around a table pasted from Markdown.
_NOT_A_ROW = re.compile(r"(sep=.|```\w*)\s*", re.IGNORECASE)
_ROWS_SAMPLED = 40
_SEPARATORS = ("\t", ",", ";", "|")

IsColumnName = Callable[[str], bool]


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    name: str
    header: Row | None
    rows: Iterator[Row]
    """The rows below the header that are not empty. Cells keep their surrounding spaces."""

    def cells(self, row: Row) -> list[str]:
        """The row's trimmed cells, one for each column of the header."""
        cells = [cell.strip() for cell in row.cells]
        width = len(self.header.cells) if self.header else len(cells)
        if any(cells[width:]):
            cause = f"has {len(cells)} cells, but the header has {width}; put quotes around text with a separator"
            raise InputError(cause, self.name, row.line)
        return [*cells[:width], *[""] * (width - len(cells))]


def column_key(name: str) -> str:
    """'Parent ID', 'parent_id' and 'parentId' name the same column."""
    return re.sub(r"[\W_]+", "", name.lower())


def read_table(
    source: Source, kind: str, is_column_name: IsColumnName, limit: limits.Limit, *, in_total: bool
) -> Table:
    """`kind` is csv, tsv, txt or xlsx. The header is the row that has the most known column names."""
    if kind == "xlsx":
        rows = _sheet_rows(source, is_column_name)
    else:
        lines = source.checked_lines(limit, "its size" if in_total else "this row", in_total=in_total)
        sample = list(islice(lines, _ROWS_SAMPLED * 5))
        separator = _separator(sample, kind, is_column_name)
        rows = _text_rows(chain(sample, lines), separator, source.name, limit.value)
    first_rows = list(islice(rows, _ROWS_SAMPLED))
    position, _ = _find_header(first_rows, is_column_name)
    if position is None:
        return Table(source.name, None, chain(first_rows, rows))
    header = first_rows[position]
    body = (row for row in chain(first_rows[position + 1 :], rows) if row.cells != header.cells)
    return Table(source.name, Row(header.line, [cell.strip() for cell in header.cells]), body)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _find_header(rows: list[Row], is_column_name: IsColumnName) -> tuple[int | None, int]:
    best, most_known = None, 0
    for position, row in enumerate(rows):
        known = sum(is_column_name(cell.strip()) for cell in row.cells if 0 < len(cell.strip()) < 80)
        # A lone word such as "Name" straight below rows like its own is data.
        set_apart = position <= 2 and rows[position - 1].line < row.line - 1
        stands_out = known > 1 or set_apart or all(_filled(above) < _filled(row) for above in rows[:position])
        if known > most_known and stands_out and (best is None or _filled(row) >= _filled(rows[best])):
            best, most_known = position, known
    return best, most_known


def _separator(sample: list[str], kind: str, is_column_name: IsColumnName) -> str:
    usual = "," if kind == "csv" else "\t"

    def fit(separator: str) -> tuple[int, int, bool]:
        rows: list[Row] = []
        with suppress(InputError):  # The sample may end inside a quoted cell.
            rows.extend(islice(_text_rows(iter(sample), separator, "", 0), _ROWS_SAMPLED))
        position, known = _find_header(rows, is_column_name)
        widths = Counter(len(row.cells) for row in rows[position or 0 :])
        if position is not None:
            return known, widths[len(rows[position].cells)], separator == usual
        regular = len(widths) == 1 and 1 not in widths and (kind != "txt" or separator == usual)
        return 0, regular, separator == usual

    return max(_SEPARATORS, key=fit)


def _text_rows(lines: Iterator[str], separator: str, name: str, longest: int) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), min(longest, 2**31 - 1)))
    taken: list[str] = []
    put_back: deque[str] = deque()

    def recorded() -> Iterator[str]:
        while line := (put_back.popleft() if put_back else next(lines, "")):
            taken.append(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(recorded(), delimiter=separator, strict=True, skipinitialspace=separator != "\t")

    reader, line = new_reader(), 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if separator != "\t":
                raise InputError(f"a quotation mark is misplaced or not closed ({error})", name, line) from None
            # Tab-separated files are as often written without quoting, and then a quote is just text.
            put_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells, reader = taken[0].rstrip("\r\n").split("\t"), new_reader()
        row = Row(line, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in cells])
        if _filled(row) and not _NOT_A_ROW.fullmatch(taken[0]):
            yield row
        line += len(taken)
        taken.clear()


def _sheet_rows(source: Source, is_column_name: IsColumnName) -> Iterator[Row]:
    """The rows of the sheet with the best header, so that a cover sheet does no harm."""
    import openpyxl

    content = io.BytesIO(source.read(limits.FILE_BYTES, "its size"))
    checked_zip(content, source.name)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        headers = [_find_header(list(islice(_rows_of(s), _ROWS_SAMPLED)), is_column_name) for s in book.worksheets]
        best = max(range(len(headers)), key=lambda number: headers[number][1])
        if len(headers) > 1:
            log.info("%s: reading only the sheet %r.", source.name, book.worksheets[best].title)
        yield from _rows_of(book.worksheets[best])
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(f"cannot be read as a workbook: {first_line(error)}", source.name) from None


def _rows_of(sheet: Any) -> Iterator[Row]:
    # Some programs write wrong dimensions, which would hide rows.
    sheet.reset_dimensions()
    rows = (Row(line, [_as_text(value) for value in row]) for line, row in enumerate(sheet.values, 1))
    return filter(_filled, rows)


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime.datetime):
        value = value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)

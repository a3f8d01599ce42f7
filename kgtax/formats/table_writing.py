"""Writing rows as CSV, TSV or xlsx, so that a spreadsheet shows every cell as text."""

import codecs
import csv
import datetime
import io
from collections.abc import Iterable, Sequence
from typing import IO

from kgtax.errors import InputError
from kgtax.formats.table_reading import FORMULA

Cell = str | int | float


def write_table(rows: Iterable[Sequence[Cell]], kind: str, output: IO[bytes]) -> None:
    if kind == "xlsx":
        _write_workbook(rows, output)
        return
    delimiter = "\t" if kind == "tsv" else ","
    writer = csv.writer(codecs.getwriter("utf-8")(output), delimiter=delimiter)
    for row in rows:
        writer.writerow(f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row)


def _write_workbook(rows: Iterable[Sequence[Cell]], output: IO[bytes]) -> None:
    import xlsxwriter

    # After a failed write, xlsxwriter would leave its archive open.
    whole = io.BytesIO()
    with xlsxwriter.Workbook(whole, {"in_memory": True}) as book:
        # A fixed date makes the same rows give the same bytes.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for line, row in enumerate(rows):
            for column, cell in enumerate(row):
                write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                if cell != "" and write(line, column, cell):
                    raise InputError(f"row {line + 1} has more text or rows than a workbook holds; write CSV")
        sheet.autofit(400)
    output.write(whole.getbuffer())

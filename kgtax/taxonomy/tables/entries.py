"""A table's rows as entries: what each row says of one concept, whatever the layout."""

import logging
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field

from kgtax.errors import InputError
from kgtax.formats.table_reading import Row, Table
from kgtax.formats.terms import looks_like_iri
from kgtax.taxonomy.skos import RETIRED_STATUS
from kgtax.taxonomy.tables.cells import separators_of, split_cell
from kgtax.taxonomy.tables.columns import LINK_PROPERTIES, TEXT_PROPERTIES, Column, recognise_all

log = logging.getLogger(__name__)

_ID_BEFORE_PATH = re.compile(r"(\S+)\s+:\s+(.+)|(\d+)\s+-\s+(.+)", re.DOTALL)
_BULLET = re.compile(r"^[-*•]\s+")
_NOT_SO = ("", "false", "no", "n", "0", "-", "f")

Texts = dict[tuple[str, str], list[str]]
"""Values by role and language."""


@dataclass
class Entry:
    line: int
    uri: str = ""
    id: str = ""
    notations: list[str] = field(default_factory=list)
    texts: Texts = field(default_factory=dict)
    links: dict[str, list[str]] = field(default_factory=dict)
    """Names of other concepts by role, "parent" among them."""
    path: tuple[str, ...] = ()
    """Names from the top down to the concept itself."""
    path_labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The same path in each language."""
    deprecated: bool = False
    proposed: bool = False

    @property
    def key(self) -> str:
        return self.uri or self.id or next(iter(self.notations), "")

    @property
    def label(self) -> str:
        """One label that doesn't depend on the order of the columns."""
        languages = [lang for role, lang in self.texts if role == "label"]
        best = min(languages, key=lambda lang: (lang != "", not lang.startswith("en"), lang), default=None)
        return "" if best is None else self.texts["label", best][0]


def read_entries(table: Table) -> list[Entry]:
    if table.header is None:
        return _headerless_entries(table)
    columns = recognise_all(table.header.cells)
    roles = {column.role for column in columns.values()}
    if not roles & {"label", "level", "path"}:
        cause = f"none of the columns ({', '.join(filter(None, table.header.cells))}) holds labels"
        raise InputError(f"{cause}; head one 'label', 'path' or 'level 1'", table.name, table.header.line)
    if ignored := [name for p, name in enumerate(table.header.cells) if name and p not in columns]:
        log.info("%s: ignoring the columns %s.", table.name, ", ".join(map(repr, ignored)))
    _refuse_twins(table.header, columns, table.name)
    rows = [(row.line, table.cells(row)) for row in _content(table)]
    entries = [_entry(line, cells, columns) for line, cells in rows]
    if all(re.fullmatch(r"\d+\.0", entry.id) for entry in entries):
        for entry in entries:
            entry.id = entry.id.removesuffix(".0")
    if entries and not entries[-1].label and entries[-1].key.lower() in ("total", "sum", "count"):
        del entries[-1], rows[-1]
    if "parent" in roles and "label" in roles:
        for entry in entries:
            entry.path = ()
    elif "level" in roles:
        _place_by_levels(entries, [cells for _, cells in rows], columns, table.name)
    elif "path" not in roles and any(" > " in entry.label for entry in entries):
        for entry in entries:
            entry.path_labels = {lang: _path(v[0]) for (role, lang), v in entry.texts.items() if role == "label"}
            entry.path = _path(entry.label)
            entry.texts = {key: values for key, values in entry.texts.items() if key[0] != "label"}
    elif "path" not in roles and "depth" in roles:
        position = next(p for p, column in columns.items() if column.role == "depth")
        if all(cells[position].isdecimal() for _, cells in rows):
            _place_by_depth(entries, [int(cells[position]) for _, cells in rows])
    return entries


def _refuse_twins(header: Row, columns: dict[int, Column], name: str) -> None:
    seen: dict[Column, str] = {}
    for position, column in columns.items():
        if column.role in ("uri", "id", "label", "path", "level") and column in seen:
            cause = f"both {seen[column]!r} and {header.cells[position]!r} could be the {column.role} column"
            raise InputError(f"{cause}; rename or remove one", name, header.line)
        seen[column] = header.cells[position]


def _content(table: Table) -> list[Row]:
    """The rows that aren't comments, with text that looks the same spelt the same."""
    return [
        Row(row.line, [unicodedata.normalize("NFC", cell.replace("\xa0", " ")) for cell in row.cells])
        for row in table.rows
        if not (row.cells[0].startswith("# ") or row.cells == ["#"])
    ]


def _path(cell: str) -> tuple[str, ...]:
    return tuple(split_cell(cell, ">"))


def _entry(line: int, cells: list[str], columns: dict[int, Column]) -> Entry:
    entry = Entry(line)
    for position, (role, lang, _) in columns.items():
        if not (cell := cells[position]):
            continue
        if role == "uri":
            entry.uri = cell.removeprefix("<").removesuffix(">")
        elif role == "id":
            entry.id = cell
        elif role == "notation":
            entry.notations += split_cell(cell, separators_of(role))
        elif role == "path":
            entry.path = _path(cell)
        elif role == "label":
            entry.texts[role, lang] = [cell]
        elif role in TEXT_PROPERTIES:
            entry.texts.setdefault((role, lang), []).extend(split_cell(cell, separators_of(role)))
        elif role in LINK_PROPERTIES or (role == "parent" and role not in entry.links):
            entry.links.setdefault(role, []).extend(split_cell(cell, separators_of(role)))
        elif role == "deprecated":
            entry.deprecated |= cell.lower() not in _NOT_SO
        elif role == "status":
            entry.deprecated |= RETIRED_STATUS.fullmatch(cell) is not None
            entry.proposed = cell.lower() == "proposed"
    return entry


def _place_by_levels(entries: list[Entry], rows: list[list[str]], columns: dict[int, Column], name: str) -> None:
    """Empty cells on the left repeat the row above, as in an indented sheet or merged cells."""
    positions: dict[str, list[int]] = defaultdict(list)
    for position, column in sorted(columns.items(), key=lambda item: item[1].level):
        if column.role == "level":
            positions[column.lang].append(position)
    main = min(positions, key=lambda lang: (lang != "", not lang.startswith("en"), lang))
    for lang, level_positions in positions.items():
        above: list[str] = []
        for entry, cells in zip(entries, rows, strict=True):
            names = [cells[position] for position in level_positions]
            while names and not names[-1]:
                names.pop()
            indent = next((n for n, cell in enumerate(names) if cell), 0)
            if lang == main and (indent > len(above) or not all(names[indent:])):
                cause = f"{names[-1]!r} has an empty level above it; fill it in, or move the name left"
                raise InputError(cause, name, entry.line)
            above = above[:indent] + names[indent:] if names else above
            entry.path_labels[lang] = tuple(above) if names else ()
    for entry in entries:
        entry.path = entry.path_labels[main]


def _place_by_depth(entries: list[Entry], depths: list[int]) -> None:
    """An outline: each row lies under the nearest row above it that is less deep."""
    above: list[tuple[int, Entry]] = []
    for entry, depth in zip(entries, depths, strict=True):
        while above and above[-1][0] >= depth:
            above.pop()
        entry.path = (*(above[-1][1].path if above else ()), entry.key or entry.label)
        above.append((depth, entry))


def _headerless_entries(table: Table) -> list[Entry]:
    rows = _content(table)
    filled = [[cell.strip() for cell in row.cells if cell.strip()] for row in rows]
    has_paths = any(" > " in cell for cells in filled for cell in cells)
    with_iris = sum(looks_like_iri(cells[0].lstrip("<")) and len(cells) > 1 for cells in filled)
    if with_iris and not has_paths:
        annif = {0: Column("uri"), 1: Column("label"), 2: Column("notation")}
        return [_entry(row.line, [*map(str.strip, row.cells), "", ""], annif) for row in rows]
    entries = []
    for row, cells in zip(rows, filled, strict=True):
        if len(cells) > (2 if has_paths else 1):
            cause = "no row names the columns; add a header such as 'id, parent, label' or 'level 1, level 2'"
            raise InputError(cause, table.name, rows[0].line)
        if len(cells) == 1 and (parts := _ID_BEFORE_PATH.fullmatch(cells[0])):
            cells = [parts[1] or parts[3], parts[2] or parts[4]]
        entries.append(Entry(row.line, id=cells[0] if len(cells) == 2 else "", path=_path(cells[-1])))
    if not has_paths:
        for entry in entries:
            entry.texts["label", ""] = [_BULLET.sub("", " > ".join(entry.path), count=1) if entry.path else ""]
        lines = ["\t".join(row.cells).expandtabs() for row in rows]
        _place_by_depth(entries, [len(line) - len(line.lstrip()) for line in lines])
    return entries

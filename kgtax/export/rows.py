"""Results as rows: for a spreadsheet, and for reading in a terminal."""

from collections.abc import Iterable, Iterator
from typing import IO

from kgtax.classify.results import Result, Suggestion
from kgtax.formats.rendering import printable
from kgtax.formats.table_writing import Cell

_COLUMNS = ("id", "rank", "uri", "notation", "label", "score", "path", "taxonomy", "passage", "matched_label")


def spreadsheet_rows(results: Iterable[Result]) -> Iterator[list[Cell]]:
    """A row for each concept, and one with only its id for a document that has none."""
    yield list(_COLUMNS)
    for result in results:
        if not result.concepts:
            yield [result.id, *[""] * (len(_COLUMNS) - 1)]
        for rank, found in enumerate(result.concepts, 1):
            path = " > ".join([*found.ancestors, found.label])
            evidence = (found.evidence.passage, found.evidence.label) if found.evidence else ("", "")
            concept: list[Cell] = [found.uri, found.notation or "", found.label, found.score, path]
            yield [result.id, rank, *concept, found.run.taxonomy, *evidence]


def write_terminal_table(results: Iterable[Result], output: IO[bytes]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(force_terminal=output.isatty(), highlight=False, width=None if output.isatty() else 120)

    def described(found: Suggestion, name_taxonomy: bool) -> Text:
        above = "".join(f"{label} > " for label in found.ancestors)
        text = Text.assemble((_inline(above), "dim"), (_inline(found.label), "bold"))
        if name_taxonomy:
            text.append(f"  [{_inline(found.run.taxonomy)}]", "dim")
        if why := found.evidence:
            text.append(f"\n{why.via} “{_inline(why.label)}”, by {why.match}: {_inline(why.passage)}", "italic")
        return text

    for result in results:
        opening = " ".join(result.document.text[:300].split())
        heading = Text.assemble((_inline(result.id), "bold cyan"), "  ", (_inline(opening), "dim"))
        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for found in result.concepts:
            table.add_row(f"{found.score:.2f}", described(found, len(result.paths) > 1))
        with console.capture() as captured:
            console.print(heading, no_wrap=True, overflow="ellipsis")
            console.print(table if result.concepts else "  no concepts")
        lines = (line.rstrip() for line in captured.get().splitlines())
        output.write("\n".join([*lines, "", ""]).encode())
        output.flush()


def _inline(text: str) -> str:
    return printable(text.replace("\n", " ").replace("\t", " "))

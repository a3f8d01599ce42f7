"""Several values in one cell. A backslash makes a separator part of the value."""

import re
from collections.abc import Iterable

_ESCAPED = re.compile(r"\\([\\|;>])")


def split_cell(cell: str, separators: str) -> list[str]:
    values = re.findall(rf"(?:\\[\\|;>]|[^{re.escape(separators)}])+", cell)
    return [_ESCAPED.sub(r"\1", value.strip()) for value in values if value.strip()]


def join_cell(values: Iterable[str], separators: str) -> str:
    """The inverse of `split_cell`. The first separator is the one written."""
    special = re.compile(rf"[{re.escape(separators)}]|\\(?=[\\|;>])")
    return f" {separators[0]} ".join(special.sub(r"\\\g<0>", value) for value in values)


def separators_of(role: str) -> str:
    """Prose has semicolons of its own; lists of names don't."""
    return "|" if role in ("label", "definition", "scope_note", "notation") else "|;"

"""How long jobs report progress. The library is silent; the command line installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _silent(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda count: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def progress(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    return display.get()(description, total)

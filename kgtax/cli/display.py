"""Messages and progress bars, on standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kgtax import progress

# A job that is over sooner shows no bar. Without a terminal, a line is logged now and then instead.
_BAR_AFTER_SECONDS, _LINE_EVERY_SECONDS = 1.0, 30.0


class Display(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._bars: Any = None

    def install(self) -> None:
        logger = logging.getLogger("kgtax")
        logger.handlers, logger.propagate = [self], False
        logger.setLevel(logging.INFO)
        progress.display.set(self._track)

    def emit(self, record: logging.LogRecord) -> None:
        from kgtax.formats.rendering import printable

        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)

    def stop_bars(self) -> None:
        if self._bars is not None:
            self._bars.stop()

    @contextmanager
    def _track(self, description: str, total: int | None) -> Iterator[progress.Advance]:
        done, task, shown = 0, None, time.monotonic()

        def advance(count: int) -> None:
            nonlocal done, task, shown
            done += count
            waited = time.monotonic() - shown
            if task is not None:
                self._bars.update(task, completed=done)
            elif waited > _BAR_AFTER_SECONDS and done != total and sys.stderr.isatty():
                task = self._started_bars().add_task(description, total=total, completed=done)
            elif waited > _LINE_EVERY_SECONDS:
                shown = time.monotonic()
                print(f"{description}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr)

        try:
            yield advance
        finally:
            if task is not None:
                self._bars.remove_task(task)
                if not self._bars.tasks:
                    self.stop_bars()

    def _started_bars(self) -> Any:
        from rich import progress as bars
        from rich.console import Console

        if self._bars is None:
            columns = ("{task.description}", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
            self._bars = bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._bars.start()
        return self._bars

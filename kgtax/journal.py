"""What a long run has chosen so far, so that the same command can go on after an interruption."""

import json
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kgtax.cache import KeyValueCache, digest
from kgtax.formats.reading import StrPath

log = logging.getLogger(__name__)

# A run that ends sooner leaves nothing behind.
_SECONDS_WORTH_KEEPING = 3


class Journal:
    """Entries are found by the text and the run's settings, so none can be stale, whatever has been edited."""

    def __init__(self, path: Path) -> None:
        self.path, self._entries = path, KeyValueCache(path)
        self._resuming, self._start = path.exists(), time.monotonic()
        self._unsaved: dict[str, bytes] = {}

    def recall(self, run: str, texts: Sequence[str]) -> dict[str, Any]:
        if not self._resuming:
            return {}
        keys = {digest(run, text): text for text in texts}
        return {keys[key]: json.loads(entry) for key, entry in self._entries.get(list(keys)).items()}

    def record(self, run: str, entries: Mapping[str, Any]) -> None:
        self._unsaved |= {digest(run, text): json.dumps(entry).encode() for text, entry in entries.items()}
        if self._unsaved and time.monotonic() - self._start > _SECONDS_WORTH_KEEPING:
            self._entries.put(self._unsaved)
            self._unsaved = {}


@contextmanager
def journal_for(output: StrPath | None) -> Iterator[Journal | None]:
    """It lies beside the output until that is whole. A pipe or a device has none."""
    if (
        output is None
        or output == "-"
        or (Path(output).exists() and not (Path(output).is_file() or Path(output).is_dir()))
    ):
        yield None
        return
    target = Path(output).resolve()
    journal = Journal(target.with_name(f".{target.name[:200]}.resume"))
    if journal.path.exists():
        log.info("Going on from an interrupted run.")
    try:
        yield journal
    except BaseException:
        if journal.path.exists():
            log.info("The work so far is kept in %s. Run the command again to go on.", journal.path)
        raise
    journal.path.unlink(missing_ok=True)

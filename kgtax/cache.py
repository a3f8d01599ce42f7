"""Where converted models, vectors and LLM answers are kept between runs."""

import atexit
import functools
import hashlib
import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

log = logging.getLogger(__name__)

_KEYS_PER_QUERY = 500


def cache_folder(kind: str) -> Path:
    root = os.environ.get("KGTAX_CACHE") or platformdirs.user_cache_dir("kgtax")
    return _usable(Path(root) / kind)


@functools.cache
def _usable(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.warning("Cannot write the cache in %s (%s); set KGTAX_CACHE to keep one.", folder, error.strerror)
        folder = Path(tempfile.mkdtemp(prefix="kgtax-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def digest(*parts: str) -> str:
    """A name for the content: the same on every machine and in every release."""
    return hashlib.sha256("\x00".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]


class KeyValueCache:
    """Bytes by key in one SQLite file, safe for several processes. A failure only costs time."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @classmethod
    def named(cls, kind: str, name: str) -> KeyValueCache:
        return cls(cache_folder(kind) / f"{name}.sqlite")

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with self._failures_forgiven(), self._connection() as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(some))
                found.update(database.execute(f"SELECT key, value FROM entries WHERE key IN ({marks})", some))
        return found

    def put(self, entries: Mapping[str, bytes]) -> None:
        with self._failures_forgiven(), self._connection() as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            database.execute("PRAGMA page_size = 32768")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)")
            yield database

    @contextmanager
    def _failures_forgiven(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            log.warning("Going on without the cache %s: %s.", self._path, error)
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self._path.unlink(missing_ok=True)

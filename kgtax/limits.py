"""Sizes past which input is refused. Each is set by an environment variable."""

import os
from dataclasses import dataclass

from kgtax.errors import InputError, LimitError

# People write a huge time-out to mean "for ever", and the system's timers overflow at 25 days.
LONGEST_WAIT_SECONDS = 86_400


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        setting = os.environ.get(self.variable, str(self.default))
        if not setting.isdecimal():
            raise InputError(f"{self.variable} must be a whole number, not {setting!r}")
        return min(int(setting), LONGEST_WAIT_SECONDS) if self.unit == "seconds" else int(setting)

    def check(self, amount: float, what: str, source: object, line: int | None = None) -> None:
        if amount > self.value:
            cause = f"{what} is past the limit of {self.value:,} {self.unit} (set {self.variable} to raise it)"
            raise LimitError(cause, source, line)


FILE_BYTES = Limit("KGTAX_MAX_FILE_BYTES", 4 * 2**30, "bytes")
DOCUMENT_BYTES = Limit("KGTAX_MAX_DOCUMENT_BYTES", 20_000_000, "bytes")
TRAINING_DOCUMENTS = Limit("KGTAX_MAX_TRAINING_DOCUMENTS", 20_000, "documents")
DEPTH = Limit("KGTAX_MAX_DEPTH", 200, "levels")
COMPRESSION_RATIO = Limit("KGTAX_MAX_COMPRESSION_RATIO", 300, "to 1")
XML_ENTITY_LENGTH = Limit("KGTAX_MAX_XML_ENTITY_LENGTH", 10_000, "characters")

SHARD_DOCUMENTS = Limit("KGTAX_MAX_SHARD_DOCUMENTS", 100_000, "documents")
CORES = Limit("KGTAX_MAX_CORES", 4096, "cores")

REQUEST_BYTES = Limit("KGTAX_MAX_REQUEST_BYTES", 25_000_000, "bytes")
REQUESTS = Limit("KGTAX_MAX_REQUESTS", 256, "requests")
SUGGESTIONS = Limit("KGTAX_MAX_SUGGESTIONS", 200_000, "suggestions")
QUERY_SECONDS = Limit("KGTAX_MAX_QUERY_SECONDS", 30, "seconds")
QUERY_ROWS = Limit("KGTAX_MAX_QUERY_ROWS", 1_000_000, "rows")
QUERY_BYTES = Limit("KGTAX_MAX_QUERY_BYTES", 2**30, "bytes")
STORE_MEMORY = Limit("KGTAX_MAX_STORE_MEMORY", 8 * 2**30, "bytes")

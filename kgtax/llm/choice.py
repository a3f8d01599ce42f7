"""Which language model the user chose. Without an address, nothing leaves the machine."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from kgtax.errors import InputError

if TYPE_CHECKING:
    from kgtax.llm.chat import LanguageModel

SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


@dataclass(frozen=True)
class Llm:
    model: str | None = None
    """The server's name for it or, without a server, a hub name or folder."""
    url: str | None = None
    timeout: float = 120
    concurrency: int = 4

    def __post_init__(self) -> None:
        if self.timeout <= 0 or self.concurrency < 1:
            raise InputError("--llm-timeout and --llm-concurrency must be more than 0")

    @property
    def server(self) -> str | None:
        url = (self.url or os.environ.get("KGTAX_LLM_URL") or os.environ.get("OPENAI_BASE_URL") or "").strip()
        if url and not _is_web_address(url):
            raise InputError("the LLM's address must be like http://localhost:8080/v1")
        return url or None

    @property
    def named(self) -> str | None:
        return self.model or os.environ.get("KGTAX_LLM") or (os.environ.get("OPENAI_MODEL") if self.server else None)

    # In quotes, so that a notebook can show the signature before the models' code is imported.
    def open(self, device: str = "auto") -> "LanguageModel":  # noqa: UP037
        if self.server:
            from kgtax.llm.remote import RemoteModel

            return RemoteModel(self.server, self.named, self.timeout, self.concurrency)
        from kgtax.llm.local import LocalModel

        try:
            return LocalModel(self.named or SMALL_MODEL, device)
        except InputError as error:
            if not error.cause.startswith("unknown model"):
                raise
            raise InputError(f"{error.cause}; for a model on a server, give its address with --llm-url") from None


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False

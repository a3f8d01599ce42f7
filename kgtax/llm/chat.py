"""What the rest of kgtax knows about a language model."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from kgtax.cache import digest
from kgtax.formats.rendering import Templates

_ROLE_LINE = re.compile(r"^### (system|user|assistant)[ \t]*$", re.MULTILINE)
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Json:
    """The form of a server's answer."""

    schema: Mapping[str, Any]


@dataclass(frozen=True)
class Names:
    """A list with commas. This form and those below are for the model in this process, which is held to them."""

    least: int
    most: int
    not_opening_with: str = ""
    """Left alone, a small model answers with the name that it was asked about, and then loops."""


@dataclass(frozen=True)
class OneOf:
    """Each option must begin with a token of its own."""

    options: tuple[str, ...]


@dataclass(frozen=True)
class Line:
    pass


Form = Json | Names | OneOf | Line


@dataclass(frozen=True)
class Prompt:
    messages: tuple[dict[str, str], ...]
    form: Form
    most_tokens: int

    @classmethod
    def from_template(cls, templates: Templates, name: str, form: Form, most_tokens: int, **values: object) -> Prompt:
        """A line such as "### user" starts a message. The values are made single lines, so none can pose as one."""
        opening, *parts = _ROLE_LINE.split(templates.render(name, **_flattened(values)))
        turns = [("user", opening), *zip(parts[::2], parts[1::2], strict=True)]
        return cls(tuple({"role": r, "content": text.strip()} for r, text in turns if text.strip()), form, most_tokens)

    @property
    def hash(self) -> str:
        return digest(json.dumps([self.messages, asdict(self.form)]))

    @property
    def estimated_tokens(self) -> int:
        return sum(len(message["content"]) for message in self.messages) // _CHARACTERS_PER_TOKEN

    def __str__(self) -> str:
        return "\n".join(f"### {message['role']}\n{message['content']}" for message in self.messages)


def _flattened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _flattened(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_flattened(item) for item in value]
    return " ".join(value.split()).lstrip("#") if isinstance(value, str) else value


@dataclass(frozen=True)
class Failure:
    cause: str


Understood = Callable[[int, str], bool]
"""Whether a text is an answer to the prompt at that position."""


class LanguageModel(Protocol):
    name: str
    """Safe to publish: it holds no address, path or key."""
    identity: str
    """With a prompt, it fixes the answer that may be reused."""
    in_process: bool
    is_small: bool
    """Whether it is known to be too small to take at its word."""

    def complete(self, prompts: Sequence[Prompt], understood: Understood) -> Iterator[tuple[int, str | Failure]]:
        """Each prompt's position and answer, as they arrive."""
        ...

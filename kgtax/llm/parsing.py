"""Finding the JSON in what a model wrote."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic_core import from_json

_THINKING = re.compile(r"\A.*</think(ing)?>|<think(ing)?>.*", re.DOTALL)
_OPENING = re.compile(r"[{\[]")
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_MOST_ATTEMPTS = 20


def without_thinking(text: str) -> str:
    return _THINKING.sub("", text).strip()


def json_values(text: str) -> Iterator[Any]:
    """What may be the answer, likeliest first. Text around it is ignored; of a cut one, the whole parts are kept."""
    text = _TRAILING_COMMA.sub("", without_thinking(text))
    for opening in islice(_OPENING.finditer(text), _MOST_ATTEMPTS):
        try:
            value = from_json(text[opening.start() :].encode(errors="replace"), allow_partial=True)
        except ValueError:
            continue
        if value:
            yield value

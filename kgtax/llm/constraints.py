"""Which token a small model may write next, so that its answer has the form that was asked for."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgtax.llm.chat import Form, Names, OneOf

_PART_OF_A_NAME = re.compile(r" ?[\w'&/+\ufffd-]*")
_MOST_WORDS = 5


class Vocabulary:
    def __init__(self, tokenizer: Any, size: int) -> None:
        self._tokenizer = tokenizer
        known = min(size, len(tokenizer))
        pieces = tokenizer.batch_decode([[token] for token in range(known)]) + [""] * (size - known)
        self._ends = np.array(["\n" in piece for piece in pieces])
        self._ends[tokenizer.all_special_ids] = True
        self._stops = self._ends | np.array([piece == "." for piece in pieces])
        self._folded = np.array([piece.strip().casefold() if len(piece) > 2 else "\n" for piece in pieces])
        self._commas = np.array([piece == "," for piece in pieces])
        self._in_names = np.array([bool(piece and _PART_OF_A_NAME.fullmatch(piece)) for piece in pieces]) & ~self._ends

    def next_token(self, form: Form, written: list[int], logits: NDArray[np.float32]) -> int | None:
        """The likeliest token that the form allows, or None at the answer's end."""
        if isinstance(form, OneOf):
            return None if written else max(self._openings(form), key=logits.__getitem__)
        if isinstance(form, Names):
            return self._next_of_names(form, written, logits)
        token = int(logits.argmax())
        return None if self._ends[token] else token

    def _next_of_names(self, form: Names, written: list[int], logits: NDArray[np.float32]) -> int | None:
        *earlier, current = (name.strip().casefold() for name in self._tokenizer.decode(written).split(","))
        # A small model that has begun to repeat itself does not recover.
        if len(set(earlier)) < len(earlier) or len(earlier) >= form.most or len(current.split()) > _MOST_WORDS:
            return None
        allowed = self._in_names | self._commas | self._stops if current else self._in_names
        if not written and form.not_opening_with:
            allowed = allowed & ~np.strings.startswith(form.not_opening_with.casefold(), self._folded)
        token = int(np.where(allowed, logits, -np.inf).argmax())
        if self._stops[token] or self._commas[token]:
            wants_more = self._commas[token] or len(earlier) + 1 < form.least
            return int(self._commas.argmax()) if wants_more else None
        return token

    def text(self, form: Form, written: list[int]) -> str:
        if isinstance(form, OneOf):
            return form.options[self._openings(form).index(written[0])]
        text = str(self._tokenizer.decode(written)).strip()
        if isinstance(form, Names):
            return ", ".join(name.strip() for name in text.split(",") if 0 < len(name.split()) <= _MOST_WORDS)
        return text

    def _openings(self, form: OneOf) -> list[int]:
        return [
            self._tokenizer.encode(option, add_special_tokens=False)[-1 if option.isdigit() else 0]
            for option in form.options
        ]

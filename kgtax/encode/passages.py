"""Cutting a long text into passages that each fit the encoder."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from tokenizers import Tokenizer

Span = tuple[int, int]

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\s*\n\s*")
_WORD_END = re.compile(r"\s+")
# A passage tokenised by itself can come out a little longer than it was inside the text.
_SLACK = 2


class Splitter:
    def __init__(self, tokenizer: Tokenizer, max_tokens: int, prompt: str) -> None:
        """The tokenizer must neither pad nor truncate. It is never reconfigured, so threads can share it."""
        self._tokenizer, self._prompt = tokenizer, prompt
        self.max_tokens = max_tokens
        self._room = max(max_tokens - len(self._tokenizer.encode(prompt)), _SLACK + 1)

    def with_length(self, max_tokens: int) -> Splitter:
        return Splitter(self._tokenizer, max_tokens, self._prompt)

    def token_ids(self, texts: list[str]) -> list[list[int]]:
        """What the encoder reads of each text, which must have its prompt."""
        room = self.max_tokens - self._tokenizer.num_special_tokens_to_add(is_pair=False)
        token_ids = []
        for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False):
            encoding.truncate(room)
            token_ids.append(self._tokenizer.post_process(encoding).ids or [0])
        return token_ids

    def split(self, texts: Sequence[str]) -> list[list[Span]]:
        """For each text, spans of similar length that cover it, ending with sentences where they can."""
        encodings = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        return [
            [(0, len(text))]
            if len(encoding) <= self._room
            else _split(text, [start for start, _ in encoding.offsets], self._room - _SLACK)
            for text, encoding in zip(texts, encodings, strict=True)
        ]


def _split(text: str, token_starts: list[int], room: int) -> list[Span]:
    spans, start, first_token = [], 0, 0
    while (remaining := len(token_starts) - first_token) > room:
        even = math.ceil(remaining / math.ceil(remaining / room))
        earliest, ideal, latest = (token_starts[first_token + n] for n in (math.ceil(even * 0.7), even, room))
        cuts = [end.start() for end in SENTENCE_END.finditer(text, earliest, latest)]
        cuts = cuts or [end.start() for end in _WORD_END.finditer(text, earliest, latest)] or [ideal]
        cut = min(cuts, key=lambda position: abs(position - ideal))
        if cut <= start:  # One character made more tokens than a passage holds.
            cut = start + 1
        spans.append((start, cut))
        start = cut
        first_token = max(bisect_left(token_starts, cut), bisect_right(token_starts, spans[-1][0]))
    return [*spans, (start, len(text))] if start < len(text) else spans

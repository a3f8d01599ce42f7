"""Letting a language model choose among the best few concepts, for the documents where they are close."""

import logging
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from kgtax.classify.selection import RERANKED, Pick, Reorder
from kgtax.formats.rendering import Templates
from kgtax.llm.asking import ask
from kgtax.llm.chat import Failure, Json, OneOf, Prompt
from kgtax.llm.choice import Llm
from kgtax.llm.parsing import json_values
from kgtax.taxonomy.labels import as_words
from kgtax.taxonomy.model import Taxonomy

log = logging.getLogger(__name__)

# A document is uncertain when its second concept has this share of the best's score, and it is not off topic.
_CLOSE, _LEAST_SCORE = 0.4, 0.05
_CHARACTERS_SHOWN, _LONGEST_NOTE = 3000, 200
_MOST_TOKENS = 50
_NUMBER = re.compile(r"\D{0,40}(\d)\b\D*")


def is_uncertain(scores: Sequence[float]) -> bool:
    return len(scores) > 1 and scores[0] >= _LEAST_SCORE and scores[1] >= _CLOSE * scores[0]


class Reranker:
    def __init__(self, llm: Llm, device: str = "auto") -> None:
        self._model, self._templates = llm.open(device), Templates()
        self.name = self._model.name
        self.documents = self.asked = self.failed = 0

    def for_texts(self, taxonomy: Taxonomy, texts: Sequence[str]) -> Reorder:
        return partial(self._reorder, taxonomy, texts)

    def _reorder(self, taxonomy: Taxonomy, texts: Sequence[str], best: list[list[Pick]]) -> list[list[Pick]]:
        """The chosen concept takes the best score, and those that it passes each move down one."""
        rows = [row for row, picks in enumerate(best) if is_uncertain([score for _, score in picks])]
        options = [[number for number, _ in best[row][:RERANKED]] for row in rows]
        prompts = [self._prompt(taxonomy, texts[row], numbers) for row, numbers in zip(rows, options, strict=True)]
        replies = ask(self._model, prompts, lambda n, text: _choice(text, len(options[n])) is not None)
        self.documents, self.asked = self.documents + len(best), self.asked + len(rows)
        reordered = list(best)
        for row, numbers, reply in zip(rows, options, replies, strict=True):
            if isinstance(reply, Failure):
                if not self.failed:
                    log.warning("A document keeps its order, because the LLM failed: %s.", reply.cause)
                self.failed += 1
                continue
            order, scores = (list(column) for column in zip(*best[row], strict=True))
            order.insert(0, order.pop(_choice(reply.text, len(numbers)) or 0))
            reordered[row] = list(zip(order, scores, strict=True))
        return reordered

    def _prompt(self, taxonomy: Taxonomy, text: str, numbers: list[int]) -> Prompt:
        concepts, places = taxonomy.concepts, range(1, len(numbers) + 1)
        options = [
            {
                "path": " > ".join(as_words(concepts[n].label) for n in taxonomy.hierarchy.main_path(number)[-3:]),
                "note": " ".join(concepts[number].definitions + concepts[number].scope_notes)[:_LONGEST_NOTE],
            }
            for number in numbers
        ]
        best = {"best": {"type": "integer", "enum": list(places)}}
        schema = {"type": "object", "properties": best, "required": ["best"], "additionalProperties": False}
        form = OneOf(tuple(map(str, places))) if self._model.in_process else Json(schema)
        values = {"text": text[:_CHARACTERS_SHOWN], "options": options, "as_json": not self._model.in_process}
        return Prompt.from_template(self._templates, "rerank.prompt.j2", form, _MOST_TOKENS, **values)

    def summary(self) -> dict[str, Any]:
        return {"llm": {"model": self.name, "asked": self.asked, "failed": self.failed}}


def _choice(text: str, options: int) -> int | None:
    """The position of the option that the text names."""
    named = [str(value.get("best")) for value in json_values(text) if isinstance(value, dict)]
    named += [found[1]] if (found := _NUMBER.fullmatch(text)) else []
    return next((int(name) - 1 for name in named if name in map(str, range(1, options + 1))), None)

"""Asking through a cache, so that no answer is paid for twice."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from kgtax.cache import KeyValueCache, digest
from kgtax.llm.chat import Failure, LanguageModel, Prompt, Understood
from kgtax.progress import progress


class Answer(NamedTuple):
    text: str
    time: str
    """When the model gave it, as an xsd:dateTime."""


def ask(
    model: LanguageModel, prompts: Sequence[Prompt], understood: Understood = lambda *_: True
) -> list[Answer | Failure]:
    """Each answer is saved as it arrives. Failures are not, so the next run asks again."""
    cache = KeyValueCache.named("answers", digest(model.identity))
    hashes = [prompt.hash for prompt in prompts]
    known: dict[str, Answer | Failure] = {key: Answer(*json.loads(saved)) for key, saved in cache.get(hashes).items()}
    missing = list({key: position for position, key in enumerate(hashes) if key not in known}.values())
    if missing:
        with progress(f"Asking {model.name}", len(missing)) as advance:
            arriving = model.complete([prompts[p] for p in missing], lambda n, text: understood(missing[n], text))
            for number, reply in arriving:
                key = hashes[missing[number]]
                if isinstance(reply, Failure):
                    known[key] = reply
                else:
                    known[key] = Answer(reply, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
                    cache.put({key: json.dumps(known[key]).encode()})
                advance(1)
    return [known[key] for key in hashes]

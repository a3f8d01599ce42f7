"""The augmenters that run a model: translation to German and back, and a masked language model."""

import functools
import json
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from kgtax.cache import KeyValueCache, digest
from kgtax.encode.device import choose_device
from kgtax.encode.hub import ModelFiles, locate_model
from kgtax.encode.passages import SENTENCE_END
from kgtax.errors import InputError
from kgtax.learn.pbt_flow.words import Editable
from kgtax.progress import progress

ENGLISH_MASKED_LM = "distilbert/distilbert-base-uncased"
MULTILINGUAL_MASKED_LM = "google-bert/bert-base-multilingual-cased"

_BATCH, _LONGEST_SENTENCE = 32, 500
# Pieces of text on each side of a masked word: 12 words and what is between them.
_CONTEXT = 24
_GUESSES = 8


def back_translated(names: Sequence[str], device: str, texts: Sequence[str]) -> list[str]:
    by_text = [
        [part for s in SENTENCE_END.split(text) for part in textwrap.wrap(s, _LONGEST_SENTENCE)] for text in texts
    ]
    sentences = [sentence for some in by_text for sentence in some]
    for name, way in ((names[0], "English to German"), (names[-1], "German to English")):
        try:
            files = locate_model(name)
        except InputError as error:
            raise InputError(f"{error}; --translator names another, such as google/flan-t5-base") from None
        sentences = _cached(f"Translating {way}", files, sentences, functools.partial(_translate, files, device, way))
    translated = iter(sentences)
    return [" ".join(next(translated) for _ in some) for some in by_text]


def filled_in(seed: int, name: str, device: str, texts: Sequence[str]) -> list[str]:
    files, edited = locate_model(name), [Editable(text, seed, "mlm") for text in texts]
    gaps = [(text, place) for text in edited for place in text.choose()]
    contexts = [
        json.dumps(["".join(text.pieces[max(0, at - _CONTEXT) : at]), "".join(text.pieces[at + 1 : at + 1 + _CONTEXT])])
        for text, at in gaps
    ]
    guesses = _cached("Replacing words", files, contexts, functools.partial(_guess, files, device))
    for (text, place), words in zip(gaps, guesses, strict=True):
        if others := [word for word in words.split() if word.lower() != text.pieces[place].lower()][:3]:
            text.replace(place, text.chance.choice(others))
    return list(map(str, edited))


def _cached(task: str, files: ModelFiles, inputs: Sequence[str], run: Callable[[list[str]], list[str]]) -> list[str]:
    cache = KeyValueCache.named("augmented", digest(files.revision, task))
    known = cache.get([digest(text) for text in set(inputs)])
    missing = sorted({text for text in inputs if digest(text) not in known}, key=lambda text: (len(text), text))
    with progress(task, len(missing)) as advance:
        for some in (missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)):
            fresh = {digest(text): made.encode() for text, made in zip(some, run(some), strict=True)}
            cache.put(fresh)
            known |= fresh
            advance(len(some))
    return [known[digest(text)].decode() for text in inputs]


@functools.lru_cache(maxsize=1)
def _load(files: ModelFiles, device: str, kind: str) -> tuple[Any, Any]:
    from kgtax.encode.pretrained import load_pretrained

    return load_pretrained(files, choose_device(device), kind)


def _translate(files: ModelFiles, device: str, way: str, sentences: list[str]) -> list[str]:
    model, tokenizer = _load(files, device, "AutoModelForSeq2SeqLM")
    prefix = f"translate {way}: " if "t5" in model.config.model_type else ""
    inputs = tokenizer([prefix + sentence for sentence in sentences], padding=True, return_tensors="pt").to(
        model.device
    )
    longest = 2 * inputs["input_ids"].shape[1]
    outputs = model.generate(**inputs, num_beams=1, do_sample=False, max_length=longest)
    return list(tokenizer.batch_decode(outputs, skip_special_tokens=True))


def _guess(files: ModelFiles, device: str, contexts: list[str]) -> list[str]:
    """The likeliest whole words for each gap, with spaces between them."""
    import torch

    model, tokenizer = _load(files, device, "AutoModelForMaskedLM")
    mask = tokenizer.mask_token
    sides = [[side.replace(mask, " ") for side in json.loads(context)] for context in contexts]
    texts = [f"{before[-200:]}{mask}{after[:200]}" for before, after in sides]
    inputs = tokenizer(texts, padding=True, return_tensors="pt").to(model.device)
    gaps = (inputs["input_ids"] == tokenizer.mask_token_id).int().argmax(1)
    # The last layer is as wide as the vocabulary, so it runs on the gaps alone.
    hook = model.get_output_embeddings().register_forward_pre_hook(lambda _, given: given[0][range(len(gaps)), gaps])
    with hook, torch.inference_mode():
        best = model(**inputs).logits.topk(_GUESSES).indices.tolist()
    guesses = [[tokenizer.decode([token]).strip() for token in tokens] for tokens in best]
    return [" ".join(word for word in words if word.isalpha() and len(word) > 2) for words in guesses]

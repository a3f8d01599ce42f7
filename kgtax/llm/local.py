"""A small chat model in this process: batched, greedy, and held to the form of the answer."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import takewhile
from typing import Any

from kgtax.encode.device import choose_device
from kgtax.encode.hub import locate_model
from kgtax.errors import InputError
from kgtax.llm.chat import Prompt, Understood
from kgtax.llm.constraints import Vocabulary

_CPU_BATCH, _GPU_BATCH = 24, 128
# About a billion parameters.
_SMALL_BYTES = 2.5e9


class LocalModel:
    in_process = True

    def __init__(self, name: str, device: str = "auto") -> None:
        self.files, self._device = locate_model(name), choose_device(device)
        self.name, self.identity = self.files.name, self.files.revision
        self.is_small = sum(file.stat().st_size for file in self.files.folder.glob("*.safetensors")) < _SMALL_BYTES

    @cached_property
    def _parts(self) -> tuple[Any, Any, Vocabulary]:
        """Loaded only when some answer is not in the cache."""
        from kgtax.encode.pretrained import load_pretrained

        model, tokenizer = load_pretrained(self.files, self._device, "AutoModelForCausalLM")
        if not tokenizer.chat_template:
            raise InputError("is not a chat model: it has no chat template", self.name)
        return model, tokenizer, Vocabulary(tokenizer, model.config.vocab_size)

    def complete(self, prompts: Sequence[Prompt], understood: Understood) -> Iterator[tuple[int, str]]:
        token_ids = [self._token_ids(prompt) for prompt in prompts]
        # The worked examples are the same in every prompt, so they are read once.
        columns = zip(*(ids[:-1] for ids in token_ids), strict=False)
        shared = sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
        opening = self._read(token_ids[0][:shared])
        order = sorted(range(len(prompts)), key=lambda number: len(token_ids[number]))
        size = _CPU_BATCH if self._device == "cpu" else _GPU_BATCH
        for start in range(0, len(order), size):
            numbers = order[start : start + size]
            texts = self._generate(
                opening, shared, [token_ids[n][shared:] for n in numbers], [prompts[n] for n in numbers]
            )
            yield from zip(numbers, texts, strict=True)

    def _token_ids(self, prompt: Prompt) -> list[int]:
        tokenizer = self._parts[1]
        # A label that spells a control token must not end the turn.
        control = re.compile("|".join(re.escape(str(token)) for token in tokenizer.added_tokens_decoder.values()))
        messages = [
            message | {"content": control.sub(lambda found: " ".join(found[0]), message["content"])}
            for message in prompt.messages
        ]
        return list(tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False))

    def _read(self, token_ids: list[int]) -> Any:
        import torch

        if not token_ids:
            return None
        with torch.inference_mode():
            return self._parts[0](torch.tensor([token_ids], device=self._device), logits_to_keep=1).cache

    def _generate(self, opening: Any, shared: int, endings: list[list[int]], prompts: list[Prompt]) -> list[str]:
        """transformers' own loop would go on computing the rows that have finished."""
        import torch

        model, _, vocabulary = self._parts
        width = max(map(len, endings))
        tokens = torch.tensor([[0] * (width - len(ids)) + ids for ids in endings], device=self._device)
        seen = [[1] * shared + [0] * (width - len(ids)) + [1] * len(ids) for ids in endings]
        mask = torch.tensor(seen, device=self._device)
        written: list[list[int]] = [[] for _ in prompts]
        rows = list(range(len(prompts)))
        with torch.inference_mode():
            if (cache := deepcopy(opening)) is not None:
                cache.batch_repeat_interleave(len(rows))
            while rows:
                positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
                output = model(tokens, mask, position_ids=positions, cache=cache, logits_to_keep=1)
                cache, logits = output.cache, output.logits[:, -1].float().cpu().numpy()
                going = []
                for place, row in enumerate(rows):
                    token = vocabulary.next_token(prompts[row].form, written[row], logits[place])
                    if token is not None and len(written[row]) < prompts[row].most_tokens:
                        written[row].append(token)
                        going.append(place)
                if len(going) < len(rows):
                    cache.batch_select_indices(torch.tensor(going, dtype=torch.long, device=self._device))
                rows = [rows[place] for place in going]
                tokens = torch.tensor([written[row][-1:] for row in rows], device=self._device)
                mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)
        return [vocabulary.text(prompt.form, ids) for prompt, ids in zip(prompts, written, strict=True)]

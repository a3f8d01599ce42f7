"""Any sentence-transformers model, run by torch: the GPU path."""

import logging
import threading
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, pre_tokenizers

from kgtax.choices import Speed
from kgtax.cores import usable_cores
from kgtax.encode.device import Device
from kgtax.encode.encoder import Role, Vectors, unit_rows
from kgtax.encode.hub import ModelFiles
from kgtax.encode.passages import Splitter
from kgtax.errors import InputError, KgtaxError, first_line

log = logging.getLogger(__name__)

_PROMPT_NAMES: dict[Role, tuple[str, ...]] = {"query": ("query",), "document": ("document", "passage", "corpus")}
_GPU_TOKEN_BUDGET, _CPU_TOKEN_BUDGET = 32_768, 1024
# For models that state no length of their own.
_USUAL_LENGTH = 512
_PROBES = ["Jazz", "  Battery lasts two days, but the STRAP broke within a week!\n", "Münzen aus römischer Zeit"]
_LEAST_COSINE = 0.9999


class TorchEncoder:
    def __init__(self, files: ModelFiles, device: str, speed: Speed) -> None:
        transformers.utils.logging.disable_progress_bar()
        torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
        try:
            self.model = SentenceTransformer(str(files.folder), device=device, local_files_only=True).eval()
        except Exception as error:  # Each kind of module fails in its own way.
            cause = f"cannot be loaded as a sentence-transformers model: {first_line(error)}"
            raise InputError(cause, files.name) from None
        half = device != "cpu" and speed != Speed.EXACT
        self.model.to(torch.float16 if half else torch.float32)
        self.files = files
        self.arithmetic = f"torch-{'fp16' if half else 'fp32'}"
        self.device = Device(device)
        self.prompts: dict[Role, str] = {role: self._prompt(names) for role, names in _PROMPT_NAMES.items()}
        self.tokenizer = _tokenizer_of(self.model)
        stated = self.model.max_seq_length
        self.splitter = Splitter(
            self.tokenizer, int(stated) if stated and stated < 10**6 else _USUAL_LENGTH, self.prompts["document"]
        )
        self.token_budget = _CPU_TOKEN_BUDGET if device == "cpu" else _GPU_TOKEN_BUDGET
        # The model's own tokenizer is reconfigured on each call, which threads must not do at once.
        self._lock = threading.Lock()
        self._features = dict(self.model.preprocess(_PROBES))
        expected = {role: self._from_texts(_PROBES, role) for role in _PROMPT_NAMES}
        self.dimension = expected["document"].shape[1]
        self.takes_token_ids = all(self._agrees(role, vectors) for role, vectors in expected.items())

    def _prompt(self, names: tuple[str, ...]) -> str:
        prompts = (self.model.prompts.get(name) for name in (*names, self.model.default_prompt_name))
        return str(next(filter(None, prompts), ""))

    def _agrees(self, role: Role, expected: Any) -> bool:
        """Whether token ids alone give the model's vectors, which spares tokenising each text again."""
        try:
            found = self._from_token_ids(self._token_ids(_PROBES, role))
            return bool(torch.cosine_similarity(found.float(), expected.float()).min() > _LEAST_COSINE)
        except Exception:  # Each kind of module fails in its own way.
            return False

    def _token_ids(self, texts: Sequence[str], role: Role) -> list[list[int]]:
        return self.splitter.token_ids([self.prompts[role] + text for text in texts])

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        token_ids = self._token_ids(texts, role)
        longest_first = sorted(range(len(texts)), key=lambda row: -len(token_ids[row]))
        # Batches stay on the device, so that the next is prepared while it works.
        batches, done = [], 0
        while done < len(texts):
            length = len(token_ids[longest_first[done]])
            rows = longest_first[done : done + max(1, self.token_budget // length)]
            try:
                if self.takes_token_ids:
                    batches.append(self._from_token_ids([token_ids[row] for row in rows]))
                else:
                    batches.append(self._from_texts([texts[row] for row in rows], role))
            except RuntimeError as error:
                # MPS has no error class of its own for this.
                if "out of memory" not in str(error).lower():
                    raise
                if len(rows) == 1:
                    raise KgtaxError("the GPU has too little free memory for one text; try --device cpu") from None
                self.token_budget = len(rows) * length // 2
                log.info("The GPU ran out of memory; going on with batches of %d tokens.", self.token_budget)
            else:
                done += len(rows)
        vectors = np.empty((len(texts), self.dimension), np.float32)
        if batches:
            vectors[longest_first] = self.device.get(torch.cat(batches).float())
        if not np.isfinite(vectors).all():
            raise InputError("overflows in half precision; use --speed exact", self.files.name)
        return unit_rows(vectors)

    def _from_token_ids(self, token_ids: list[list[int]]) -> Any:
        lengths = np.array([len(ids) for ids in token_ids])
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(mask.shape, self.model.tokenizer.pad_token_id or 0, np.int64)
        padded[mask] = np.fromiter(chain.from_iterable(token_ids), np.int64, lengths.sum())
        features = with_tokens(self._features, self.device.put(padded), self.device.put(mask).long())
        with self._lock, torch.inference_mode():
            # A view, such as the first token's, would keep every token's vector alive.
            return self.model(features)["sentence_embedding"].clone()

    def _from_texts(self, texts: list[str], role: Role) -> Any:
        encode = self.model.encode_query if role == "query" else self.model.encode_document
        with self._lock:
            return encode(
                texts, prompt=self.prompts[role], batch_size=len(texts), convert_to_tensor=True, show_progress_bar=False
            )


def with_tokens(features: dict[str, Any], token_ids: Any, mask: Any) -> dict[str, Any]:
    """A model's input, in the form of `features`, for other tokens."""
    types = {"token_type_ids": torch.zeros_like(token_ids)} if "token_type_ids" in features else {}
    return features | types | {"input_ids": token_ids, "attention_mask": mask}


def _tokenizer_of(model: Any) -> Tokenizer:
    """A copy of the model's tokenizer, or one that counts words for a model that has none of this kind."""
    own = getattr(model, "tokenizer", None)
    own = getattr(own, "backend_tokenizer", own)
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    if isinstance(own, Tokenizer):
        tokenizer = Tokenizer.from_str(own.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer

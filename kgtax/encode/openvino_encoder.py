"""A converted model, run by OpenVINO without torch: the CPU path."""

import functools
import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openvino
from tokenizers import Tokenizer

from kgtax.choices import Speed
from kgtax.cores import usable_cores
from kgtax.encode.device import Device
from kgtax.encode.encoder import Role, Vectors, unit_rows
from kgtax.encode.hub import ModelFiles
from kgtax.encode.passages import Splitter

MODEL_FILE, TOKENIZER_FILE, SETTINGS_FILE = "model.xml", "tokenizer.json", "settings.json"
# Enough rows to keep the matrix units busy, and few enough to stay in a core's cache.
_TOKENS_PER_BATCH = 384
_QUANTISATION_GROUP = 128


@functools.cache
def core() -> Any:
    return openvino.Core()


def cpu_arithmetic(speed: Speed) -> str:
    """The fastest arithmetic that this processor offers at that speed."""
    if speed == Speed.EXACT:
        return "fp32"
    return "int8-bf16" if "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "int8"


class OpenVinoEncoder:
    def __init__(self, files: ModelFiles, converted: Path) -> None:
        settings = json.loads((converted / SETTINGS_FILE).read_text("utf-8"))
        arithmetic = settings["arithmetic"]
        self.files, self.device = files, Device()
        self.arithmetic = f"openvino-{arithmetic}"
        self.dimension: int = settings["dimension"]
        self._prompts: dict[Role, str] = settings["prompts"]
        tokenizer = Tokenizer.from_file(str(converted / TOKENIZER_FILE))
        self.splitter = Splitter(tokenizer, settings["max_tokens"], self._prompts["document"])
        options = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "INFERENCE_PRECISION_HINT": "bf16" if arithmetic.endswith("bf16") else "f32",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": _QUANTISATION_GROUP if arithmetic.startswith("int8") else 0,
            # Pinned threads of two runs at once would fight for the same cores.
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_NUM_THREADS": usable_cores(),
        }
        self._queue = openvino.AsyncInferQueue(core().compile_model(converted / MODEL_FILE, "CPU", options))
        self._queue.set_callback(_store_output)
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        vectors = np.empty((len(texts), self.dimension), np.float32)
        token_ids = self.splitter.token_ids([self._prompts[role] + text for text in texts])
        with self._lock:
            try:
                for rows in _unpadded_batches(token_ids):
                    batch = np.array([token_ids[row] for row in rows], np.int64)
                    self._queue.start_async([batch], (vectors, rows))
            finally:
                self._queue.wait_all()
        return unit_rows(vectors)


def _store_output(request: Any, destination: tuple[Vectors, list[int]]) -> None:
    vectors, rows = destination
    vectors[rows] = request.get_output_tensor(0).data


def _unpadded_batches(token_ids: list[list[int]]) -> Iterator[list[int]]:
    """Rows of equal length. No padding means no wasted work, and no effect of one text on another."""
    by_length = defaultdict(list)
    for row, ids in enumerate(token_ids):
        by_length[len(ids)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, _TOKENS_PER_BATCH // length)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]

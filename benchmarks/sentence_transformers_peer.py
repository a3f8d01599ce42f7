"""sentence-transformers in its fastest set-ups. It only embeds, so it does less than kgtax does.

Its ONNX and OpenVINO back ends need older libraries than kgtax, so this runs in an environment of its own.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ |= {"OPENVINO_TELEMETRY_OPTOUT": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

import torch
from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

MODEL = "sentence-transformers/all-mpnet-base-v2"
_DEFAULT_BATCH = 32
_HAS_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
_INT8, _INT8_FILE = ("avx512_vnni", "qint8_avx512_vnni") if _HAS_AVX512 else ("avx2", "quint8_avx2")
_OPTIONS = {
    "defaults": {},
    "bf16": {"model_kwargs": {"torch_dtype": "bfloat16"}},
    "fp16": {"model_kwargs": {"torch_dtype": "float16"}},
    "ONNX": {"backend": "onnx", "model_kwargs": {"file_name": "onnx/model.onnx"}},
    "ONNX int8": {"backend": "onnx", "model_kwargs": {"file_name": f"onnx/model_{_INT8_FILE}.onnx"}},
    "OpenVINO": {"backend": "openvino"},
    "OpenVINO int8": {"backend": "openvino"},
}


def export(setup: str, folder: Path) -> None:
    options = {"backend": _OPTIONS[setup].get("backend", "torch")}
    if setup == "OpenVINO int8":
        options["model_kwargs"] = {"load_in_8bit": True}
    model = SentenceTransformer(MODEL, device="cpu", **options)
    model.save(str(folder))
    if setup == "ONNX int8":
        export_dynamic_quantized_onnx_model(model, _INT8, str(folder))


def load(setup: str, folder: Path, device: str) -> SentenceTransformer:
    return SentenceTransformer(str(folder / setup), device=device, **_OPTIONS[setup])


def tune(texts: list[str], folder: Path, device: str) -> None:
    """Prints each set-up's best batch size, its documents a second and its mean cosine to the defaults."""
    on_cpu, expected = device == "cpu", None
    # A processor that lacks them emulates half-precision numbers, very slowly.
    emulated = ("fp16",) if _HAS_AVX512 else ("fp16", "bf16")
    for setup in [name for name in _OPTIONS if name not in emulated] if on_cpu else ("defaults", "fp16", "bf16"):
        if not (folder / setup).exists():
            export(setup, folder / setup)
        model, rates = load(setup, folder, device), {}
        model.encode(texts[:2])
        for batch in [_DEFAULT_BATCH] if setup == "defaults" else (1, 4) if on_cpu else (32, 128, 512):
            start = time.perf_counter()
            vectors = model.encode(texts, batch_size=batch, normalize_embeddings=True)
            rates[batch] = len(texts) / (time.perf_counter() - start)
        expected = vectors if expected is None else expected
        best = max(rates, key=rates.__getitem__)
        print(json.dumps([setup, best, rates[best], float((vectors * expected).sum(axis=1).mean())]), flush=True)


if __name__ == "__main__":
    corpus, models, device, *chosen = sys.argv[1:]
    documents = [json.loads(line)["text"] for line in Path(corpus).read_bytes().splitlines()]
    if chosen:
        load(chosen[0], Path(models), device).encode(documents, batch_size=int(chosen[1]))
    else:
        tune(documents, Path(models), device)

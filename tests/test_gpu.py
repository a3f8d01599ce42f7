"""CUDA beside torch on the CPU. These skip without a GPU."""

import numpy as np
import pytest
import torch
from letters import letters
from support import DOCUMENTS, SMALL_ENCODER, TAXONOMY

import kgtax
from kgtax.choices import Speed
from kgtax.encode.hub import locate_model
from kgtax.encode.torch_encoder import TorchEncoder

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

TEXTS = [document.text for document in kgtax.read_documents(DOCUMENTS)]
TEXTS += [" ".join(TEXTS), "Jazz"]


def on(device, speed):
    return TorchEncoder(locate_model(SMALL_ENCODER), device, speed)


def test_vectors_are_the_cpus_in_any_batch():
    expected, half = on("cpu", Speed.EXACT).model.encode(TEXTS), on("cuda", Speed.BALANCED)
    assert half.arithmetic == "torch-fp16" and half.takes_token_ids
    assert on("cuda", Speed.EXACT).encode(TEXTS, "document") == pytest.approx(expected, abs=1e-5)
    assert (half.encode(TEXTS, "document") * expected).sum(axis=1).min() > 0.9999
    alone = np.concatenate([half.encode([text], "document") for text in TEXTS])
    assert (alone * expected).sum(axis=1).min() > 0.9999


@pytest.mark.parametrize("method", ["default", "prior", "up"])
@pytest.mark.parametrize("options", [{}, {"level": 2, "exclude": "Schools"}, {"k": 40}])
def test_scores_are_the_cpus(method, options):
    options = options | {"encoder": SMALL_ENCODER, "speed": "exact", "method": method, "explain": method == "default"}
    found, expected = (kgtax.annotate(TAXONOMY, TEXTS, device=device, **options) for device in ("auto", "cpu"))
    for ours, theirs in zip(found, expected, strict=True):
        assert [s.uri for s in ours.concepts[:3] + ours.path] == [s.uri for s in theirs.concepts[:3] + theirs.path]
        assert [s.score for s in ours.concepts] == pytest.approx([s.score for s in theirs.concepts], abs=1e-3)
        assert ours.concepts[0].evidence == theirs.concepts[0].evidence


@pytest.mark.parametrize(("labelled", "method"), [(False, "default"), (True, "default"), (True, "gan-bert")])
def test_a_model_trained_on_the_gpu_runs_on_the_cpu(tmp_path, labelled, method):
    documents = letters(60, 1, labelled) + letters(20, 2, False)
    network = {"method": method, "schedule": kgtax.Schedule(epochs=3)} if method != "default" else {}
    kgtax.train(TAXONOMY, documents, tmp_path / "model", encoder=SMALL_ENCODER, speed="exact", **network)
    found, expected = (kgtax.annotate(tmp_path / "model", TEXTS, device=device, k=1) for device in ("cuda", "cpu"))
    assert [r.concepts[0].score for r in found] == pytest.approx([r.concepts[0].score for r in expected], abs=0.02)


def test_batches_shrink_to_the_memory_there_is():
    encoder, texts = on("cuda", Speed.BALANCED), [f"{n} {TEXTS[-2]}" for n in range(600)]
    expected, usual = encoder.encode(texts, "document"), encoder.token_budget
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 100 * 2**20
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        found = encoder.encode(texts, "document")
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert encoder.token_budget < usual
    assert (found * expected).sum(axis=1).min() > 0.9999

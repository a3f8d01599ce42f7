import json
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub.constants
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOCUMENTS, SMALL, SMALL_ENCODER, TAXONOMY, finish, start

import kgtax
from kgtax.choices import Speed
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.hub import locate_model
from kgtax.encode.loading import load_encoder

TEXTS = [document.text for document in kgtax.read_documents(DOCUMENTS)]
TEXTS += [" ".join(TEXTS), "Jazz", "Tea"]


@pytest.fixture(scope="module")
def reference():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(locate_model(SMALL_ENCODER).folder), device="cpu")


@pytest.fixture(scope="module")
def on_torch():
    from kgtax.encode.torch_encoder import TorchEncoder

    return TorchEncoder(locate_model(SMALL_ENCODER), "cpu", Speed.EXACT)


def test_vectors_match_sentence_transformers(encoder, on_torch, reference):
    expected = reference.encode(TEXTS, normalize_embeddings=True)
    exact = load_encoder(SMALL_ENCODER, "cpu", "exact")
    assert (encoder.arithmetic[:13], exact.arithmetic) == ("openvino-int8", "openvino-fp32")
    assert (encoder.encode(TEXTS, "document") * expected).sum(axis=1).mean() >= 0.998
    assert exact.encode(TEXTS, "document") == pytest.approx(expected, abs=1e-5)
    assert on_torch.takes_token_ids
    assert on_torch.encode(TEXTS, "document") == pytest.approx(expected, abs=1e-5)


def test_a_vector_does_not_depend_on_its_batch_or_thread(encoder):
    with ThreadPoolExecutor(4) as threads:
        alone = np.concatenate(list(threads.map(lambda text: encoder.encode([text], "document"), TEXTS)))
    assert encoder.encode(TEXTS * 3, "document") == pytest.approx(np.tile(alone, (3, 1)), abs=1e-6)


@pytest.mark.parametrize(
    ("pooling", "runtime"), [({"pooling_mode": "cls"}, "openvino"), ({"include_prompt": False}, "torch")]
)
def test_a_folder_keeps_its_own_pooling_and_prompts(reference, tmp_path, pooling, runtime):
    from sentence_transformers import SentenceTransformer

    reference.save(str(tmp_path), create_model_card=False)
    prompts = {"prompts": {"query": "topic: ", "document": "a passage of text: "}}
    for name, changes in (("1_Pooling/config.json", pooling), ("config_sentence_transformers.json", prompts)):
        (tmp_path / name).write_text(json.dumps(json.loads((tmp_path / name).read_text()) | changes))
    model, encoder = SentenceTransformer(str(tmp_path), device="cpu"), load_encoder(str(tmp_path), "cpu", "exact")
    assert encoder.arithmetic.startswith(runtime)
    assert encoder.encode(TEXTS, "query") == pytest.approx(model.encode_query(TEXTS), abs=1e-4)
    assert encoder.encode(TEXTS, "document") == pytest.approx(model.encode_document(TEXTS), abs=1e-4)


def test_batches_shrink_when_memory_runs_out(on_torch, monkeypatch):
    import torch

    expected, forward = on_torch.encode(TEXTS, "document"), on_torch._from_token_ids

    def with_room_for_two(token_ids):
        if len(token_ids) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(token_ids)

    monkeypatch.setattr(on_torch, "_from_token_ids", with_room_for_two)
    monkeypatch.setattr(on_torch, "token_budget", 32_768)
    assert on_torch.encode(TEXTS, "document") == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method", ["default", "prior", "up"])
def test_scoring_in_torch_agrees_with_numpy(on_torch, monkeypatch, method):
    options = {"encoder": SMALL_ENCODER, "speed": "exact", "method": method, "exclude": "Schools"}
    expected = kgtax.annotate(TAXONOMY, TEXTS, **options)
    monkeypatch.setattr("kgtax.classify.classifier.run_model", lambda *_: on_torch)
    annotator = kgtax.Annotator(TAXONOMY, encoder=SMALL_ENCODER, speed="exact", method=method)
    assert annotator.classifiers[0].encoder.device.torch_name == "cpu"
    for ours, theirs in zip(annotator.annotate(TEXTS, exclude="Schools"), expected, strict=True):
        assert [s.uri for s in ours.concepts + ours.path] == [s.uri for s in theirs.concepts + theirs.path]
        assert [s.score for s in ours.concepts] == pytest.approx([s.score for s in theirs.concepts], abs=1e-3)


@given(
    st.lists(
        st.sampled_from(["A short one. ", "word " * 90, "x" * 90 + "-", "\n", "漢字" * 70, "é" * 300]), max_size=25
    )
)
def test_passages_cover_the_text_and_fit_the_model(encoder, pieces):
    text = "".join(pieces)
    (spans,) = encoder.splitter.split([text])
    passages = [text[start:end] for start, end in spans]
    assert "".join(passages) == text
    assert all(len(split) == 1 for split in encoder.splitter.split(passages))


def test_cached_vectors_are_reused_and_a_damaged_cache_is_rebuilt(encoder, monkeypatch, tmp_path):
    monkeypatch.setenv("KGTAX_CACHE", str(tmp_path))
    expected = CachedEncoder(encoder).encode(TEXTS, "query")
    with monkeypatch.context() as patch:
        patch.setattr(encoder, "encode", None)
        assert np.array_equal(CachedEncoder(encoder).encode(TEXTS, "query"), expected)
    next(tmp_path.rglob("*.sqlite")).write_bytes(b"rubbish" * 999)
    assert np.array_equal(CachedEncoder(encoder).encode(TEXTS, "query"), expected)


def test_a_warm_run_imports_no_torch_and_help_imports_nothing_heavy(encoder):
    def imported(*arguments):
        outcome = finish(start(*arguments, python=("-X", "importtime")))
        assert outcome.status == 0
        return {line.rpartition("|")[2].strip() for line in outcome.err.splitlines()}

    assert not {"torch", "rdflib"} & imported("annotate", TAXONOMY, "--text", "Buses", "--device", "cpu", *SMALL)
    assert not {"numpy", "pyoxigraph"} & imported("--help")


def test_a_model_that_cannot_be_had(cli, tmp_path):
    arguments = ("annotate", TAXONOMY, "--text", "x", "--encoder")
    assert "no such model folder" in cli(*arguments, "./nowhere").err
    assert "not a model folder" in cli(*arguments, tmp_path).err
    assert "unknown model" in cli(*arguments, "not a name").err
    offline = finish(start(*arguments, SMALL_ENCODER, env={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}))
    assert offline.status == 3 and "could not be downloaded" in offline.err


def test_a_model_downloads_with_time_outs_that_mean_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        monkeypatch.setattr(huggingface_hub.constants, name, 10**12)
    assert locate_model(SMALL_ENCODER).folder.is_relative_to(tmp_path)

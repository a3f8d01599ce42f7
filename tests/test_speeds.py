"""These use the default encoders, which are what skimming is for."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOCUMENTS, SMALL_ENCODER, TAXONOMY

import kgtax
from kgtax.cores import usable_cores
from kgtax.encode.skimming import Skim

FILLER = "The meeting opened at seven, and the minutes of the last one were read and agreed without changes. "
PARAPHRASE = "Water from the river came over the embankment and filled forty cellars after three days of rain. "


@given(st.text("ab \n語", max_size=1500))
def test_an_opening_is_the_start_of_its_passage(passage):
    opening = Skim().opening(passage)
    assert passage.startswith(opening) and len(opening) <= max(301, 0.3 * len(passage) + 1)
    assert opening == passage or len(passage) > 300


@pytest.mark.parametrize("speed", ["balanced", "fast"])
def test_skimming_is_accurate_and_does_not_depend_on_the_batch(speed):
    documents = [*kgtax.read_documents(DOCUMENTS), kgtax.Document("long", FILLER * 50), kgtax.Document("odd", "\u200b")]
    annotator = kgtax.Annotator(TAXONOMY, speed=speed)
    together = list(annotator.annotate(documents))
    assert sum(result.concepts[0].notation in result.document.labels for result in together) >= 11
    for result in together:
        [alone] = annotator.annotate(result.document)
        assert [c.score for c in alone.concepts] == pytest.approx([c.score for c in result.concepts], abs=2e-4)


def test_balanced_looks_at_what_the_large_encoder_skips():
    text = FILLER * 4 + PARAPHRASE * 6
    assert "river" not in Skim().opening(text)
    assert [step.label for step in kgtax.annotate(TAXONOMY, text)[0].path] == ["Environment", "Flooding"]


def test_the_published_methods_never_skim():
    [classifier] = kgtax.Annotator(TAXONOMY, method="up").classifiers
    assert (classifier.encoder.dimension, classifier.choice.skim) == (768, None)


def test_a_model_pins_its_companion(tmp_path):
    kgtax.train(TAXONOMY, kgtax.read_documents(DOCUMENTS), tmp_path / "model")
    skim = json.loads((tmp_path / "model" / "manifest.json").read_text())["skim"]
    assert skim["companion"] == SMALL_ENCODER and len(skim["companion_revision"]) == 40


def test_a_repeated_text_is_embedded_once_in_a_run(encoder, monkeypatch):
    annotator, seen, encode = kgtax.Annotator(TAXONOMY, encoder=SMALL_ENCODER), [], encoder.encode
    list(annotator.annotate("Warm"))
    monkeypatch.setattr(encoder, "encode", lambda texts, role: seen.extend(texts) or encode(texts, role))
    assert len(list(annotator.annotate(["Buses"] * 20_000))) == 20_000
    # Batches that are under way together may each have it.
    assert 1 <= len(seen) <= 2


def test_cores_can_be_limited(monkeypatch):
    monkeypatch.setenv("KGTAX_MAX_CORES", "1")
    assert usable_cores() == 1

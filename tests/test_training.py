import json
import shutil

import pytest
from letters import accuracy, letters
from support import CITY, DOCUMENTS, PREFIXES, ROOT, SMALL, SMALL_ENCODER, TAXONOMY

import kgtax
from kgtax.encode.hub import locate_model

TEST = letters(40, seed=9)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    kgtax.train(TAXONOMY, letters(80) + letters(30, 1, labelled=False), folder, encoder=SMALL_ENCODER)
    return folder


def best(source, text, **options):
    return kgtax.annotate(source, text, **options)[0].concepts[0]


def order(source, **options):
    return [[concept.uri for concept in result.concepts] for result in kgtax.annotate(source, TEST, **options)]


def test_the_ranker_learns_a_practice_and_still_ranks_unseen_concepts(model):
    assert accuracy(TAXONOMY, TEST, encoder=SMALL_ENCODER) < 0.7 and accuracy(model, TEST) > 0.9
    assert best(model, "Where can I get a flu vaccination?").label == "Vaccination"
    report = json.loads((model / "manifest.json").read_text())["training"]
    assert report["cross_validated"]["precision@1"] > report["zero_shot"]["precision@1"]
    (result,) = kgtax.annotate(model, TEST[0], threshold="auto", explain=True)
    assert [concept.label for concept in result.concepts] == ["Buses"] and result.concepts[0].evidence
    assert [step.label for step in result.path] == ["Transport", "Public transport", "Buses"]


def test_a_result_does_not_depend_on_the_batch(model):
    annotator = kgtax.Annotator(model)
    assert [r.concepts for r in annotator.annotate(TEST)] == [next(annotator.annotate(d)).concepts for d in TEST]


@pytest.mark.parametrize("count", [1, 2, 12])
def test_very_few_labels_keep_the_zero_shot_order(tmp_path, count):
    kgtax.train(TAXONOMY, letters(count), tmp_path / "m", encoder=SMALL_ENCODER)
    assert order(tmp_path / "m") == order(TAXONOMY, encoder=SMALL_ENCODER)


@pytest.mark.parametrize("corpus", [letters(1), letters(300), letters(600)[::5]], ids=["one", "many", "skewed"])
def test_adapting_does_no_harm(tmp_path, corpus):
    report = kgtax.train(TAXONOMY, corpus, tmp_path / "m", ignore_labels=True, encoder=SMALL_ENCODER)
    assert report == {"method": "adapted", "labelled": 0, "unlabelled": len(corpus)}
    assert accuracy(tmp_path / "m", kgtax.read_documents(DOCUMENTS)) > 0.9
    assert best(tmp_path / "m", "Quarks are bound by gluons.").score < 0.15


def test_a_model_of_one_level(cli, tmp_path):
    kgtax.train(TAXONOMY, letters(60), tmp_path / "m", level=1, encoder=SMALL_ENCODER)
    assert best(tmp_path / "m", "Shouting from the pub in our street").label == "Environment"
    assert accuracy(tmp_path / "m", TEST) > 0.9
    assert "--level 1" in cli("annotate", tmp_path / "m", "--text", "x", "--level", 2).err


def test_a_model_carries_over_to_a_changed_vocabulary(cli, model, write, tmp_path):
    edits = f"""
        :ferries a skos:Concept ; skos:prefLabel "Ferries"@en ; skos:broader <{CITY}transport> .
        :nuisance a skos:Concept ; skos:prefLabel "Ward four"@en . <{CITY}air> dct:isReplacedBy :nuisance .
        <{CITY}flooding> owl:deprecated true ."""
    changed, carried = write("v2.ttl", TAXONOMY.read_text() + PREFIXES + edits), tmp_path / "m2"
    assert "1 concept added, 1 removed" in cli("train", model, "--taxonomy", changed, "-o", carried).out
    assert best(carried, "The ferries to the island are late").label == "Ferries"
    assert best(carried, TEST[4].text).label == "Waste and recycling"
    assert "http://example.org/nuisance" in order(carried)[3]
    assert not {CITY + "flooding", CITY + "air"} & {uri for row in order(carried, k=50) for uri in row}


def test_training_is_repeatable_and_stores_no_text_or_path(model, tmp_path):
    kgtax.train(TAXONOMY, letters(80) + letters(30, 1, labelled=False), tmp_path / "m", encoder=SMALL_ENCODER)
    for file in model.iterdir():
        assert file.read_bytes() == (tmp_path / "m" / file.name).read_bytes()
        assert b"Mill Lane" not in file.read_bytes() and str(ROOT).encode() not in file.read_bytes()


def test_a_local_encoder_and_blank_nodes_travel_with_the_model(tmp_path, write):
    local = shutil.copytree(locate_model(SMALL_ENCODER).folder, tmp_path / "mine")
    source = write("v.ttl", PREFIXES + '[] a skos:Concept ; skos:prefLabel "Buses" . [] skos:prefLabel "Dogs" .')
    kgtax.train(source, ["The bus is late."], tmp_path / "m", encoder=str(local))
    shutil.rmtree(local)
    found = best((tmp_path / "m").rename(tmp_path / "moved"), "A puppy")
    assert (found.label, found.run.encoder) == ("Dogs", "mine")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("manifest.json", lambda old: old.replace(b'"format": 3', b'"format": 99'), "upgrade kgtax"),
        ("manifest.json", lambda old: old[:100], "damaged"),
        ("manifest.json", lambda old: b"[]", "damaged"),
        ("manifest.json", lambda old: old.replace(b'"kind"', b'"sort"'), "kind"),
        ("manifest.json", None, "no manifest.json"),
        ("arrays.safetensors", lambda old: old[:-1], "arrays.safetensors has been changed"),
        ("trees.txt", None, "trees.txt is missing"),
    ],
)
def test_a_newer_or_damaged_folder_gets_a_clear_error(cli, model, tmp_path, name, change, cause):
    file = shutil.copytree(model, tmp_path / "m") / name
    file.write_bytes(change(file.read_bytes())) if change else file.unlink()
    outcome = cli("annotate", tmp_path / "m", "--text", "x")
    assert outcome.status == 2 and cause in outcome.err


@pytest.mark.parametrize("option", [("--speed", "exact"), ("--lang", "de"), ("--encoder", "all-mpnet-base-v2")])
def test_a_conflicting_option_is_refused(cli, model, option):
    outcome = cli("annotate", model, "--text", "x", *option)
    assert outcome.status == 2 and f"was trained with {option[0]}" in outcome.err
    assert cli("annotate", model, "--text", "x", "--lang", "EN", "--encoder", "all-MiniLM-L6-v2").status == 0


def test_only_a_model_is_ever_replaced(cli, model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "m")
    assert "12 labelled" in cli("train", folder, DOCUMENTS, "-o", folder).out
    assert "trained on 12 of these" in cli("evaluate", folder, DOCUMENTS).err
    (folder / "notes.txt").write_text("mine")
    assert cli("train", TAXONOMY, DOCUMENTS, "-o", folder, *SMALL).status == 2 and (folder / "notes.txt").exists()


def test_a_long_corpus_is_sampled(tmp_path, monkeypatch):
    monkeypatch.setenv("KGTAX_MAX_TRAINING_DOCUMENTS", "7")
    report = kgtax.train(TAXONOMY, letters(50) + letters(50, 1, False), tmp_path / "m", encoder=SMALL_ENCODER)
    assert (report["labelled"], report["unlabelled"]) == (7, 7)

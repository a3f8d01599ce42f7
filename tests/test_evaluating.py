import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llm_server import Raw, completion, prompt_of
from sklearn import metrics as reference
from sklearn.preprocessing import MultiLabelBinarizer
from support import DOCUMENTS, PREFIXES, SMALL, SMALL_ENCODER, TAXONOMY

import kgtax
from kgtax.evaluation.metrics import Calibration, Overlap, Ranking

CLASSES = st.integers(0, 7)


@given(st.lists(st.tuples(CLASSES, CLASSES, st.integers(1, 3)), min_size=1))
def test_single_label_metrics_agree_with_scikit_learn(rows):
    gold, predicted, weights = zip(*rows, strict=True)
    overlap, row = Overlap([[n] for n in predicted], [[n] for n in gold]), np.array([weights], float)
    for own, average in ((overlap.macro_f1, "macro"), (overlap.micro_f1, "micro")):
        assert own(row)[0] == pytest.approx(reference.f1_score(gold, predicted, average=average, sample_weight=weights))
    assert overlap.accuracy(row)[0] == pytest.approx(reference.accuracy_score(gold, predicted, sample_weight=weights))


@given(st.lists(st.tuples(st.permutations(range(8)), st.sets(CLASSES, min_size=1)), min_size=1), st.integers(1, 10))
def test_ranking_metrics_agree_with_scikit_learn(rows, k):
    ranked, gold = zip(*rows, strict=True)
    binary, ranking = MultiLabelBinarizer(classes=range(8)).fit_transform, Ranking(ranked, gold)
    expected = reference.precision_recall_fscore_support(
        binary(gold), binary([r[:k] for r in ranked]), average="samples"
    )
    assert [ranking.precision(k).mean(), ranking.recall(k).mean(), ranking.f1(k).mean()] == pytest.approx(expected[:3])
    assert ranking.ndcg(k).mean() == pytest.approx(reference.ndcg_score(binary(gold), 8 - np.argsort(ranked), k=k))


def test_calibration_error():
    calibration = Calibration(np.array([0.95, 1.0, 0.25, 0.25]), np.array([1.0, 0, 0, 0]))
    assert calibration.error(np.ones((1, 4)))[0] == pytest.approx((0.475 + 0.25) / 2)


def test_figures_are_those_of_annotate(cli):
    report = cli("evaluate", TAXONOMY, DOCUMENTS, "--method", "default,prior", "--format", "json", *SMALL).json
    taxonomy, documents = kgtax.read_taxonomy(TAXONOMY), list(kgtax.read_documents(DOCUMENTS))
    for method, figures in report["methods"].items():
        rows = cli("annotate", TAXONOMY, DOCUMENTS, "--method", method, *SMALL).rows
        hits = [row["concepts"][0]["notation"] in d.labels for row, d in zip(rows, documents, strict=True)]
        assert figures["metrics"]["precision@1"] == pytest.approx(np.mean(hits), abs=1e-4)
        tops = [
            {taxonomy.concepts[n].uri for n in taxonomy.hierarchy.with_ancestors(map(taxonomy.find, d.labels))}
            for d in documents
        ]
        right = [row["path"][0]["uri"] in top for row, top in zip(rows, tops, strict=True)]
        assert figures["metrics"]["accuracy@level1"] == pytest.approx(np.mean(right), abs=1e-4)
        assert all(low <= figures["metrics"][name] <= high for name, (low, high) in figures["intervals"].items())
    assert "intervals_of_difference" in report["methods"]["prior"]


def test_methods_share_one_embedding_pass(encoder, monkeypatch):
    seen, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts, role: seen.extend(texts) or encode(texts, role))
    document = kgtax.Document("1", "The bus is late. It always is.", ("Buses",))
    kgtax.evaluate(TAXONOMY, [document], method=["default", "prior", "up"], encoder=SMALL_ENCODER)
    assert seen.count(document.text) == 1


def test_awkward_labels_are_followed_or_counted(cli, write):
    turtle = """:dogs a skos:Concept ; skos:prefLabel "<b>Dogs" . :cars a skos:Concept ; skos:prefLabel "Cars" .
        :j1 a skos:Concept ; skos:prefLabel "Jaguar" . :j2 a skos:Concept ; skos:prefLabel "Jaguar" .
        :old a skos:Concept ; dct:isReplacedBy :older . :older a skos:Concept ; dct:isReplacedBy :dogs, :old ."""
    rows = [
        ("Dogs bark.", "http://example.org/old"),
        ("x", "Jaguar"),
        ("y", "Ships"),
        ("", "Cars"),
        ("Cars", "<b>Dogs"),
    ]
    documents = write("d.jsonl", "\n".join(json.dumps({"text": text, "labels": [label]}) for text, label in rows))
    command = ("evaluate", write("v.ttl", PREFIXES + turtle), documents, "--threshold", 0.1, *SMALL, "--format")
    report = cli(*command, "json").json
    assert (report["documents"], report["without_labels"]) == (3, 2)
    assert [found["count"] for found in report["labels"].values()] == [1, 1, 1]
    assert report["methods"]["default"]["metrics"]["precision@1"] == pytest.approx(1 / 3, abs=1e-4)
    assert "Ships" in cli(*command, "text").out
    page = cli(*command, "html").out
    assert "<svg" in page and "&lt;b&gt;Dogs" in page and "<b>Dogs" not in page


def test_labels_roll_up_through_every_parent(write):
    source = write("v.csv", "id,parent,label\na,,Pets\nb,,Farms\nc,,Music\nd,a|b,Rabbits")
    report = kgtax.evaluate(source, [kgtax.Document("1", "Rabbits", ("d",))], level=1, encoder=SMALL_ENCODER)
    metrics = report["methods"]["default"]["metrics"]
    assert (metrics["recall@1"], metrics["recall@5"], report["levels"]) == (0.5, 1, [1])


def test_documents_without_labels_are_an_error(cli, write):
    outcome = cli("evaluate", TAXONOMY, write("d.txt", "A bus."), *SMALL)
    assert outcome.status == 2 and "--label-column" in outcome.err


def test_the_llm_reranks_only_uncertain_documents(cli, llm):
    texts = ("--text", "The night bus is always late.", "--text", "Cycling and parking", *SMALL)
    sure, unsure = cli("annotate", TAXONOMY, *texts).rows
    llm.reply = lambda body: completion('{"best": 2}')
    same, changed = cli("annotate", TAXONOMY, *texts, "--rerank", *llm.options).rows
    assert same == sure and len(llm.requests) == 1 and "Cycling and parking" in prompt_of(llm.requests[0])
    assert changed["concepts"][0] == unsure["concepts"][1] | {"score": unsure["concepts"][0]["score"]}
    assert changed["concepts"][0]["uri"] in [step["uri"] for step in changed["path"]]
    llm.reply = lambda body: Raw(500)
    failed = cli("annotate", TAXONOMY, *texts, "--rerank", *llm.options, "--llm", "other")
    assert (failed.status, failed.rows) == (4, [sure, unsure])

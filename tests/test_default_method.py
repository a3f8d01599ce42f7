import pytest
from support import CITY, DOCUMENTS, PREFIXES, SMALL_ENCODER, TAXONOMY

import kgtax
from kgtax.classify.batch import Batch, lead_of
from kgtax.classify.lexical import Lexicon
from kgtax.classify.vectors import document_parts, document_vectors
from kgtax.classify.weights import Weights
from kgtax.classify.words import WORD


@pytest.fixture(scope="module")
def annotator():
    return kgtax.Annotator(TAXONOMY, encoder=SMALL_ENCODER)


def best(source, text, **options):
    return kgtax.annotate(source, text, encoder=SMALL_ENCODER, **options)[0].concepts[0]


def test_the_examples_are_classified_well(annotator):
    results = list(annotator.annotate(kgtax.read_documents(DOCUMENTS)))
    assert sum(result.concepts[0].notation in result.document.labels for result in results) >= 11


def test_an_off_topic_text_scores_low(annotator):
    on_topic, off_topic = annotator.annotate(["The night bus is always late.", "Quarks are bound by gluons."])
    assert on_topic.concepts[0].score > 0.6 and off_topic.concepts[0].score < 0.1


def test_the_end_of_a_long_text_is_read(annotator):
    text = "The committee met and noted the minutes. " * 60 + "The river burst its banks and flooded homes. " * 60
    (result,) = annotator.annotate(text, explain=True)
    assert result.concepts[0].uri == CITY + "flooding"
    assert result.concepts[0].evidence.start > len(text) / 3


@pytest.mark.parametrize(
    "clue",
    [
        ':b skos:altLabel "sailing"@en.',
        ':b skos:hiddenLabel "sailing"@en.',
        ':b skos:definition "Sailing boats at sea."@en.',
        ':b skos:scopeNote "Use for sailing boats at sea."@en.',
        ':c skos:prefLabel "Yachts"@en; skos:broader :b.',
        ':c skos:prefLabel "Yachts"@en; skos:broader :b; <urn:kgtax:status> "proposed".',
    ],
)
def test_all_that_skos_offers_is_evidence(write, clue):
    turtle = ':a skos:prefLabel "Holidays"@en. :b skos:prefLabel "Group B"@en. :d skos:prefLabel "Taxes"@en. '
    text = "We went sailing in a small boat at sea."
    scores = [
        next(s.score for s in result.concepts if s.label == "Group B")
        for content in (turtle, turtle + clue)
        for result in kgtax.annotate(write("v.ttl", PREFIXES + content), text, encoder=SMALL_ENCODER, level=1)
    ]
    assert scores[1] > 3 * scores[0]


def test_explanations_quote_the_text_and_name_the_label(annotator):
    text = "Dear council, I write about my street.  The potholes have ruined my car. Yours, a resident."
    (result,) = annotator.annotate(text, explain=True)
    evidence = result.concepts[0].evidence
    assert (evidence.label, evidence.via, evidence.match) == ("potholes", "synonym", "words")
    assert "The potholes have ruined my car." in evidence.passage
    assert all(text[s.evidence.start : s.evidence.end] == s.evidence.passage for s in result.concepts)


@pytest.mark.parametrize(
    ("lang", "labels", "text", "found"),
    [
        ("en", ["Neutron stars", "Stars"], "A neutron star", ["Neutron stars"]),
        ("en", ["WHO", "A stars"], "Who saw a star?", []),
        ("en", ["WHO", "Mercury (planet)"], "The WHO on mercury", ["WHO", "Mercury (planet)"]),
        ("en", ["Other", "Cats"], "The other cat", ["Cats"]),
        ("de", ["Häuser"], "Die Tür des Hauses", ["Häuser"]),
        ("zh", ["艺术", "音乐"], "现代艺术展览", ["艺术"]),
    ],
)
def test_label_matches(write, lang, labels, text, found):
    index = Lexicon(kgtax.read_taxonomy(write("v.csv", "\n".join(["label", *labels])), lang=lang)).own
    assert [match.label.text for match in index.matches(WORD.findall(text)) if not match.nested] == found


def test_a_label_inside_a_compound_is_partly_covered(write):
    index = Lexicon(kgtax.read_taxonomy(write("v.csv", "label\narkeologia\nkeramiikka"), lang="fi")).own
    (shares,) = index.coverage([["teollisuusarkeologiaan"]], [0], 1)
    assert shares[0] > 0.7 and shares[1] == 0


def test_a_taxonomy_of_one_concept(write):
    assert best(write("v.txt", "Football"), "A football match").score > 0.8
    assert best(write("v.txt", "Football"), "Bake the bread for an hour").score < 0.3


def test_only_a_text_of_several_passages_has_its_lead_embedded(encoder):
    short, long = "Bus fares rise. Riders are angry.", "Parks reopen today. " + "The grass has been cut. " * 200
    batch = Batch([short, long], encoder)
    assert document_parts(batch, Weights())[len(batch.passages) :] == [lead_of(long)]
    vectors = document_vectors(batch, Weights())
    assert vectors[0] == pytest.approx(encoder.encode([short], "document")[0], abs=1e-5)
    assert vectors[1] == pytest.approx(document_vectors(Batch([long], encoder), Weights())[0], abs=1e-5)
    assert vectors[1] @ document_vectors(batch, Weights(lead=0))[1] < 0.99

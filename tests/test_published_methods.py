import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOCUMENTS, SMALL_ENCODER, TAXONOMY, graphs

import kgtax
from kgtax.classify.published import PriorScorer, Propagation
from kgtax.classify.unrelated import UNRELATED_TEXTS
from kgtax.encode.device import Device
from kgtax.taxonomy.hierarchy import Hierarchy


def recursive_up(concept, links, priors, alphas):
    children = sorted(child for child, parent in links if parent == concept)
    score = max(priors[concept], 0) if children else priors[concept]
    for child in children:
        x = recursive_up(child, links, priors, alphas)
        if x > score:
            score = x if x >= alphas[concept] else min(1, score * math.exp(x - score))
    return score


@pytest.mark.parametrize("device", [Device(), Device("cpu")], ids=["numpy", "torch"])
@given(graph=graphs(acyclic=True), seed=st.integers(0, 999))
def test_up_agrees_with_a_plain_recursive_version(device, graph, seed):
    size, links = graph
    random = np.random.default_rng(seed)
    priors, alphas = random.uniform(-0.3, 1, (4, size)).astype("f"), random.uniform(0, 1, size).astype("f")
    scores = device.get(Propagation(Hierarchy(size, links), alphas, device)(device.put(priors)))
    expected = [[recursive_up(concept, links, row, alphas) for concept in range(size)] for row in priors]
    assert scores == pytest.approx(np.array(expected), abs=1e-5)


def test_the_prior_is_the_cosine_to_the_bare_label(encoder, write):
    text = "The club won the league. " * 200
    (result,) = kgtax.annotate(write("v.txt", "SportsTeam\nRiver"), text, encoder=SMALL_ENCODER, method="prior")
    cosine = encoder.encode([text], "document")[0] @ encoder.encode(["Sports Team"], "query")[0]
    assert (result.path[0].label, result.path[0].score) == ("SportsTeam", pytest.approx(cosine, abs=1e-4))


def test_each_level_is_picked_by_itself_and_up_raises_the_parent(write):
    path = write("v.txt", "Things > Saxophone\nMusic > Cabbage")
    labels = {
        method: [
            step.label for step in kgtax.annotate(path, "A saxophone", encoder=SMALL_ENCODER, method=method)[0].path
        ]
        for method in ("prior", "up")
    }
    assert labels == {"prior": ["Music", "Saxophone"], "up": ["Things", "Saxophone"]}


def test_background_texts_give_each_concept_its_99th_percentile(encoder):
    concepts, unrelated = kgtax.read_taxonomy(TAXONOMY).concepts, encoder.encode(UNRELATED_TEXTS, "document")
    cosines = unrelated @ encoder.encode([concept.label for concept in concepts], "query").T
    assert PriorScorer(concepts, encoder).percentiles(unrelated) == pytest.approx(
        np.percentile(cosines, 99, axis=0), abs=1e-5
    )
    constant, estimated = (
        [
            r.as_dict()
            for r in kgtax.annotate(
                TAXONOMY, kgtax.read_documents(DOCUMENTS), encoder=SMALL_ENCODER, method="up", background=b
            )
        ]
        for b in (None, UNRELATED_TEXTS)
    )
    assert constant != estimated

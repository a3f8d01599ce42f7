import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgtax
from kgtax.learn.examples import Examples
from kgtax.learn.networks.splitting import split
from kgtax.learn.pbt_flow import neural, words
from kgtax.learn.pbt_flow.flow import augmented, flow
from kgtax.learn.pbt_flow.thesauri import ppdb_synonyms, wordnet_synonyms

WORDNET = Path("/usr/share/wordnet")
needs_wordnet = pytest.mark.skipif(not WORDNET.is_dir(), reason="needs Debian's wordnet-base")
PPDB = """[NN] ||| house ||| dwelling ||| PPDB2.0Score=4.1 Abstract=0 ||| 0-0 ||| Equivalence
[JJ] ||| small ||| large ||| PPDB2.0Score=3.9 ||| 0-0 ||| Exclusion

[JJ] ||| small ||| little ||| Abstract=0 ||| 0-0
[NP] ||| house ||| [NP,1] home ||| Abstract=1 ||| 0-1
"""
TEXTS = ["The small house stands by the river.", "Many children walk to school in the morning."]


def stages(**options):
    chosen = kgtax.PbtFlow(translators=["google/flan-t5-small"], **options)
    return chosen.stages(0, "cpu", "en")


@needs_wordnet
def test_all_five_stages_give_n_times_2_to_the_m_rows(write, monkeypatch):
    chosen, rows = stages(ppdb=write("ppdb-2.0-s-lexical", PPDB)), list(zip(TEXTS, "ab", strict=True))
    assert list(chosen) == ["translation", "swap", "ppdb", "wordnet", "mlm"]
    grown = flow(list(chosen.values()), rows)
    assert len(grown) == 2 * 2**5 and grown[:2] == rows and [label for _, label in grown] == ["a", "b"] * 32
    for first in (4, 8, 16, 32):
        assert grown[first][0] != TEXTS[0]
    assert "house" in grown[2][0].lower()
    monkeypatch.setattr(neural, "_load", None)
    assert augmented(list(chosen.values()), rows) == list(dict(grown).items())


def test_a_stage_that_cannot_run_is_named(caplog):
    assert "ppdb" not in stages() and "leaves out the stage ppdb" in caplog.text
    with pytest.raises(kgtax.InputError, match="--ppdb"):
        stages(augmenters=["ppdb"])


def test_ppdb_is_read_as_published(write):
    expected = {"house": ["dwelling"], "small": ["little"]}
    assert ppdb_synonyms(write("ppdb.gz", gzip.compress(PPDB.encode())), {"house", "small", "river"}) == expected
    with pytest.raises(kgtax.InputError, match="line 1: this is not a PPDB line"):
        ppdb_synonyms(write("other.txt", "house,home"), {"house"})


@needs_wordnet
def test_wordnet_gives_common_senses():
    found = wordnet_synonyms(WORDNET, {"physician", "xyzzy"})
    assert list(found) == ["physician"] and "doctor" in found["physician"]


@given(st.lists(st.text(), max_size=5), st.integers(0, 9))
def test_swapping_keeps_the_words_and_depends_on_no_other_text(texts, seed):
    swapped = words.swapped(seed, texts)
    assert list(map(sorted, swapped)) == list(map(sorted, texts))
    assert swapped == [words.swapped(seed, [text])[0] for text in texts]


@given(st.integers(5, 40), st.integers(0, 99))
def test_no_validation_text_is_augmented_or_trained_on(count, seed):
    texts, shown = [f"text {n}" for n in range(count)], []

    def augment(rows):
        shown.extend(text for text, _ in rows)
        return [*rows, *((text, frozenset([0])) for text in texts)]

    parts = split(Examples(texts, [frozenset([0])] * count, texts), None, seed, augment)
    held = {text for text, _ in parts.validation}
    assert held and not held & {*shown, *parts.unlabelled, *(text for text, _ in parts.training)}

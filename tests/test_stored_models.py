"""A model folder of each format still opens, and gives the results that it gave when it was written."""

import json

import pytest
from support import DOCUMENTS, ROOT

from kgtax.learn.folder import open_folder

SHORT_LEADS = {"format-1-adapted": 0.4, "format-1-ranker": 0.4, "format-2-skimming": 0.4, "format-3-adapted": 0}


@pytest.mark.parametrize(("name", "short_lead"), SHORT_LEADS.items())
def test_a_stored_folder_gives_its_results(cli, name, short_lead):
    stored = ROOT / "tests" / "stored" / name
    assert open_folder(stored).manifest.weights.short_lead == short_lead
    expected = map(json.loads, stored.with_suffix(".jsonl").read_text().splitlines())
    for row, old in zip(cli("annotate", stored, DOCUMENTS, "-k", 1).rows, expected, strict=True):
        # Processors round differently.
        assert row["concepts"] == [old["concepts"][0] | {"score": pytest.approx(old["concepts"][0]["score"], abs=0.1)}]

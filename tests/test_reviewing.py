import csv
import io

import pytest
from support import DOCUMENTS, SMALL, TAXONOMY

import kgtax


@pytest.fixture
def proposed(cli, llm, tmp_path):
    cli("augment", TAXONOMY, "-o", tmp_path / "p.ttl", "--layers", 2, "--docs", DOCUMENTS, *SMALL, *llm.options)
    return tmp_path / "p.ttl"


@pytest.fixture
def decide(cli, proposed, write):
    def fill_in(decisions, delimiter=",", title=""):
        rows = list(csv.DictReader(io.StringIO(cli("review", proposed).out)))
        sheet = io.StringIO()
        writer = csv.DictWriter(sheet, rows[0], delimiter=delimiter)
        writer.writeheader()
        for row in rows:
            decision, _, new_label = decisions.get(row["label"], "").partition(":")
            writer.writerow(row | {"decision": decision, "new_label": new_label})
        return write("decisions.csv", title + sheet.getvalue())

    return fill_in


@pytest.mark.parametrize("extension", ["ttl", "csv"])
def test_decisions_are_applied_and_remembered(cli, llm, proposed, decide, tmp_path, extension):
    decisions = {"River flooding": "Accept", "Flash floods": "rename:Cloudbursts", "Night buses": "REJECT "}
    sheet, output = decide(decisions, ";", "Our review\n\n"), tmp_path / f"reviewed.{extension}"
    assert cli("review", proposed, sheet, "-o", output).status == 0
    reviewed = kgtax.read_taxonomy(output)
    assert {"River flooding", "Cloudbursts"} <= {concept.label for concept in reviewed.concepts}
    still = {"Storm surges", "School buses", "Express coaches", "Mobile libraries", "Interlibrary loans"}
    assert {concept.label for concept in reviewed.proposed} == still and kgtax.validate(reviewed).conforms
    assert cli("annotate", output, "--text", "Cloudbursts", *SMALL).rows[0]["concepts"][0]["label"] == "Cloudbursts"
    assert cli("review", output, sheet).status == 0
    assert cli("augment", output, "-o", output, *SMALL, *llm.options).status == 0
    assert {concept.label for concept in kgtax.read_taxonomy(output).proposed} == still


def test_an_accepted_concept_quotes_no_document(cli, proposed, decide):
    everything = {concept.label: "accept" for concept in kgtax.read_taxonomy(proposed).proposed}
    assert "supportingPassage" in proposed.read_text()
    assert "supportingPassage" not in cli("review", proposed, decide(everything)).out


@pytest.mark.parametrize(
    ("decisions", "cause"),
    [
        ({"Night buses": "maybe"}, "not accept, rename or reject"),
        ({"Night buses": "rename"}, "new_label"),
        ({"Night buses": "rename:cycling"}, "already has the label"),
        ({"Weekend night services": "accept"}, "accept that too"),
    ],
)
def test_a_bad_decision_names_its_line(cli, proposed, decide, decisions, cause):
    before = proposed.read_bytes()
    outcome = cli("review", proposed, decide(decisions), "-o", proposed)
    assert outcome.status == 2 and "decisions.csv, line" in outcome.err and cause in outcome.err
    assert proposed.read_bytes() == before


def test_a_workbook_goes_there_and_back(cli, proposed, tmp_path):
    import openpyxl

    cli("review", proposed, "-o", sheet := tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(sheet)
    book.active["A2"], book.active["C2"] = "accept", "Edited in place"
    book.save(sheet)
    assert kgtax.review(proposed, sheet, tmp_path / "out.ttl").matches("Edited in place")


def test_a_sheet_never_replaces_its_taxonomy(cli, proposed):
    assert cli("review", proposed, "-o", proposed, "--format", "csv").status == 2

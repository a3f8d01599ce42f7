"""Long runs: resuming, Parquet, shards and data frames."""

import json
import signal
import time

import pandas
import pytest
from support import DOCUMENTS, SMALL, SMALL_ENCODER, TAXONOMY, finish, start

import kgtax
from kgtax import journal


def texts(count):
    return [f"Letter {n}: the night bus was {n % 40} minutes late at stop {n % 97}." for n in range(count)]


def test_a_killed_run_goes_on_with_no_row_lost_or_doubled(encoder, cli, write, tmp_path):
    corpus = write("corpus.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts(9000)))
    output = write("out/annotations.jsonl", "old")
    arguments = ("annotate", TAXONOMY, corpus, "-o", output, "-k", 1, *SMALL)
    process = start(*arguments, env={"KGTAX_MAX_CORES": "1"})
    kept = output.with_name(".annotations.jsonl.resume")
    while not (kept.exists() and kept.stat().st_size > 100_000) and process.poll() is None:
        time.sleep(0.05)
    process.kill()
    assert finish(process).status == -signal.SIGKILL and output.read_text() == "old"
    assert "Going on" in cli(*arguments).err
    assert [json.loads(line)["id"] for line in output.open()] == [str(n + 1) for n in range(9000)]
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize("name", ["out.jsonl", "out.ttl", "out.parquet"])
def test_resuming_skips_what_is_done_and_nothing_else(encoder, monkeypatch, tmp_path, name):
    monkeypatch.setattr(journal, "_SECONDS_WORTH_KEEPING", 0)
    monkeypatch.setattr("kgtax.classify.streaming._MOST_DOCUMENTS", 4)
    annotator, letters = kgtax.Annotator(TAXONOMY, encoder=SMALL_ENCODER), ["", *texts(23)]

    def interrupt(**options):
        def source():
            yield from letters
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            annotator.write(source(), tmp_path / name, **options)

    def written(documents, target, **options):
        annotator.write(documents, target, **options)
        return target.read_bytes()

    edited = ["The river flooded the quay.", *letters]
    expected = written(edited, tmp_path / f"whole-{name}", explain=True)
    interrupt(explain=True)
    seen, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts, role: seen.extend(texts) or encode(texts, role))
    assert written(edited, tmp_path / name, explain=True) == expected
    assert edited[0] in seen and letters[-1] in seen and letters[1] not in seen
    interrupt(k=1)
    assert written(edited, tmp_path / name, explain=True) == expected


def test_parquet_in_and_out(cli, tmp_path):
    frame = pandas.read_json(DOCUMENTS, lines=True).rename(columns={"text": "Abstract"})
    frame.loc[12] = ["empty", None, None]
    frame.to_parquet(corpus := tmp_path / "corpus.parquet")
    assert list(kgtax.read_documents(corpus))[:12] == list(kgtax.read_documents(DOCUMENTS))
    assert cli("annotate", TAXONOMY, corpus, "-o", tmp_path / "out.parquet", "--explain", *SMALL).status == 0
    rows, expected = pandas.read_parquet(tmp_path / "out.parquet"), cli("annotate", TAXONOMY, corpus, *SMALL).rows
    assert [[(c["uri"], c["score"]) for c in row] for row in rows.concepts] == [
        [(c["uri"], c["score"]) for c in row["concepts"]] for row in expected
    ]
    corpus.write_bytes(corpus.read_bytes()[:-20])
    assert "corpus.parquet: not valid Parquet" in cli("annotate", TAXONOMY, corpus, *SMALL).err


def test_shards_replace_only_shards(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("KGTAX_MAX_SHARD_DOCUMENTS", "5")
    arguments = ("annotate", TAXONOMY, DOCUMENTS, *SMALL)
    assert cli(*arguments, "-o", f"{tmp_path}/shards/", "--format", "turtle").status == 0
    assert cli(*arguments, "-o", tmp_path / "shards").status == 0
    shards = [path.read_text() for path in sorted((tmp_path / "shards").iterdir())]
    assert len(shards) == 3 and "".join(shards) == cli(*arguments).out
    (tmp_path / "shards" / "notes.txt").write_text("mine")
    assert cli(*arguments, "-o", tmp_path / "shards").status == 2 and (tmp_path / "shards" / "notes.txt").exists()


def test_a_column_in_and_a_data_frame_out():
    frame = pandas.DataFrame({"text": pandas.array(["The bus is late.", None], "string")})
    table = kgtax.to_dataframe(kgtax.annotate(TAXONOMY, frame.text, k=1, encoder=SMALL_ENCODER))
    assert (table.id.tolist(), table.label[0], table.score.isna().tolist()) == (["1", "2"], "Buses", [False, True])
    with pytest.raises(kgtax.InputError, match="give a column"):
        kgtax.annotate(TAXONOMY, frame, encoder=SMALL_ENCODER)

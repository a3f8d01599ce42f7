import pytest
from letters import accuracy, letters
from support import ROOT, TAXONOMY

import kgtax
from kgtax.learn.networks.fine_tuning import Trainer

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
QUICK = kgtax.Schedule(epochs=3, learning_rate=1e-3)


def train(folder, documents, method="bert", schedule=QUICK, **options):
    return kgtax.train(TAXONOMY, documents, folder, method=method, encoder=TINY_BERT, schedule=schedule, **options)


@pytest.mark.parametrize("method", ["bert", "gan-bert"])
def test_each_network_learns_a_separable_task(cli, tmp_path, method):
    schedule = kgtax.Schedule(epochs=20, learning_rate=1e-3)
    report = train(tmp_path / "m", letters(100) + letters(40, 1, False), method, schedule)
    assert (report["labelled"], report["validation_documents"]) == (80, 20)
    assert accuracy(tmp_path / "m", letters(40, 9)) > 0.75  # Chance is 0.2.
    for file in filter(lambda path: path.is_file(), (tmp_path / "m").rglob("*")):
        assert file.suffix in (".json", ".safetensors", ".txt", ".trig")
        assert not any(str(path).encode() in file.read_bytes() for path in (tmp_path, ROOT, "/.cache/"))
    assert cli("annotate", tmp_path / "m", "--text", "x", "--explain").status == 2


def test_unlabelled_rows_change_gan_bert_and_not_bert(tmp_path):
    def losses(method, seed):
        return train(tmp_path / "m", letters(30) + letters(30, seed, False), method)["validation_losses"]

    assert losses("gan-bert", 1) != losses("gan-bert", 2) and losses("bert", 1) == losses("bert", 2)


def test_training_stops_early(tmp_path):
    report = train(tmp_path / "m", letters(20), schedule=kgtax.Schedule(patience=2, learning_rate=1e-9))
    assert (report["best_epoch"], len(report["validation_losses"])) == (1, 3)


def test_an_interrupted_run_resumes_to_the_same_model(tmp_path, monkeypatch):
    documents, epoch, run = letters(30) + letters(10, 1, False), Trainer._epoch, []
    train(tmp_path / "whole", documents, "gan-bert")

    def interrupted_once(trainer, number):
        run.append(number)
        if run == [1, 2, 3]:
            raise KeyboardInterrupt
        epoch(trainer, number)

    monkeypatch.setattr(Trainer, "_epoch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "resumed", documents, "gan-bert")
    train(tmp_path / "resumed", documents, "gan-bert")
    assert run == [1, 2, 3, 3]
    assert (tmp_path / "resumed/manifest.json").read_text() == (tmp_path / "whole/manifest.json").read_text()


def test_the_command_line_trains_with_pbt_flow(cli, tmp_path, write):
    rows = write("d.tsv", "\n".join(["text\tlabels", *(f"{d.text}\t{d.labels[0]}" for d in letters(20))]))
    options = ("--method", "gan-bert", "--pbt-flow", "--augmenter", "swap", "--epochs", 1, "--encoder", TINY_BERT)
    outcome = cli("train", TAXONOMY, rows, "-o", tmp_path / "m", "--level", 1, "--unlabel-sparse", *options)
    assert "made 32 rows of 16" in outcome.err and "16 labelled and 16 unlabelled" in outcome.out
    assert cli("train", TAXONOMY, rows, "-o", tmp_path / "m", "--pbt-flow").status == 2

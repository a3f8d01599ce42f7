"""Annif's ensemble of MLLM and Omikuji, run by its own command from its own environment."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import kgtax
from kgtax.evaluation.gold import GoldReader
from kgtax.formats.rendering import printable
from kgtax.languages import language_name

_PUNKT_FILES = ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab")


class Annif:
    def __init__(self, command: Path, taxonomy: kgtax.Taxonomy, folder: Path) -> None:
        self._command, self._taxonomy, self.folder = command.resolve(), taxonomy, folder
        lang = taxonomy.lang or "en"
        shared = f"language={lang}\nvocab=own\nanalyzer=snowball({language_name(lang).lower()})\n"
        backends = {"mllm": "", "omikuji": "", "ensemble": "sources=mllm,omikuji\n"}
        sections = (f"[{name}]\nname={name}\nbackend={name}\n{shared}{more}" for name, more in backends.items())
        (folder / "projects.cfg").write_text("".join(sections))
        # An untrained sentence splitter, so that nothing need be downloaded.
        (punkt := folder / "nltk/tokenizers/punkt_tab/english").mkdir(parents=True)
        for name in _PUNKT_FILES:
            (punkt / name).touch()
        kgtax.convert(taxonomy, folder / "vocabulary.ttl")
        self.run("load-vocab", "own", "vocabulary.ttl")

    def run(self, *arguments: str) -> str:
        environment = os.environ | {"NLTK_DATA": str(self.folder / "nltk")}
        done = subprocess.run(
            [self._command, *arguments], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr[-1500:])
        return done.stdout

    def corpus(self, name: str, documents: Sequence[kgtax.Document]) -> str:
        reader, concepts = GoldReader(self._taxonomy), self._taxonomy.concepts
        with (self.folder / name).open("w", encoding="utf-8") as file:
            for document in documents:
                subjects = " ".join(f"<{concepts[number].uri}>" for number in reader.read(document.labels))
                print(printable(" ".join(document.text.split())), subjects, sep="\t", file=file)
        return name

    def train(self, documents: Sequence[kgtax.Document]) -> None:
        for backend in ("mllm", "omikuji"):
            self.run("train", backend, self.corpus("training.tsv", documents))

    def f1_at_5(self, documents: Sequence[kgtax.Document]) -> float:
        self.run("eval", "ensemble", self.corpus("test.tsv", documents), "-m", "F1@5", "--metrics-file", "metrics.json")
        return json.loads((self.folder / "metrics.json").read_text())["F1@5"]

"""What the benchmarks share: the data folder, its corpora, and printing a table."""

import argparse
import logging
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import kgtax

ONE_PATH = ("wos", "dbpedia", "amazon")
MULTI_LABEL = ("uat", "eurovoc", "yso-archaeology")


def parser(description: str | None, corpora: Sequence[str] = ()) -> argparse.ArgumentParser:
    logging.getLogger("kgtax").setLevel(logging.ERROR)
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="a folder with one folder for each corpus; see docs/figures.md")
    if corpora:
        arguments.add_argument("--corpora", nargs="+", default=corpora)
    return arguments


def cache_document_vectors() -> None:
    """For benchmarks of accuracy, which read the same texts many times. Never for timings."""
    os.environ["KGTAX_CACHE_DOCUMENTS"] = "1"


@dataclass
class Corpus:
    folder: Path

    @property
    def taxonomy_file(self) -> Path:
        return next(self.folder.glob("taxonomy.*"))

    @cached_property
    def documents(self) -> list[kgtax.Document]:
        return list(kgtax.read_documents(self.folder / "docs.jsonl.gz"))

    @cached_property
    def taxonomy(self) -> kgtax.Taxonomy:
        """In the documents' language, as a user would choose with --lang."""
        from kgtax.languages import guess_language

        return kgtax.read_taxonomy(self.taxonomy_file, doc_lang=guess_language(d.text for d in self.documents[:200]))

    @property
    def judged(self) -> list[kgtax.Document]:
        return self.documents[-1000:] if self.folder.name == "uat" else self.documents

    @property
    def one_path(self) -> bool:
        return all(len(document.labels) == 1 for document in self.documents)

    @property
    def headline(self) -> str:
        return "mean_macro_f1" if self.one_path else "f1@5"


def metrics(source: Any, documents: Iterable[kgtax.Document], method: str = "default", **options: Any) -> dict:
    return kgtax.evaluate(source, documents, method=method, **options)["methods"][method]["metrics"]


def metrics_after_training(source: Any, training: Sequence, test: Sequence, **options: Any) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        kgtax.train(source, training, Path(folder, "model"), **options)
        return metrics(Path(folder, "model"), test)


def unlabelled(documents: Iterable[kgtax.Document]) -> list[kgtax.Document]:
    return [kgtax.Document(document.id, document.text) for document in documents]


def print_header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{' --- |' * len(names)}", flush=True)


def print_row(name: str, values: Iterable[object]) -> None:
    cells = (
        f"{value:.3f}".replace("0.", ".", value < 1) if isinstance(value, float) else str(value) for value in values
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)

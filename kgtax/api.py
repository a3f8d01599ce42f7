"""The Python API. Import these names from `kgtax` itself."""

from collections.abc import Mapping, Sequence
from typing import Any

from kgtax.annotator import Annotator, annotate
from kgtax.augmentation.augmenting import Augmentation, augment
from kgtax.augmentation.reviewing import review
from kgtax.classify.results import Evidence, Result, Suggestion
from kgtax.documents.document import Document
from kgtax.documents.reading import read_documents
from kgtax.errors import InputError, KgtaxError, UnreachableError
from kgtax.evaluator import evaluate, write_evaluation
from kgtax.export.writing import to_dataframe, to_graph, write_annotations
from kgtax.inspection import inspect
from kgtax.learn.networks.settings import Schedule
from kgtax.learn.pbt_flow.flow import PbtFlow
from kgtax.llm.choice import Llm
from kgtax.sources import Source
from kgtax.taxonomy.model import Concept, Taxonomy
from kgtax.taxonomy.reading import read_taxonomy
from kgtax.taxonomy.validation.findings import Finding
from kgtax.taxonomy.validation.reports import write_validation
from kgtax.taxonomy.validation.validator import Report, validate
from kgtax.taxonomy.writing import convert
from kgtax.trainer import train

__all__ = [
    "Annotator",
    "Augmentation",
    "Concept",
    "Document",
    "Evidence",
    "Finding",
    "InputError",
    "KgtaxError",
    "Llm",
    "PbtFlow",
    "Report",
    "Result",
    "Schedule",
    "Suggestion",
    "Taxonomy",
    "UnreachableError",
    "annotate",
    "augment",
    "convert",
    "evaluate",
    "inspect",
    "read_documents",
    "read_taxonomy",
    "review",
    "serve",
    "to_dataframe",
    "to_graph",
    "train",
    "validate",
    "write_annotations",
    "write_evaluation",
    "write_validation",
]


def serve(sources: Source | Sequence[Source] | Mapping[str, Source], **options: Any) -> None:
    """Runs the server until interrupted, with the options of `kgtax serve`."""
    from kgtax.server import app

    app.serve(sources, **options)

"""The Python API. Import these names from `kgtax` itself."""

from kgtax.annotator import Annotator, annotate
from kgtax.augmentation.augmenting import Augmentation, augment
from kgtax.augmentation.reviewing import review
from kgtax.classify.results import Evidence, Result, Suggestion
from kgtax.documents.document import Document
from kgtax.documents.reading import read_documents
from kgtax.errors import InputError, KgtaxError, UnreachableError
from kgtax.export.writing import to_graph, write_annotations
from kgtax.inspection import inspect
from kgtax.llm.choice import Llm
from kgtax.taxonomy.model import Concept, Taxonomy
from kgtax.taxonomy.reading import read_taxonomy
from kgtax.taxonomy.validation.findings import Finding
from kgtax.taxonomy.validation.reports import write_validation
from kgtax.taxonomy.validation.validator import Report, validate
from kgtax.taxonomy.writing import convert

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
    "Report",
    "Result",
    "Suggestion",
    "Taxonomy",
    "UnreachableError",
    "annotate",
    "augment",
    "convert",
    "inspect",
    "read_documents",
    "read_taxonomy",
    "review",
    "to_graph",
    "validate",
    "write_annotations",
    "write_validation",
]

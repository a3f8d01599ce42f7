"""RDF resources with a title or an abstract, as documents whose ids are their IRIs."""

from collections import defaultdict
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode

from kgtax.documents.document import Document
from kgtax.documents.records import NameRecord
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import read_rdf
from kgtax.formats.reading import Source
from kgtax.formats.terms import DC, DCTERMS, local_name

_NAMESPACES = (DCTERMS, DC, "http://schema.org/", "https://schema.org/", "http://purl.org/ontology/bibo/")
_ROLES = {
    **dict.fromkeys(["title", "headline"], "title"),
    "name": "name",
    **dict.fromkeys(["abstract", "description", "text", "articleBody", "content"], "body"),
    **dict.fromkeys(["subject", "about"], "labels"),
}


def read_resources(source: Source, syntax: str, name: NameRecord) -> Iterator[Document]:
    resources: dict[object, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for quad in read_rdf(source, syntax).quads:
        iri, value = quad.predicate.value, quad.object
        role = _ROLES.get(local_name(iri)) if iri.startswith(_NAMESPACES) else None
        if role and (isinstance(value, Literal) or (role == "labels" and isinstance(value, NamedNode))):
            resources[quad.subject][role].append(value.value)
    count = 0
    for subject, values in resources.items():
        # People and places have a name too, so a name alone doesn't make a document.
        if values["title"] or values["body"]:
            count += 1
            text = "\n".join([*sorted(set(values["title"] or values["name"])), *sorted(set(values["body"]))])
            own_id = subject.value if isinstance(subject, NamedNode) else name(count)
            yield Document(own_id, text, tuple(dict.fromkeys(values["labels"])))
    if not count:
        raise InputError("no resource has a title or abstract in Dublin Core, schema.org or BIBO", source.name)

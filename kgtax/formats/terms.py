"""Namespaces, and the plain-string keys by which kgtax refers to RDF resources."""

import re
from urllib.parse import quote

from pyoxigraph import BlankNode, NamedNode

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
SH = "http://www.w3.org/ns/shacl#"
OA = "http://www.w3.org/ns/oa#"
PROV = "http://www.w3.org/ns/prov#"
ITSRDF = "http://www.w3.org/2005/11/its/rdf#"
KGTAX = "urn:kgtax:"

TYPE = NamedNode(RDF + "type")
PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "skosxl": SKOSXL,
    "dc": DC,
    "dcterms": DCTERMS,
    "sh": SH,
    "oa": OA,
    "prov": PROV,
    "itsrdf": ITSRDF,
    "kgtax": KGTAX,
}

Resource = NamedNode | BlankNode

# A scheme alone is not enough: "chapter:3" is an id that happens to parse as an IRI.
_IRI_START = re.compile(r"[a-z][a-z0-9+.-]*://|(urn|doi|info|ark|tag|hdl|mailto):", re.IGNORECASE)


def key_of(term: object) -> str | None:
    """An IRI, or _:label for a blank node; None for a literal."""
    return term.value if isinstance(term, NamedNode) else str(term) if isinstance(term, BlankNode) else None


def resource(key: str) -> Resource:
    return BlankNode(key[2:]) if key.startswith("_:") else NamedNode(key)


def is_valid_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def looks_like_iri(text: str) -> bool:
    return _IRI_START.match(text) is not None


def escaped_iri(text: str) -> str:
    """The IRI with whatever it may not contain, such as spaces, percent-encoded."""
    if is_valid_iri(text):
        return text
    start, mark, fragment = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", text).partition("#")
    allowed = "%/:?@!$&'()*+,;="
    return quote(start, allowed) + mark + quote(fragment, allowed)


def local_name(iri: str) -> str:
    return re.split(r"[#/:]", iri.rstrip("/#"))[-1]


def shortened(iri: str) -> str:
    """A prefixed name such as skos:broader, where the namespace is a well-known one."""
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return iri


def public_iri(key: str) -> str:
    """An IRI for use outside the file, where a blank node's label would mean nothing."""
    return f"{KGTAX}blank:{key[2:]}" if key.startswith("_:") else key

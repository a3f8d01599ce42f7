"""Checks XML before Oxigraph sees it, which expands entities without bound and accepts a cut-off file."""

import re
from xml.parsers import expat

from kgtax import limits
from kgtax.errors import InputError

_ENTITY_REFERENCE = re.compile(r"&([^;&\s]+);")
_NESTING_ENTITY = re.compile(rb'<!ENTITY[^<"]*"[^<"]*&')
_DECLARATION = re.compile(r"\A<\?xml.*?\?>", re.DOTALL)


def checked_xml(content: bytes, name: str) -> bytes:
    """The same document in UTF-8, if it is well-formed and its entities are harmless."""
    parser = expat.ParserCreate()
    lengths: dict[str, int] = {}
    encoding = "utf-8"

    def on_declaration(version: str, declared: str | None, standalone: int) -> None:
        nonlocal encoding
        encoding = (declared or encoding).lower()

    def on_entity(entity: str, is_parameter: bool, value: str | None, *_: object) -> None:
        line = parser.CurrentLineNumber
        if value is None:
            raise InputError(f"the XML entity {entity} refers to another file, which is not allowed", name, line)
        lengths[entity] = len(value) + sum(lengths.get(used, 0) for used in _ENTITY_REFERENCE.findall(value))
        limits.XML_ENTITY_LENGTH.check(lengths[entity], f"the expanded XML entity {entity}", name, line)

    parser.XmlDeclHandler, parser.EntityDeclHandler = on_declaration, on_entity
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        raise InputError(f"not well-formed XML: {expat.ErrorString(error.code)}", name, error.lineno) from None
    except ValueError, LookupError:
        raise InputError(f"XML in the encoding {encoding} cannot be read; save it as UTF-8", name, 1) from None
    # Oxigraph also obeys declarations that expat skips, so those must not nest other entities.
    if content.count(b"<!ENTITY") > len(lengths) and _NESTING_ENTITY.search(content):
        raise InputError("an XML entity is declared twice or inside a comment; remove that declaration", name)
    return content if encoding == "utf-8" else _DECLARATION.sub("", content.decode(encoding)).encode()

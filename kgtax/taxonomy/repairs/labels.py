"""Repairs to labels."""

import re
from collections import defaultdict

from pyoxigraph import Literal, Quad

from kgtax.formats.terms import SKOSXL, XSD, key_of
from kgtax.taxonomy.editor import Editor
from kgtax.taxonomy.skos import LABEL_PROPERTIES

_PREFERRED, _ALTERNATIVE, _ = LABEL_PROPERTIES
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff]")


def tidy_labels(editor: Editor, lang: str | None) -> None:
    for quad in [quad for iri in (*LABEL_PROPERTIES, SKOSXL + "literalForm") for quad in editor.skos.using(iri)]:
        label = quad.object
        if not isinstance(label, Literal) or not (label.language or label.datatype.value == XSD + "string"):
            continue
        text = " ".join(_UNPRINTABLE.sub("", label.value).split())
        if (tidy := Literal(text, language=label.language or lang)) != label or not text:
            reason = "empty label" if not text else "stray whitespace" if text != label.value else "no language"
            editor.remove(reason, [quad])
            if text:
                editor.add(reason, key_of(quad.subject) or "", quad.predicate.value, tidy)


def keep_one_preferred_label(editor: Editor) -> None:
    stated: dict[tuple[str, str], dict[Literal, list[Quad]]] = defaultdict(lambda: defaultdict(list))
    for quad, label in editor.skos.label_statements(_PREFERRED):
        if label.language:
            stated[key_of(quad.subject) or "", label.language][label].append(quad)
    for (subject, _), labels in sorted(stated.items()):
        for label in sorted(labels, key=lambda label: (len(label.value), label.value))[1:]:
            editor.remove("several preferred labels", labels[label])
            editor.add("several preferred labels", subject, _ALTERNATIVE, label)


def separate_kinds_of_label(editor: Editor) -> None:
    most_prominent: dict[object, str] = {}
    for iri in LABEL_PROPERTIES:
        for quad, label in editor.skos.label_statements(iri):
            if most_prominent.setdefault((quad.subject, label), iri) != iri:
                editor.remove("label clash", [quad])

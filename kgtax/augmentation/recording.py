"""Proposals as SKOS and PROV-O statements, added to the user's own."""

from collections.abc import Sequence

from pyoxigraph import Literal, NamedNode

from kgtax.augmentation.proposal import Proposal
from kgtax.cache import digest
from kgtax.errors import KgtaxError
from kgtax.formats.terms import KGTAX, PROV, SKOS, TYPE, XSD, key_of
from kgtax.languages import primary
from kgtax.taxonomy.editor import Editor
from kgtax.taxonomy.indexing import reindexed
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.skos import PROPOSED, STATUS, Skos
from kgtax.taxonomy.statements import grouped
from kgtax.taxonomy.tables.paths import minted_iri
from kgtax.taxonomy.validation.validator import violations

SUPPORT, EXAMPLE = KGTAX + "supportingDocuments", KGTAX + "supportingPassage"
MODEL, GENERATED_BY = KGTAX + "model", PROV + "wasGeneratedBy"
_REASON = "proposal"


def with_proposals(
    taxonomy: Taxonomy, proposals: Sequence[Proposal], model: str, namespace: str | None = None, lang: str | None = None
) -> Taxonomy:
    """`lang` tags the labels under a parent whose own has no tag."""
    editor = Editor(taxonomy.graph)
    schemes = grouped(editor.skos.scheme_links)
    subjects = {key_of(quad.subject) for quad in taxonomy.graph.quads}
    for proposal in proposals:
        parent = taxonomy.with_proposed[proposal.parent].uri
        concept = minted_iri(namespace, proposal.label.lower(), parent)
        # Someone has relabelled an earlier proposal by hand.
        if concept in subjects:
            continue
        above = [taxonomy.with_proposed[n].uri for n in reversed(taxonomy.deepened.main_path(proposal.parent))]
        tag = _tag(editor.skos, parent, taxonomy.lang) or lang
        activity = f"{KGTAX}augmentation:{digest(model, proposal.prompt_hash, proposal.time)}"
        time = Literal(proposal.time, datatype=NamedNode(XSD + "dateTime"))
        statements: list[tuple[str, str | Literal]] = [
            (TYPE.value, SKOS + "Concept"),
            (SKOS + "prefLabel", Literal(proposal.label, language=tag)),
            *((SKOS + "altLabel", Literal(name, language=tag)) for name in proposal.synonyms),
            *((SKOS + "definition", Literal(text, language=tag)) for text in filter(None, [proposal.definition])),
            (SKOS + "broader", parent),
            *((SKOS + "inScheme", s) for s in next((schemes[key] for key in above if key in schemes), ())),
            (STATUS, Literal(PROPOSED)),
            (GENERATED_BY, activity),
            (PROV + "generatedAtTime", time),
            *([] if proposal.support is None else [(SUPPORT, Literal(proposal.support))]),
            *((EXAMPLE, Literal(example)) for example in proposal.examples),
        ]
        for predicate, value in statements:
            editor.add(_REASON, concept, predicate, value)
        editor.add(_REASON, parent, SKOS + "narrower", concept)
        editor.add(_REASON, activity, TYPE.value, PROV + "Activity")
        editor.add(_REASON, activity, MODEL, Literal(model))
        editor.add(_REASON, activity, KGTAX + "promptHash", Literal(proposal.prompt_hash))
        editor.add(_REASON, activity, PROV + "endedAtTime", time)
    return reindexed(taxonomy, editor.graph())


def _tag(skos: Skos, concept: str, lang: str | None) -> str | None:
    tags = sorted(tag for tag, _ in skos.names.get(concept, ()))
    in_language = [tag for tag in tags if tag and primary(tag) == primary(lang or "")]
    if in_language and (lang or "").lower() not in in_language:
        return in_language[0]
    return None if "" in tags and not in_language else lang


def require_no_new_violations(before: Taxonomy, after: Taxonomy) -> None:
    if found := violations(after):
        known = {(finding.check, finding.focus, finding.value) for finding in violations(before)}
        for finding in found:
            if (finding.check, finding.focus, finding.value) not in known:
                where = finding.focus_label or finding.focus
                raise KgtaxError(
                    f"nothing was written, because {where!r} would break {finding.check}: {finding.message}"
                )

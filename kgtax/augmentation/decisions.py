"""Accepting, renaming and rejecting proposed concepts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pyoxigraph import Literal, Quad

from kgtax.augmentation.recording import EXAMPLE, GENERATED_BY, SUPPORT, require_no_new_violations
from kgtax.errors import InputError
from kgtax.formats.terms import KGTAX, SKOS, key_of
from kgtax.taxonomy.editor import Editor
from kgtax.taxonomy.indexing import reindexed
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.skos import ACCEPTED, REJECTED_NARROWER, STATUS, Skos

log = logging.getLogger(__name__)

_ACCEPTING = ("accept", "accepted", "a", "yes", "y", "ok", "keep")
_REJECTING = ("reject", "rejected", "no", "n", "drop")
_RENAMING = ("rename", "renamed")
_REASON = "review"


class Decision(NamedTuple):
    uri: str
    accepted: bool
    label: str
    """The label to accept it under; empty for the one that it has."""
    renames: bool
    source: str | None
    line: int | None

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.source, self.line)


def checked_decision(
    uri: str, verdict: str, new_label: str = "", label: str = "", source: str | None = None, line: int | None = None
) -> Decision:
    """A label that was edited in place counts as a new one."""
    verdict = verdict.strip(" .").casefold() or "rename"
    wanted = " ".join((new_label or label).split())
    decision = Decision(uri.strip("<> "), verdict not in _REJECTING, wanted, verdict in _RENAMING, source, line)
    if verdict not in _ACCEPTING + _REJECTING + _RENAMING:
        raise decision.error(f"the decision {verdict!r} is not accept, rename or reject")
    if not wanted.isprintable():
        raise decision.error("the new label has a control character")
    return decision


def apply_decisions(taxonomy: Taxonomy, decisions: Sequence[Decision]) -> Taxonomy:
    """Rejecting a proposal also removes the proposals under it."""
    size, hierarchy, concepts = len(taxonomy.concepts), taxonomy.deepened, taxonomy.with_proposed
    decided = _by_number(taxonomy, decisions)
    rejected = {number for number, decision in decided.items() if not decision.accepted}
    removed = {number for number in hierarchy.with_descendants(rejected) if number >= size}
    editor = Editor(taxonomy.graph)
    mentions: dict[str | None, list[Quad]] = defaultdict(list)
    for quad in taxonomy.graph.quads:
        mentions[key_of(quad.subject)].append(quad)
        mentions[key_of(quad.object)].append(quad)

    def statements(number: int, *predicates: str) -> list[Quad]:
        return [quad for quad in mentions[concepts[number].uri] if quad.predicate.value in predicates]

    def remember_refusal(number: int, labels: list[Quad]) -> None:
        keeper = [n for n in hierarchy.main_path(number)[:-1] if n not in removed][-1:]
        for parent, quad in ((parent, quad) for parent in keeper for quad in labels):
            assert isinstance(quad.object, Literal)
            editor.add(_REASON, concepts[parent].uri, REJECTED_NARROWER, quad.object)

    for number, decision in decided.items():
        concept = concepts[number]
        labels = [quad for quad in statements(number, SKOS + "prefLabel") if isinstance(quad.object, Literal)]
        if not decision.accepted:
            remember_refusal(number, labels)
            continue
        for above in hierarchy.with_ancestors([number]):
            if above >= size and (above not in decided or above in removed):
                raise decision.error(f"{concept.label!r} is under {concepts[above].label!r}; accept that too")
        # Quotations from the user's documents must not be published with the vocabulary.
        editor.remove(_REASON, statements(number, STATUS, SUPPORT, EXAMPLE))
        editor.add(_REASON, concept.uri, STATUS, Literal(ACCEPTED))
        if decision.label not in ("", concept.label):
            old = [quad for quad in labels if getattr(quad.object, "value", "") == concept.label]
            synonyms = statements(number, SKOS + "altLabel", SKOS + "hiddenLabel")
            editor.remove(_REASON, old + [q for q in synonyms if getattr(q.object, "value", "") == decision.label])
            tag = next((getattr(quad.object, "language", None) for quad in old), None)
            editor.add(_REASON, concept.uri, SKOS + "prefLabel", Literal(decision.label, language=tag))
            remember_refusal(number, old)
    editor.remove(_REASON, (quad for number in removed for quad in mentions[concepts[number].uri]))
    editor.refresh()
    in_use = {activity for _, activity in editor.skos.links(GENERATED_BY)}
    unused = [key for key in mentions if key and key.startswith(KGTAX + "augmentation:") and key not in in_use]
    editor.remove(_REASON, (quad for key in unused for quad in mentions[key]))
    reviewed = reindexed(taxonomy, editor.graph())
    require_no_new_violations(taxonomy, reviewed)
    log.info(
        "Accepted %d, rejected %d; still proposed: %d.",
        len(decided) - len(rejected),
        len(rejected),
        len(reviewed.proposed),
    )
    return reviewed


def _by_number(taxonomy: Taxonomy, decisions: Sequence[Decision]) -> dict[int, Decision]:
    numbers = {concept.uri: number for number, concept in enumerate(taxonomy.proposed, len(taxonomy.concepts))}
    refused = {text for texts in Skos(taxonomy.graph.quads).texts(REJECTED_NARROWER).values() for _, text in texts}
    decided: dict[int, Decision] = {}
    for decision in decisions:
        if decision.uri not in numbers:
            # A sheet may be applied again, as more of it is filled in.
            if decision.uri in taxonomy.numbers if decision.accepted else decision.label in refused:
                continue
            raise decision.error(f"{decision.uri or 'an empty uri'} is not a proposed concept of {taxonomy.name}")
        earlier = decided.setdefault(numbers[decision.uri], decision)
        if (earlier.accepted, earlier.label) != (decision.accepted, decision.label):
            raise decision.error(f"this concept has another decision on line {earlier.line}")
        if decision.renames and decision.label in ("", taxonomy.with_proposed[numbers[decision.uri]].label):
            raise decision.error("to rename a concept, write its new label in the column new_label")
    labels = Counter(concept.label.casefold() for concept in taxonomy.concepts)
    labels.update((d.label or taxonomy.with_proposed[n].label).casefold() for n, d in decided.items() if d.accepted)
    for number, decision in decided.items():
        is_new = decision.accepted and decision.label not in ("", taxonomy.with_proposed[number].label)
        if is_new and labels[decision.label.casefold()] > 1:
            raise decision.error(f"another concept already has the label {decision.label!r}")
    return decided

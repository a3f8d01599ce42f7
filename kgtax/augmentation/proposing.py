"""From leaves to prompts, and from answers to proposals."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from kgtax.augmentation.answers import Entry, read_answer, schema
from kgtax.augmentation.branches import LEAVES_PER_REQUEST, Branch, branch_sets, described
from kgtax.augmentation.brief import Brief
from kgtax.augmentation.proposal import Proposal
from kgtax.formats.rendering import Templates
from kgtax.languages import language_name
from kgtax.llm.asking import Answer, ask
from kgtax.llm.chat import Failure, Form, Json, LanguageModel, Line, Names, Prompt
from kgtax.taxonomy.labels import as_words
from kgtax.taxonomy.model import Taxonomy

_TOKENS_PER_NAME, _TOKENS_PER_DEFINITION = 12, 50
# After its first few answers a small model drifts off the subject.
_MOST_FROM_A_SMALL_MODEL = 5


class FailedBranch(NamedTuple):
    path: str
    leaves: tuple[str, ...]
    cause: str

    def __str__(self) -> str:
        return f"{self.path or 'top level'} ({', '.join(self.leaves)}): {self.cause}"


@dataclass(frozen=True)
class Proposer:
    """A server gets a branch-set a request. A model in this process gets one leaf, with worked examples."""

    taxonomy: Taxonomy
    brief: Brief
    templates: Templates
    in_process: bool
    rejected: Mapping[str, Sequence[str]] = field(default_factory=dict)
    phrases: Mapping[int, Sequence[str]] = field(default_factory=dict)

    def branches(self, leaves: Sequence[int]) -> list[Branch]:
        return branch_sets(self.taxonomy, leaves, 1 if self.in_process else LEAVES_PER_REQUEST)

    def prompt(self, branch: Branch) -> Prompt:
        brief, labels = self.brief, self._labels(branch.leaves)
        values = described(self.taxonomy, branch, self.phrases, self.rejected)
        if self.in_process:
            most = min(brief.max_children, max(_MOST_FROM_A_SMALL_MODEL, brief.min_children))
            names = Names(brief.min_children, most, labels[0])
            return self._prompt("leaf", names, most * _TOKENS_PER_NAME, leaf=values["leaves"][0], **values)
        each = _TOKENS_PER_NAME * (4 if brief.synonyms else 1) + _TOKENS_PER_DEFINITION * brief.definitions
        most_tokens = 200 + each * brief.max_children * len(labels)
        return self._prompt("branch", Json(schema(labels, brief)), most_tokens, **values)

    def _prompt(self, name: str, form: Form, most_tokens: int, **values: object) -> Prompt:
        language = language_name(self.taxonomy.lang) if self.taxonomy.lang else None
        values |= asdict(self.brief) | {"language": language}
        return Prompt.from_template(self.templates, f"{name}.prompt.j2", form, most_tokens, **values)

    def propose(
        self, model: LanguageModel, branches: Sequence[Branch], *, follow_up: bool = True
    ) -> tuple[list[Proposal], list[FailedBranch]]:
        prompts = [self.prompt(branch) for branch in branches]
        replies = ask(model, prompts, lambda number, text: bool(self._read(branches[number], text)))
        proposals, failures, passed_over = [], [], []
        for branch, prompt, reply in zip(branches, prompts, replies, strict=True):
            if isinstance(reply, Failure):
                path = " > ".join(self._labels(branch.ancestors))
                failures.append(FailedBranch(path, tuple(self._labels(branch.leaves)), reply.cause))
                continue
            answered = self._read(branch, reply.text)
            for leaf, entries in answered.items():
                origin: Entry = {"prompt_hash": prompt.hash, "time": reply.time}
                proposals += [self._wanted(Proposal(leaf, rank=n, **entry | origin)) for n, entry in enumerate(entries)]
            if left := tuple(leaf for leaf in branch.leaves if leaf not in answered):
                passed_over.append(Branch(branch.ancestors, left, (*answered, *branch.other_siblings)))
        if passed_over and follow_up:
            # An answer that was cut short lacks its last leaves. One that lacks them twice has nothing for them.
            more, failed = self.propose(model, passed_over, follow_up=False)
            return proposals + more, failures + [each for each in failed if "not understood" not in each.cause]
        return proposals, failures

    def _wanted(self, proposal: Proposal) -> Proposal:
        definition = proposal.definition if self.brief.definitions else None
        return replace(proposal, definition=definition, synonyms=proposal.synonyms if self.brief.synonyms else ())

    def _read(self, branch: Branch, text: str) -> dict[int, list[Entry]]:
        if self.in_process:
            return {branch.leaves[0]: [{"label": name} for name in text.split(",") if name]}
        labels = self._labels(branch.leaves)
        found = read_answer(text, labels)
        return {leaf: found[label] for leaf, label in zip(branch.leaves, labels, strict=True) if label in found}

    def with_descriptions(self, model: LanguageModel, proposals: list[Proposal]) -> list[Proposal]:
        """A small model is asked for definitions and synonyms afterwards, and only of the proposals that were kept."""

        def answers(name: str, form: Form, most_tokens: int) -> list[str]:
            parents = self._labels([proposal.parent for proposal in proposals])
            pairs = zip(proposals, parents, strict=True)
            prompts = [self._prompt(name, form, most_tokens, label=p.label, parent=parent) for p, parent in pairs]
            return [reply.text if isinstance(reply, Answer) else "" for reply in ask(model, prompts)]

        if self.in_process and self.brief.definitions:
            texts = answers("definition", Line(), _TOKENS_PER_DEFINITION)
            # What follows the last full stop was cut off.
            proposals = [replace(p, definition=t[: t.rfind(".") + 1]) for p, t in zip(proposals, texts, strict=True)]
        if self.in_process and self.brief.synonyms:
            texts = answers("synonyms", Names(1, 2), 2 * _TOKENS_PER_NAME)
            proposals = [replace(p, synonyms=tuple(t.split(","))) for p, t in zip(proposals, texts, strict=True)]
        return proposals

    def _labels(self, numbers: Sequence[int]) -> list[str]:
        return [as_words(self.taxonomy.with_proposed[number].label) for number in numbers]

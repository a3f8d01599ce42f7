"""Adding layers of proposed concepts to a taxonomy."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from kgtax.augmentation.branches import leaves_of_layer
from kgtax.augmentation.brief import Brief
from kgtax.augmentation.filtering import Sieve
from kgtax.augmentation.proposal import Proposal
from kgtax.augmentation.proposing import FailedBranch, Proposer
from kgtax.augmentation.recording import require_no_new_violations, with_proposals
from kgtax.choices import Formality, Verbosity
from kgtax.classify.classifier import Classifier
from kgtax.documents.document import Documents, as_documents
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import check_base
from kgtax.formats.reading import StrPath
from kgtax.formats.rendering import Templates
from kgtax.languages import language_name, primary
from kgtax.llm.chat import LanguageModel, Prompt
from kgtax.llm.choice import Llm
from kgtax.sources import Settings, Source
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.skos import REJECTED_NARROWER, Skos

if TYPE_CHECKING:
    from kgtax.augmentation.grounding import Corpus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Augmentation:
    taxonomy: Taxonomy
    """The input with the proposals."""
    added: int = 0
    dropped: Mapping[str, int] = field(default_factory=dict)
    """How many suggestions each filter removed."""
    failures: tuple[FailedBranch, ...] = ()
    prompts: tuple[Prompt, ...] = field(default=(), repr=False)
    """After a dry run, those of the first layer."""


def augment(
    taxonomy: Source,
    *,
    llm: Llm | LanguageModel | None = None,
    docs: Documents | None = None,
    under: Sequence[str] = (),
    layers: int = 1,
    min_children: int | None = None,
    max_children: int | None = None,
    formality: str = Formality.NEUTRAL,
    verbosity: str = Verbosity.NORMAL,
    domain: str | None = None,
    definitions: bool = False,
    synonyms: bool = False,
    namespace: str | None = None,
    templates: StrPath | None = None,
    dry_run: bool = False,
    encoder: str | None = None,
    device: str = "auto",
    speed: str | None = None,
    lang: str | None = None,
    doc_lang: str | None = None,
) -> Augmentation:
    """Proposes narrower concepts under each leaf. Nothing is written; pass the result's taxonomy to `convert`."""
    if layers < 1:
        raise InputError(f"--layers must be 1 or more, not {layers}")
    brief = Brief(*Brief.children(min_children, max_children), formality, verbosity, domain, definitions, synonyms)
    namespace = namespace and check_base(namespace, "--namespace")
    settings, llm = Settings(encoder, device, speed, lang, doc_lang), llm or Llm()
    original = current = settings.read(taxonomy)
    under = [under] if isinstance(under, str) else under
    leaves = leaves_of_layer(original, 1, under)
    in_process = _runs_in_process(llm, original)
    rejected = {
        key: [t for _, t in texts] for key, texts in Skos(original.graph.quads).texts(REJECTED_NARROWER).items()
    }
    proposer = Proposer(original, brief, Templates(templates), in_process, rejected)
    classifier = Classifier(original, settings.encoder_for(original).plain())
    with ExitStack() as stack:
        corpus = None
        if docs is not None:
            from kgtax.augmentation.grounding import Corpus

            corpus = stack.enter_context(closing(Corpus(as_documents(docs), classifier)))
            proposer = replace(proposer, phrases=corpus.phrases(leaves))
        if dry_run or not leaves:
            return Augmentation(original, prompts=tuple(map(proposer.prompt, proposer.branches(leaves))))
        model = llm.open(device) if isinstance(llm, Llm) else llm
        dropped, failures = Counter[str](), list[FailedBranch]()
        for layer in range(1, layers + 1):
            proposer = replace(proposer, taxonomy=current)
            names = [name for names in rejected.values() for name in names]
            sieve = Sieve(current, classifier.encoder, names, wary=model.is_small)
            suggested, failed = proposer.propose(model, proposer.branches(leaves_of_layer(current, layer, under)))
            kept = sieve.sift(suggested, brief.max_children)
            kept = sieve.with_tidy_descriptions(proposer.with_descriptions(model, kept))
            current = with_proposals(current, _supported(kept, current, corpus), model.name, namespace, lang)
            dropped, failures = dropped + sieve.dropped, failures + failed
    require_no_new_violations(original, current)
    return Augmentation(current, len(current.proposed) - len(original.proposed), dict(dropped), tuple(failures))


def _runs_in_process(llm: Llm | LanguageModel, taxonomy: Taxonomy) -> bool:
    if not isinstance(llm, Llm):
        return llm.in_process
    if not llm.server and not llm.named and primary(taxonomy.lang or "en") != "en":
        raise InputError(
            f"its labels are in {language_name(taxonomy.lang or '')}, and the built-in model writes only English; "
            "name a model that knows the language with --llm or --llm-url",
            taxonomy.name,
        )
    return not llm.server


def _supported(proposals: list[Proposal], taxonomy: Taxonomy, corpus: Corpus | None) -> list[Proposal]:
    if corpus is None or not proposals:
        return proposals
    paths = [taxonomy.deepened.main_path(proposal.parent) for proposal in proposals]
    leaves = [[number for number in path if number < len(taxonomy.concepts)][-1] for path in paths]
    return corpus.with_support(proposals, leaves, [taxonomy.with_proposed[p.parent].label for p in proposals])

import logging
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kgtax.choices import TrainingMethod
from kgtax.cli import options
from kgtax.cli.inputs import DocumentInput, EncoderInput, TaxonomyInput
from kgtax.errors import InputError

if TYPE_CHECKING:
    from kgtax.learn.networks.settings import Schedule
    from kgtax.learn.pbt_flow.flow import PbtFlow

log = logging.getLogger(__name__)


@dataclass
class ScheduleInput:
    epochs: Annotated[int | None, Option(metavar="N", help="The most for a network.  [default: 100]")] = None
    patience: Annotated[int | None, Option(metavar="N", help="Epochs without a gain.  [default: 5]")] = None
    batch_size: Annotated[int | None, Option(metavar="N", help="[default: 16]")] = None
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="[default: 5e-5]")] = None
    max_tokens: Annotated[int | None, Option(metavar="N", help="Read of each training text.  [default: 256]")] = None

    def chosen(self) -> Schedule | None:
        from kgtax.learn.networks.settings import Schedule

        given = {name: value for name, value in asdict(self).items() if value is not None}
        return Schedule(**given) if given else None


@dataclass
class PbtFlowInput:
    pbt_flow: Annotated[bool, Option("--pbt-flow", help="Augment a network's training texts.")] = False
    augmenter: Annotated[
        list[str] | None, Option(metavar="NAME", help="translation, swap, ppdb, wordnet or mlm. Repeatable.")
    ] = None
    ppdb: Annotated[str | None, Option(metavar="FILE", help="A PPDB file, as published.")] = None
    wordnet: Annotated[str | None, Option(metavar="FOLDER", help="WordNet's database files.")] = None
    translator: Annotated[
        list[str] | None, Option(metavar="MODEL", help="To German; a second one translates back.")
    ] = None
    masked_lm: Annotated[str | None, Option(metavar="MODEL", help="The masked language model.")] = None

    def chosen(self) -> PbtFlow | None:
        from kgtax.learn.pbt_flow.flow import PbtFlow

        if not self.pbt_flow and any(asdict(self).values()):
            raise InputError("the options of the augmenters need --pbt-flow")
        names = [name.strip() for names in self.augmenter or () for name in names.split(",")]
        chosen = PbtFlow(names, self.ppdb, self.wordnet, self.translator or PbtFlow.translators, self.masked_lm)
        return chosen if self.pbt_flow else None


def train(
    source: options.Source,
    docs: options.OptionalDocs = None,
    *,
    output: Annotated[str, Option("--output", "-o", metavar="FOLDER", help="The model folder to write.")],
    method: Annotated[TrainingMethod, Option(help="bert and gan-bert are published methods.")] = TrainingMethod.DEFAULT,
    level: Annotated[int | None, Option(metavar="N", help="Roll the labels up to this level.")] = None,
    label_column: options.LabelColumn = None,
    ignore_labels: Annotated[bool, Option("--ignore-labels", help="Take every document as unlabelled.")] = False,
    taxonomy: Annotated[
        str | None, Option(metavar="FILE", help="Carry the model in SOURCE over to this version of its vocabulary.")
    ] = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
    validation: Annotated[
        list[str] | None, Option(metavar="DOCS", help="When a network stops.  [default: a fifth of the labelled]")
    ] = None,
    unlabel_sparse: Annotated[
        bool, Option("--unlabel-sparse", help="As in the paper, take the labels off augmented rows with under 4.")
    ] = False,
    schedule_input: ScheduleInput,
    pbt_flow_input: PbtFlowInput,
    encoder_input: EncoderInput,
    taxonomy_input: TaxonomyInput,
    document_input: DocumentInput,
) -> None:
    """Learn from documents, labelled or not, and write a model folder."""
    from kgtax import trainer
    from kgtax.formats.rendering import Templates

    report = trainer.train(
        source if taxonomy else taxonomy_input.source(source, encoder_input.doc_lang),
        document_input.read(docs, label_column) if docs else None,
        output,
        method=method,
        level=level,
        ignore_labels=ignore_labels,
        seed=seed,
        taxonomy=taxonomy_input.read(taxonomy, encoder_input.doc_lang) if taxonomy else None,
        validation=document_input.read(validation, label_column) if validation else None,
        schedule=schedule_input.chosen(),
        pbt_flow=pbt_flow_input.chosen(),
        unlabel_sparse=unlabel_sparse,
        **asdict(encoder_input),
    )
    print(Templates().render("training.text.j2", report=report).strip())
    document_input.exit_if_any_rejected()

"""Training a network, with early stopping, and saving it."""

import json
import logging
import math
import random
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kgtax.cache import digest
from kgtax.classify.classifier import Classifier
from kgtax.classify.structure import indicator
from kgtax.encode.device import choose_device, has_fast_bfloat16
from kgtax.encode.hub import locate_model
from kgtax.errors import InputError, KgtaxError
from kgtax.formats.reading import StrPath
from kgtax.learn.folder import ENCODER
from kgtax.learn.held_out import HeldOut
from kgtax.learn.networks.checkpoint import Checkpoint, History
from kgtax.learn.networks.modules import Network
from kgtax.learn.networks.settings import Schedule
from kgtax.learn.networks.splitting import Row, Split
from kgtax.learn.saving import save
from kgtax.progress import progress

log = logging.getLogger(__name__)

_LEAST_CHANGE = 5e-5


class Trainer:
    def __init__(self, classifier: Classifier, kind: str, split: Split, schedule: Schedule, seed: int) -> None:
        self._classifier, self._kind, self._split, self._schedule, self._seed = classifier, kind, split, schedule, seed
        self._files, self._device = (
            locate_model(classifier.choice.name, classifier.choice.revision),
            choose_device(classifier.choice.device),
        )
        self._concepts = np.array(sorted(set().union(*(gold for _, gold in split.training))))
        self._unlabelled = split.unlabelled if kind == "gan-bert" else []
        self._targets = indicator([gold for _, gold in split.training], len(classifier.taxonomy.concepts))[
            :, self._concepts
        ]
        torch.manual_seed(seed)
        frequencies = torch.tensor(self._targets.mean(axis=0), dtype=torch.float32)
        self._network = Network(self._files, self._device, frequencies, schedule.max_tokens, kind == "gan-bert")
        self._optimiser = torch.optim.AdamW(self._network.parameters(), schedule.learning_rate, fused=True)
        rows = [[text, sorted(gold)] for text, gold in (*split.training, *split.validation)]
        settings = [
            kind,
            repr(schedule),
            seed,
            self._files.revision,
            classifier.taxonomy.fingerprint,
            len(split.training),
        ]
        self._checkpoint = Checkpoint(digest(json.dumps([settings, rows, self._unlabelled])))

    def train(self) -> History:
        schedule, history = self._schedule, self._checkpoint.restore(self._network, self._optimiser)
        self._say_what_is_cut()
        while (epoch := len(history.losses) + 1) <= min(schedule.epochs, history.best_epoch + schedule.patience):
            try:
                self._epoch(epoch)
            except torch.OutOfMemoryError:
                raise KgtaxError("the GPU ran out of memory; lower --batch-size or --max-tokens") from None
            logits, targets = self._validate(self._split.validation)
            loss = float(torch.nn.functional.binary_cross_entropy_with_logits(logits, targets))
            if not math.isfinite(loss):
                raise InputError("training has diverged; lower --learning-rate")
            history.losses.append(loss)
            if epoch == 1 or loss < history.losses[history.best_epoch - 1] - _LEAST_CHANGE:
                history.best_epoch = epoch
                history.best_weights = {
                    name: v.detach().cpu().clone() for name, v in self._network.state_dict().items()
                }
            self._checkpoint.save(self._network, self._optimiser, history)
            log.info("Epoch %d: validation loss %.5f%s", epoch, loss, " (best)" if history.best_epoch == epoch else "")
        self._network.load_state_dict(history.best_weights)
        return history

    def _say_what_is_cut(self) -> None:
        encoder, texts = self._network.encoder, [text for text, _ in self._split.training]
        lengths = map(
            len, encoder.tokenizer(texts, truncation=True, max_length=encoder.max_seq_length + 1)["input_ids"]
        )
        if cut := sum(length > encoder.max_seq_length for length in lengths):
            log.info(
                "Training reads the first %d tokens (--max-tokens); %d texts are longer.", encoder.max_seq_length, cut
            )

    def _epoch(self, epoch: int) -> None:
        """Seeded by its number, so that a resumed run goes on as an unbroken one would."""
        network, rows, size = self._network.train(), self._split.training, self._schedule.batch_size
        chance = random.Random(f"{self._seed} {epoch}")
        torch.manual_seed(chance.getrandbits(32))
        order, own = chance.sample(range(len(rows)), len(rows)), network.classifier_parameters()
        with progress(f"Epoch {epoch}", len(rows)) as advance:
            for some in (order[start : start + size] for start in range(0, len(order), size)):
                texts = [rows[n][0] for n in some] + chance.sample(
                    self._unlabelled, min(len(some), len(self._unlabelled))
                )
                with torch.autocast(self._device.partition(":")[0], torch.bfloat16, has_fast_bfloat16(self._device)):
                    loss, generators = network.losses(
                        texts, torch.tensor(self._targets[some].toarray(), device=self._device)
                    )
                self._optimiser.zero_grad()
                if generators is not None:
                    generators.backward(inputs=list(network.generator.parameters()), retain_graph=True)
                loss.backward(inputs=own)
                self._optimiser.step()
                advance(len(some))

    def _validate(self, rows: list[Row]) -> tuple[Any, Any]:
        network, size = self._network.eval(), 4 * self._schedule.batch_size
        with torch.no_grad():
            logits = [network([text for text, _ in rows[start : start + size]]) for start in range(0, len(rows), size)]
        targets = indicator([gold for _, gold in rows], len(self._classifier.taxonomy.concepts))[:, self._concepts]
        return torch.cat(logits).cpu(), torch.tensor(targets.toarray())

    def save(self, output: StrPath, history: History, level: int | None) -> dict[str, Any]:
        split, network = self._split, self._network
        chances = self._validate(split.validation)[0].sigmoid().numpy()
        held_out = HeldOut(
            np.broadcast_to(self._concepts, chances.shape), chances, [gold for _, gold in split.validation]
        )
        report = {
            "method": self._kind,
            "labelled": len(split.training),
            "unlabelled": len(self._unlabelled),
            "validation_documents": len(split.validation),
            "validated": held_out.figures(),
            "threshold": held_out.threshold,
            "best_epoch": history.best_epoch,
            "validation_losses": [round(loss, 6) for loss in history.losses],
        }
        layers = {
            name: v.cpu().numpy() for name, v in network.state_dict().items() if name.startswith(("hidden.", "output."))
        }

        def add_encoder(folder: Path) -> None:
            network.encoder.save(str(folder / ENCODER), create_model_card=False)

        save(
            *(output, self._classifier, self._files, layers | {"concepts": self._concepts}, add_encoder),
            kind=self._kind,
            encoder_inside=True,
            level=level,
            threshold=held_out.threshold,
            trained_on=sorted(digest(text) for text, _ in split.training),
            training=report,
        )
        self._checkpoint.remove()
        return report

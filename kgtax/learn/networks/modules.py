"""The networks and their losses."""

from collections.abc import Sequence
from typing import Any

import torch
from sentence_transformers.util import batch_to_device
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, leaky_relu, normalize, softplus

from kgtax.choices import Speed
from kgtax.encode.hub import ModelFiles
from kgtax.encode.torch_encoder import TorchEncoder
from kgtax.learn.networks.head import LEAK

_NOISE, _DROPOUT = 100, 0.2


class Network(nn.Module):  # type: ignore[misc]
    """With `adversarial` it is GAN-BERT: there is a generator, and one more output that says real or fake."""

    def __init__(self, files: ModelFiles, device: str, frequencies: Any, max_tokens: int, adversarial: bool) -> None:
        super().__init__()
        loaded = TorchEncoder(files, device, Speed.EXACT)
        self.encoder, self._prompt, width = loaded.model, loaded.prompts["document"], loaded.dimension
        self.encoder.max_seq_length = min(max_tokens, loaded.splitter.max_tokens)
        if not (files.folder / "modules.json").exists():
            self.encoder[1] = type(self.encoder[1])(width, pooling_mode="cls")
        self.dropout = nn.Dropout(_DROPOUT)
        self.hidden, self.output = nn.Linear(width, width), nn.Linear(width, len(frequencies))
        # Starting from each concept's frequency saves the many steps that would go on learning it.
        self.output.bias.data = torch.logit(frequencies, eps=1e-4)
        self.realness = nn.Linear(width, 1) if adversarial else None
        layers = (nn.Linear(_NOISE, width), nn.LeakyReLU(LEAK), nn.Dropout(_DROPOUT), nn.Linear(width, width))
        self.generator = nn.Sequential(*layers) if adversarial else None
        self.to(device)

    def classifier_parameters(self) -> list[Any]:
        return [parameter for name, parameter in self.named_parameters() if not name.startswith("generator.")]

    def embed(self, texts: Sequence[str]) -> Any:
        features = self.encoder.preprocess(list(texts), prompt=self._prompt or None)
        return self.encoder(batch_to_device(features, self.encoder.device))["sentence_embedding"].float()

    def features(self, embeddings: Any) -> Any:
        """Embeddings get the length that BERT's own have, whatever the encoder."""
        scaled = normalize(embeddings) * embeddings.shape[1] ** 0.5
        return self.dropout(leaky_relu(self.hidden(self.dropout(scaled)), LEAK))

    def forward(self, texts: Sequence[str]) -> Any:
        return self.output(self.features(self.embed(texts))).float()

    def losses(self, texts: Sequence[str], targets: Any) -> tuple[Any, Any]:
        """The classifier's and the generator's. Texts past the end of `targets` are the unlabelled ones."""
        real = self.features(self.embed(texts))
        logits = self.output(real[: len(targets)]).float()
        supervised = binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(targets)
        if self.generator is None or self.realness is None:
            return supervised, None
        fake = self.features(self.generator(torch.rand(len(texts), _NOISE, device=real.device)).float())
        seems_real = self.realness(fake).float()
        telling_apart = softplus(-self.realness(real).float()).mean() + softplus(seems_real).mean()
        matching = (real.detach().float().mean(0) - fake.float().mean(0)).square().mean()
        return supervised + telling_apart, softplus(-seems_real).mean() + matching

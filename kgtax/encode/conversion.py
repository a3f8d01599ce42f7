"""Converting a model for OpenVINO, and checking that it still gives the same vectors.

This runs as a child process, so that torch's memory and the converters' chatter stay out of the run.
"""

import json
import sys
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino
import torch

from kgtax.choices import Speed
from kgtax.encode.encoder import Role
from kgtax.encode.hub import ModelFiles
from kgtax.encode.openvino_encoder import MODEL_FILE, SETTINGS_FILE, TOKENIZER_FILE, OpenVinoEncoder
from kgtax.encode.torch_encoder import TorchEncoder, with_tokens
from kgtax.errors import InputError, first_line

_LEAST_MEAN_COSINE = {"int8-bf16": 0.998, "int8": 0.998, "fp32": 0.99999}
_ROLES: tuple[Role, ...] = ("query", "document")
_SENTENCES = (
    "The council approved a plan to restore the wetlands east of the harbour.",
    "We measured how fast the enzyme breaks down starch at temperatures from 10 to 60 °C.",
    "  Battery lasts two days, but the STRAP broke within a week!\n",
    "Die Ausstellung zeigt Münzen und Keramik aus römischer Zeit.",
)
_PROBES = ("Jazz", "public transport", *_SENTENCES, " ".join(_SENTENCES), " ".join(_SENTENCES * 12))


class _Unpadded(torch.nn.Module):  # type: ignore[misc]
    """The whole model, pooling included, as a function of token ids alone."""

    def __init__(self, model: Any, features: dict[str, Any]) -> None:
        super().__init__()
        self.model, self.features = model, features

    def forward(self, input_ids: Any) -> Any:
        return self.model(with_tokens(self.features, input_ids, torch.ones_like(input_ids)))["sentence_embedding"]


def convert(files: ModelFiles, arithmetic: str, target: Path) -> None:
    """Writes the model in `arithmetic`, or in fp32 if that is too lossy, or says why torch must run it."""
    reference = TorchEncoder(files, "cpu", Speed.EXACT)
    # The check is against the library's own reading of a text.
    reference.takes_token_ids = False
    try:
        _write_faithful(reference, arithmetic, target)
    except Exception as error:  # Tracing fails in many ways, and torch can run what it cannot trace.
        for leftover in target.iterdir():
            leftover.unlink()
        (target / SETTINGS_FILE).write_text(json.dumps({"unconvertible": first_line(error)}))


def _write_faithful(reference: TorchEncoder, wanted: str, target: Path) -> None:
    features = dict(reference.model.preprocess(list(_SENTENCES[:2])))
    any_size = {0: torch.export.Dim.AUTO, 1: torch.export.Dim.AUTO}
    with torch.no_grad():
        exported = torch.export.export(
            _Unpadded(reference.model, features).eval(), (features["input_ids"],), dynamic_shapes=(any_size,)
        )
    traced = openvino.convert_model(exported, input=[(openvino.PartialShape([-1, -1]), openvino.Type.i64)])
    reference.tokenizer.save(str(target / TOKENIZER_FILE), pretty=False)
    expected = np.concatenate([reference.encode(_PROBES, role) for role in _ROLES])
    for arithmetic in dict.fromkeys([wanted, "fp32"]):
        model = traced if arithmetic == "fp32" else nncf.compress_weights(traced.clone())
        # The previous attempt may still be mapped into memory, so it must not be overwritten in place.
        (target / MODEL_FILE).with_suffix(".bin").unlink(missing_ok=True)
        openvino.save_model(model, target / MODEL_FILE, compress_to_fp16=False)
        settings = {
            "arithmetic": arithmetic,
            "dimension": reference.dimension,
            "max_tokens": reference.splitter.max_tokens,
            "prompts": reference.prompts,
        }
        (target / SETTINGS_FILE).write_text(json.dumps(settings))
        converted = OpenVinoEncoder(reference.files, target)
        actual = np.concatenate([converted.encode(_PROBES, role) for role in _ROLES])
        if (expected * actual).sum(axis=1).mean() >= _LEAST_MEAN_COSINE[arithmetic]:
            return
    raise ValueError("the converted model gives other vectors")


if __name__ == "__main__":
    name, folder, arithmetic, target = sys.argv[1:]
    try:
        convert(ModelFiles(name, "", Path(folder), from_hub=False), arithmetic, Path(target))
    except InputError as error:
        sys.exit(error.cause)

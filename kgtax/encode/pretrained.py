"""Loading a transformers model that only runs, in the fastest precision that the device has."""

from typing import Any

import torch
import transformers

from kgtax.encode.device import has_fast_bfloat16
from kgtax.encode.hub import ModelFiles
from kgtax.errors import InputError, first_line


def load_pretrained(files: ModelFiles, device: str, kind: str) -> tuple[Any, Any]:
    """The model and its tokenizer. `kind` names a class such as AutoModelForMaskedLM."""
    transformers.utils.logging.disable_progress_bar()
    dtype = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
        model = getattr(transformers, kind).from_pretrained(files.folder, dtype=dtype)
    except Exception as error:  # Each kind of model fails in its own way.
        raise InputError(f"cannot be loaded as {kind}: {first_line(error)}", files.name) from None
    return model.to(device).eval(), tokenizer

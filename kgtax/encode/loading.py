"""Choosing the encoder, and the fastest way to run it on this machine."""

import functools
import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from kgtax.cache import cache_folder, digest
from kgtax.choices import Speed, choose
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.device import choose_device
from kgtax.encode.encoder import Encoder
from kgtax.encode.hub import ModelFiles, locate_model
from kgtax.encode.skimming import Skim
from kgtax.errors import InputError
from kgtax.formats.writing import output_folder
from kgtax.languages import primary

log = logging.getLogger(__name__)

ENGLISH_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
SMALL_ENCODERS = {
    ENGLISH_ENCODER: "sentence-transformers/all-MiniLM-L6-v2",
    MULTILINGUAL_ENCODER: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# Raise this when conversion changes, so that older results are not reused.
_CONVERSION_VERSION = "1"


def default_encoder(*languages: str | None) -> str:
    english = all(primary(language) == "en" for language in languages if language)
    return ENGLISH_ENCODER if english else MULTILINGUAL_ENCODER


def default_skim(name: str, speed: Speed) -> Skim | None:
    """At the balanced speed, only an encoder that has a small companion skims."""
    if speed == Speed.FAST:
        return Skim()
    companion = SMALL_ENCODERS.get(name) or SMALL_ENCODERS.get(f"sentence-transformers/{name}")
    return Skim(companion) if speed == Speed.BALANCED and companion else None


def load_encoder(
    name: str = ENGLISH_ENCODER, device: str = "auto", speed: str = Speed.BALANCED, revision: str | None = None
) -> Encoder:
    return run_model(locate_model(name, revision), device, speed)


def run_model(files: ModelFiles, device: str, speed: str) -> Encoder:
    # Vectors say much about a text, so those of documents go to disk only on request.
    remember = os.environ.get("KGTAX_CACHE_DOCUMENTS") == "1"
    # The two quicker speeds share their arithmetic, and so their loaded models.
    arithmetic = Speed.EXACT if choose(Speed, speed) == Speed.EXACT else Speed.BALANCED
    return _load(files, choose_device(device), arithmetic, remember)


@functools.lru_cache(maxsize=4)
def _load(files: ModelFiles, device: str, speed: Speed, remember: bool) -> Encoder:
    encoder = _fastest(files, device, speed)
    return CachedEncoder(encoder) if remember else encoder


def _fastest(files: ModelFiles, device: str, speed: Speed) -> Encoder:
    if device == "cpu" and (converted := _load_converted(files, speed)):
        return converted
    from kgtax.encode.torch_encoder import TorchEncoder

    return TorchEncoder(files, device, speed)


def _load_converted(files: ModelFiles, speed: Speed) -> Encoder | None:
    import openvino

    from kgtax.encode.openvino_encoder import SETTINGS_FILE, OpenVinoEncoder, cpu_arithmetic

    arithmetic = cpu_arithmetic(speed)
    key = digest(files.revision, arithmetic, openvino.__version__, _CONVERSION_VERSION)
    folder = cache_folder("models") / key

    def load() -> Encoder | None:
        if reason := json.loads((folder / SETTINGS_FILE).read_text("utf-8")).get("unconvertible"):
            log.info("%s runs on torch, which is slower, because OpenVINO cannot run it: %s", files.name, reason)
            return None
        return OpenVinoEncoder(files, folder)

    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            try:
                return load()
            except Exception:  # tokenizers raises plain Exception.
                log.warning("The cached conversion of %s is damaged.", files.name)
                shutil.rmtree(folder)
        _convert(files, arithmetic, folder)
        return load()


def _convert(files: ModelFiles, arithmetic: str, folder: Path) -> None:
    log.info("Preparing %s for this processor. This happens once.", files.name)
    for abandoned in folder.parent.glob(f".{folder.name}.*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with output_folder(folder) as partial:
        arguments = [files.name, str(files.folder), arithmetic, str(partial)]
        child = subprocess.run(
            [sys.executable, "-P", "-m", "kgtax.encode.conversion", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if child.returncode:
            said = child.stderr.strip().splitlines() if child.returncode > 0 else []
            raise InputError(said[-1] if said else "its conversion was killed; is memory short?", files.name)

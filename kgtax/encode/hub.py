"""Finding a model's files: in a folder, in the hub's cache, or by downloading them."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from kgtax.cache import digest
from kgtax.errors import InputError, UnreachableError, first_line
from kgtax.formats.reading import is_clutter
from kgtax.languages import primary
from kgtax.limits import LONGEST_WAIT_SECONDS

log = logging.getLogger(__name__)

_SETTINGS = ["*.json", "*.txt", "*.model", "*.spm", "*.jinja", "README.md"]
_WEIGHTS = ("*.safetensors", "*pytorch_model*.bin")
_OTHER_RUNTIMES = ("onnx", "openvino", "coreml")


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """The hub's name for the model, or the folder's own name without its path."""
    revision: str
    """The hub's commit, or a hash of the folder's content."""
    folder: Path
    from_hub: bool

    def languages(self) -> set[str]:
        """The languages on the model card; empty if it names none."""
        from huggingface_hub import metadata_load

        try:
            named = (metadata_load(self.folder / "README.md") or {}).get("language") or []
        except OSError, ValueError:
            return set()
        return {primary(str(tag)) for tag in ([named] if isinstance(named, str) else named)}


def locate_model(name: str, revision: str | None = None) -> ModelFiles:
    """The model's files. The hub is contacted only when they are not on this machine."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not any((folder / settings).is_file() for settings in ("modules.json", "config.json")):
            raise InputError("is not a model folder: it has no modules.json or config.json", name)
        return ModelFiles(folder.resolve().name, _content_hash(folder), folder, from_hub=False)
    if name.startswith((".", "/", "~")) or name.count("/") > 1 or "\\" in name:
        raise InputError("there is no such model folder", name)
    repositories = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    for offline in (True, False):
        for repository in repositories:
            if snapshot := _snapshot(repository, revision, offline):
                return ModelFiles(repository, snapshot.name, snapshot, from_hub=True)
    raise InputError(
        f"unknown model {name!r}: it is not a folder, and the Hugging Face hub has no such model that is open to you"
    )


def _snapshot(repository: str, revision: str | None, offline: bool) -> Path | None:
    from huggingface_hub import constants, errors, snapshot_download

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_WAIT_SECONDS)
    if not offline:
        log.info("Looking for %s on the Hugging Face hub.", repository)
    for weights in _WEIGHTS:
        try:
            folder = snapshot_download(
                repository,
                revision=revision,
                allow_patterns=[*_SETTINGS, weights],
                ignore_patterns=[f"{runtime}/*" for runtime in _OTHER_RUNTIMES],
                local_files_only=offline,
            )
        except errors.HFValidationError:
            return None
        except Exception as error:  # The client lets its HTTP library's errors through.
            if offline:
                continue
            response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
            if getattr(response, "status_code", None) in (401, 403, 404):
                return None
            raise UnreachableError(
                f"the model {repository} is not on this machine and could not be downloaded "
                f"from the Hugging Face hub: {first_line(error.__cause__ or error)}"
            ) from None
        if any(Path(folder).rglob(weights)):
            return Path(folder)
    return None


def _content_hash(folder: Path) -> str:
    parts = []
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        skipped = any(is_clutter(part) or part in _OTHER_RUNTIMES for part in relative.parts)
        if path.is_file() and path.suffix != ".md" and not skipped:
            with path.open("rb") as file:
                parts += [relative.as_posix(), hashlib.file_digest(file, "sha256").hexdigest()]
    return digest(*parts)

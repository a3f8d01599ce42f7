"""The model folder on disk: a manifest, and files whose hashes it lists. Nothing is pickled."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydantic
import safetensors.numpy
from scipy import sparse

from kgtax.choices import Speed
from kgtax.classify.weights import Weights
from kgtax.encode.skimming import Skim
from kgtax.errors import InputError, first_line
from kgtax.formats.reading import StrPath, is_clutter
from kgtax.formats.writing import check_writable, output_folder

FORMAT = 3
MANIFEST, TAXONOMY, ARRAYS, TREES, ENCODER = (
    "manifest.json",
    "taxonomy.trig",
    "arrays.safetensors",
    "trees.txt",
    "encoder",
)

Kind = Literal["adapted", "ranker", "bert", "gan-bert"]
Arrays = dict[str, np.ndarray]


class Manifest(pydantic.BaseModel, frozen=True):
    format: int = FORMAT
    kgtax: str
    kind: Kind
    encoder: str
    encoder_revision: str
    encoder_inside: bool
    """Whether the folder holds the encoder, because it came from a local folder or was fine-tuned."""
    speed: Speed
    skim: Skim | None = None
    """Format 1 has none: its encoder reads everything."""
    taxonomy: str
    lang: str | None
    scheme: str | None
    level: int | None
    weights: Weights
    features: tuple[str, ...] = ()
    threshold: float | None = None
    concepts: tuple[str, ...]
    """The IRIs that the arrays' rows belong to."""
    trained_on: tuple[str, ...] = ()
    training: dict[str, Any] = {}
    files: dict[str, str] = {}


@dataclass(frozen=True)
class Folder:
    path: Path
    manifest: Manifest

    def arrays(self) -> Arrays:
        return safetensors.numpy.load_file(self.path / ARRAYS)


def open_folder(path: StrPath) -> Folder:
    folder = Path(path)
    if not (folder / MANIFEST).is_file():
        raise InputError(f"is a folder, but not one that `kgtax train` wrote: it has no {MANIFEST}", path)
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(fields, dict) and isinstance(found := fields.get("format"), int) and found > FORMAT:
            raise InputError(f"has model format {found}, and this kgtax reads up to {FORMAT}; upgrade kgtax", path)
        manifest = Manifest.model_validate(fields)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise damaged(path, f"{MANIFEST}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (ValueError, OSError) as error:
        raise damaged(path, f"{MANIFEST}: {first_line(error)}") from None
    if manifest.format < 3:
        weights = replace(manifest.weights, short_lead=manifest.weights.lead)
        manifest = manifest.model_copy(update={"weights": weights})
    present = _hashes(folder)
    for name in {TAXONOMY, ARRAYS, *manifest.files, *([TREES] if manifest.kind == "ranker" else [])}:
        if name not in present or present[name] != manifest.files.get(name):
            raise damaged(path, f"{name} {'has been changed' if name in present else 'is missing'}")
    return Folder(folder, manifest)


def damaged(path: StrPath, cause: str) -> InputError:
    return InputError(f"the model folder is damaged ({cause}); restore it from a copy, or train again", path)


def check_replaceable(path: StrPath) -> None:
    """Only an earlier model may be replaced, and only if nothing else has been put in its folder."""
    folder = Path(path)
    check_writable(path)
    if not folder.exists():
        return
    try:
        own = {MANIFEST, *Manifest.model_validate_json((folder / MANIFEST).read_bytes()).files}
    except ValueError, OSError:
        own = set()
    files = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if not file.is_dir())
    if folder.is_file() or any(name not in own and Path(name).name != ".DS_Store" for name in files):
        raise InputError("exists and holds more than a kgtax model; choose another folder", path)


def write_folder(path: StrPath, manifest: Manifest, arrays: Arrays, add_files: Callable[[Path], None]) -> None:
    check_replaceable(path)
    with output_folder(path) as folder:
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        (folder / ARRAYS).write_bytes(safetensors.numpy.save(contiguous))
        add_files(folder)
        complete = manifest.model_copy(update={"files": _hashes(folder)})
        (folder / MANIFEST).write_text(complete.model_dump_json(indent=1) + "\n", "utf-8", newline="\n")


def _hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(map(is_clutter, path.relative_to(folder).parts)) and path != folder / MANIFEST:
            try:
                with path.open("rb") as file:
                    hashes[path.relative_to(folder).as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}", path) from None
    return hashes


def packed(name: str, matrix: sparse.csr_array) -> Arrays:
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": np.array(matrix.shape)}
    return {f"{name}.{part}": values for part, values in parts.items()}


def unpacked(name: str, arrays: Arrays) -> sparse.csr_array:
    parts = tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
    return sparse.csr_array(parts, shape=tuple(arrays[f"{name}.shape"]))

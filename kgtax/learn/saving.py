"""Writing a model folder with all that it needs on another machine."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kgtax import __version__
from kgtax.classify.classifier import Classifier
from kgtax.encode.hub import ModelFiles
from kgtax.formats.reading import StrPath
from kgtax.learn.folder import ENCODER, TAXONOMY, Arrays, Manifest, write_folder
from kgtax.learn.parts import Parts
from kgtax.taxonomy.writing import write_taxonomy


def save(
    path: StrPath,
    classifier: Classifier,
    files: ModelFiles,
    arrays: Arrays,
    add_files: Callable[[Path], None],
    **fields: Any,
) -> None:
    """`fields` are the manifest's, and take the place of what the classifier implies."""
    taxonomy = classifier.taxonomy
    implied = {
        "kgtax": __version__,
        "encoder": files.name,
        "encoder_revision": files.revision,
        "encoder_inside": not files.from_hub,
        "speed": classifier.choice.speed,
        "skim": classifier.choice.pinned_skim(),
        "taxonomy": taxonomy.name,
        "lang": taxonomy.lang,
        "scheme": taxonomy.scheme,
        "weights": classifier.weights,
        "concepts": [concept.uri for concept in taxonomy.concepts],
    }

    def add_all(folder: Path) -> None:
        write_taxonomy(taxonomy, folder / TAXONOMY)
        add_files(folder)

    write_folder(path, Manifest.model_validate(implied | fields), arrays, add_all)


def save_parts(path: StrPath, classifier: Classifier, parts: Parts, **fields: Any) -> None:
    files = classifier.encoder.files

    def add_files(folder: Path) -> None:
        parts.write_trees(folder)
        if not files.from_hub:
            _copy_encoder(files, folder / ENCODER)

    save(
        path, classifier, files, parts.arrays(), add_files, **{"kind": "ranker" if parts.ranker else "adapted"} | fields
    )


def _copy_encoder(files: ModelFiles, target: Path) -> None:
    if any(files.folder.rglob("pytorch_model*.bin")):
        from kgtax.choices import Speed
        from kgtax.encode.torch_encoder import TorchEncoder

        # Those are pickles, so the model is saved anew as safetensors.
        TorchEncoder(files, "cpu", Speed.EXACT).model.save(str(target), create_model_card=False)
    else:
        others = shutil.ignore_patterns(".*", "onnx", "openvino", "coreml", "*.bin", "*.pt", "*.pkl", "*.h5", "*.ot")
        shutil.copytree(files.folder, target, ignore=others, copy_function=shutil.copyfile)

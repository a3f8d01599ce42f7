"""Put documents into a SKOS taxonomy. docs/python.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# OpenVINO, NNCF and the hub client report usage unless told otherwise before their first import.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"

if TYPE_CHECKING:
    from kgtax.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The API is imported on first use, so that `kgtax --help` doesn't wait for it."""
        if name in _submodules() or (name.startswith("_") and name != "__all__"):
            raise AttributeError(f"module 'kgtax' has no attribute {name!r}")
        return getattr(import_module("kgtax.api"), name)

    def __dir__() -> list[str]:
        return [*import_module("kgtax.api").__all__, "__version__"]

    def _submodules() -> set[str]:
        from pkgutil import iter_modules

        return {module.name for module in iter_modules(import_module(__name__).__path__)}

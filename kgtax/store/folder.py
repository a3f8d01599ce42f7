"""The store's folder: its format version, and the database."""

import json
import time
from pathlib import Path

import pyoxigraph
from pyoxigraph import NamedNode, RdfFormat

from kgtax.errors import InputError, first_line
from kgtax.formats.writing import open_output
from kgtax.store.graphs import GRAPH

FORMAT = 1
_MANIFEST, _DATABASE = "store.json", "oxigraph"
# The process of a server that was just killed needs a moment to let go.
_SECONDS_FOR_THE_LOCK = 3


class StoreFolder:
    def __init__(self, path: str) -> None:
        self._path, manifest = Path(path), Path(path, _MANIFEST)
        try:
            self._path.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not manifest.exists():
                if any(not file.name.startswith(".") for file in self._path.iterdir()):
                    raise InputError("is not empty, and is not a kgtax store; choose another folder", path)
                self._write_manifest({})
            fields = json.loads(manifest.read_bytes())
            if fields["format"] > FORMAT:
                raise InputError(
                    f"has store format {fields['format']}, and this kgtax reads up to {FORMAT}; upgrade kgtax", path
                )
            self._taxonomies: dict[str, str] = dict(fields["taxonomies"])
            self.store = self._open()
        except (OSError, RuntimeError, ValueError, LookupError, TypeError) as error:
            raise InputError(f"cannot be opened as a store: {first_line(error)}", path) from None

    def _open(self) -> pyoxigraph.Store:
        deadline = time.monotonic() + _SECONDS_FOR_THE_LOCK
        while True:
            try:
                return pyoxigraph.Store(str(self._path / _DATABASE))
            except OSError as error:
                if "LOCK" not in str(error):
                    raise
                if time.monotonic() > deadline:
                    raise InputError("is in use by another kgtax server", self._path) from None
                time.sleep(0.05)

    def _write_manifest(self, taxonomies: dict[str, str]) -> None:
        with open_output(self._path / _MANIFEST) as file:
            file.write(json.dumps({"format": FORMAT, "taxonomies": taxonomies}, indent=1).encode())

    def hold_taxonomies(self, wanted: dict[str, tuple[str, str]]) -> None:
        """`wanted` has each graph's hash and N-Triples file. These graphs are copies, so others can go."""
        whole = {name: key for name, key in self._taxonomies.items() if name in wanted and wanted[name][0] == key}
        self._write_manifest(whole)
        for graph in list(self.store.named_graphs()):
            if graph.value.startswith(GRAPH + "taxonomy:") and graph.value not in whole:
                self.store.remove_graph(graph)
        for name in wanted.keys() - whole.keys():
            self.store.bulk_load(path=wanted[name][1], format=RdfFormat.N_TRIPLES, to_graph=NamedNode(name))
        self._taxonomies = {name: key for name, (key, _) in wanted.items()}
        self._write_manifest(self._taxonomies)

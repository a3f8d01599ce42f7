"""What an adapted model or a ranker is made of, to and from the files of its folder."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from kgtax.classify.default import Space
from kgtax.learn.adaptation import Adaptation
from kgtax.learn.folder import TREES, Arrays, Folder, packed, unpacked
from kgtax.learn.memory import Memory
from kgtax.learn.ranker import Ranker

_SPARSE = ("terms", "gold", "expected", "named")


@dataclass(frozen=True)
class Parts:
    space: Space
    """Stored whole, so that the model's scores don't change when a release words its concepts otherwise."""
    adaptation: Adaptation
    ranker: Ranker | None = None
    memory: Memory | None = None

    def arrays(self) -> Arrays:
        arrays = {
            f"{name}.{each.name}": np.asarray(getattr(part, each.name), np.float32)
            for name, part in (("space", self.space), ("adaptation", self.adaptation))
            for each in fields(part)
        }
        arrays["adaptation.pulls"] = self.adaptation.pulls.astype(np.float16)
        if self.ranker and self.memory:
            arrays["ranker.line_and_trust"] = np.array([self.ranker.slope, self.ranker.intercept, self.ranker.trust])
            arrays["ranker.newcomers"] = np.array(self.ranker.newcomers, np.int64)
            arrays["memory.vectors"] = self.memory.vectors.astype(np.float16)
            for name in _SPARSE:
                arrays |= packed(f"memory.{name}", getattr(self.memory, name))
        return arrays

    def write_trees(self, folder: Path) -> None:
        if self.ranker:
            (folder / TREES).write_bytes(self.ranker.trees.model_to_string().encode() if self.ranker.trees else b"")

    @classmethod
    def read(cls, folder: Folder) -> Parts:
        arrays = folder.arrays()
        space = Space(*(arrays[f"space.{each.name}"] for each in fields(Space)))
        adaptation = Adaptation(*(arrays[f"adaptation.{each.name}"].astype(np.float32) for each in fields(Adaptation)))
        if folder.manifest.kind != "ranker":
            return cls(space, adaptation)
        trees = None
        if text := (folder.path / TREES).read_text("utf-8"):
            import lightgbm

            trees = lightgbm.Booster(model_str=text)
        slope, intercept, trust = arrays["ranker.line_and_trust"].tolist()
        memory = Memory(
            arrays["memory.vectors"].astype(np.float32), *(unpacked(f"memory.{n}", arrays) for n in _SPARSE)
        )
        return cls(
            space,
            adaptation,
            Ranker(slope, intercept, trust, trees, tuple(arrays["ranker.newcomers"].tolist())),
            memory,
        )

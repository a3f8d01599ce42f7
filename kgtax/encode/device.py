"""Where arrays live. Scoring is written once, on the calls that NumPy and torch share."""

import platform
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgtax.errors import InputError, first_line

Array = Any
"""A NumPy array or a torch tensor, as the device has it."""


@dataclass(frozen=True)
class Device:
    torch_name: str | None = None
    """None keeps arrays in NumPy, so that torch is never imported."""

    @property
    def xp(self) -> Any:
        if self.torch_name is None:
            return np
        import torch

        return torch

    def put(self, array: NDArray[Any]) -> Array:
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        return array if self.torch_name is None else self.xp.tensor(array, device=self.torch_name)

    def get(self, array: Array) -> NDArray[Any]:
        return np.asarray(array if self.torch_name is None else array.cpu())

    def copy(self, array: Array) -> Array:
        return self.xp.asarray(array, copy=True)

    def ranking(self, scores: Array, k: int) -> NDArray[np.intp]:
        """The columns of each row's k highest scores, best first. Ties go to the first column."""
        if k > 32:
            return self.get(self.xp.argsort(-scores, axis=1, stable=True)[:, :k])
        remaining, rows = self.copy(scores), self.put(np.arange(len(scores)))
        best = []
        for _ in range(k):
            best.append(self.xp.argmax(remaining, axis=1))
            remaining[rows, best[-1]] = -np.inf
        return self.get(self.xp.stack(best, axis=1))


def choose_device(name: str = "auto") -> str:
    """'cpu', or the torch name of a GPU that works."""
    if name == "cpu" or (name == "auto" and not _may_have_gpu()):
        return "cpu"
    import torch

    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.ones(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = f"the device {name!r} cannot be used here; try auto, cpu, cuda or mps ({first_line(error)})"
        raise InputError(cause) from None
    return name


def free_memory(cuda_device: str) -> int:
    import torch

    return int(torch.cuda.mem_get_info(cuda_device)[0])


def has_fast_bfloat16(device: str) -> bool:
    import torch

    if device == "cpu":
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return device.startswith("cuda") and bool(torch.cuda.is_bf16_supported(including_emulation=False))


def _may_have_gpu() -> bool:
    """A cheap first look, because importing torch takes longer than a whole warm run."""
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    drivers = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
    return shutil.which("nvidia-smi") is not None or any(Path(driver).exists() for driver in drivers)

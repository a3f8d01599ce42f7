"""Installs kgtax and its test tools from this checkout into .venv, without CUDA unless there is a GPU."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
# Where it may, Python compiles what it imports, which is a small part of what is installed.
INSTALL = ("install", "--compile" if sys.dont_write_bytecode else "--no-compile")
CPU_TORCH = "torch==2.13.0+cpu"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def pip(*arguments: str, silent: bool = False) -> bool:
    command = [str(PYTHON), "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=silent).returncode == 0


def install_cpu_torch() -> bool:
    """From wherever pip is set up to look, and failing that from PyTorch's own index."""
    return pip(*INSTALL, CPU_TORCH, silent=True) or pip(*INSTALL, CPU_TORCH, "--index-url", CPU_INDEX)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("kgtax needs Python 3.11 or later.")
    print("Installing kgtax into .venv. The first time takes a few minutes.", file=sys.stderr)
    if not PYTHON.exists() or not pip("--version", silent=True):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=sys.platform != "win32")
    # Only on Linux does the usual torch package bring several gigabytes of CUDA.
    wants_cpu_build = sys.platform == "linux" and shutil.which("nvidia-smi") is None
    if wants_cpu_build and not pip("show", "torch", silent=True) and not install_cpu_torch():
        sys.exit("Could not install PyTorch's CPU build. Install any torch into .venv, then run this again.")
    if not pip(*INSTALL, "--editable", ".[dev]"):
        sys.exit("The installation failed; pip's message is above.")


if __name__ == "__main__":
    main()

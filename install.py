"""Installs kgtax and its test tools from this checkout into .venv, without CUDA unless there is a GPU."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
VERSION = (ROOT / ".python-version").read_text().strip()
# Where it may, Python compiles what it imports, which is a small part of what is installed.
INSTALL = ("install", "--compile" if sys.dont_write_bytecode else "--no-compile")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def pip(*arguments: str, silent: bool = False) -> bool:
    command = [str(PYTHON), "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=silent).returncode == 0


def restart_in_the_right_python() -> None:
    """Ray, which the tests use, has no build for a later Python yet."""
    if f"{sys.version_info.major}.{sys.version_info.minor}" == VERSION:
        return
    if not (python := shutil.which(f"python{VERSION}")):
        sys.exit(f"This needs Python {VERSION}, and python{VERSION} is not on the PATH.")
    os.execv(python, [python, __file__])


def main() -> None:
    restart_in_the_right_python()
    print("Installing kgtax into .venv. The first time takes a few minutes.", file=sys.stderr)
    if not PYTHON.exists() or not pip("--version", silent=True):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=sys.platform != "win32")
    # Only on Linux does the usual torch package bring several gigabytes of CUDA.
    wants_cpu_build = sys.platform == "linux" and shutil.which("nvidia-smi") is None
    from_pytorch = (*INSTALL, "torch", "--index-url", CPU_INDEX, "--retries", "1")
    if wants_cpu_build and not pip("show", "torch", silent=True) and not pip(*from_pytorch, silent=True):
        print("PyTorch's own index did not answer, so torch comes with CUDA, about 3 GB.", file=sys.stderr)
    if not pip(*INSTALL, "--editable", ".[dev]"):
        sys.exit("The installation failed; pip's message is above.")


if __name__ == "__main__":
    main()

"""Timing whole processes, and running a server to time."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

KGTAX = (sys.executable, "-m", "kgtax")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds_for(job: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - start


def process(*words: object, statuses: tuple[int, ...] = (0,)) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        said = child.stderr.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in statuses:
        raise RuntimeError(said[-2000:])
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def write_corpus(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return path


@contextmanager
def serving(*arguments: object) -> Iterator[str]:
    words = [*KGTAX, "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[1] for line in server.stderr if (found := re.search(r"Serving .* at (\S+)", line)))
        finally:
            server.terminate()

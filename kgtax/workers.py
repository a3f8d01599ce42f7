"""Choosing concepts in several processes. A GPU embeds texts faster than one Python process can prepare them."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from kgtax import limits
from kgtax.choices import Method
from kgtax.choosing import Choices, Chooser
from kgtax.classify.streaming import grouped, texts_of
from kgtax.classify.suitability import LanguageCheck
from kgtax.cores import usable_cores
from kgtax.documents.document import as_documents
from kgtax.encode.device import choose_device, free_memory
from kgtax.errors import KgtaxError

_MOST_WORKERS, _CORES_PER_WORKER = 8, 2
_BYTES_PER_WORKER, _BYTES_PER_CONCEPT = 4 * 2**30, 30_000
# Work is counted in characters. This much takes one process about as long as starting the others does.
_WORTH_SHARING, _WORK_PER_TEXT = 30_000_000, 400
# What a resumed run already knows is no work, but takes memory.
_MOST_ITEMS_AHEAD = 256


class Worker:
    """A chooser to send to another process. It leaves behind whatever this one has loaded."""

    def __init__(self, chooser: Chooser, cores: int) -> None:
        self._classifiers = [
            replace(classifier, choice=replace(classifier.choice)) for classifier in chooser.classifiers
        ]
        self._selections, self._explain, self._cores = chooser.selections, chooser.explain, cores

    @cached_property
    def _chooser(self) -> Chooser:
        os.environ[limits.CORES.variable] = str(self._cores)
        return Chooser(self._classifiers, self._selections, self._explain)

    def choose(self, texts: list[str]) -> list[Choices]:
        chooser = self._chooser
        # The process that read the documents has checked their language.
        groups = grouped(as_documents(texts), chooser.classifiers, LanguageCheck(()))
        return [choices for _, some in chooser.choose(groups, texts_of) for choices in some]


def choose_locally[Item](
    chooser: Chooser, items: Iterable[Item], texts_in: Callable[[Item], list[str]]
) -> Iterator[tuple[Item, list[Choices]]]:
    """As Chooser.choose, with more processes for a long run on a GPU that has room for them."""
    items, ahead, work = iter(items), deque[Item](), 0
    if _may_share(chooser):
        for item in items:
            ahead.append(item)
            work += sum(len(text) + _WORK_PER_TEXT for text in texts_in(item))
            if work >= _WORTH_SHARING or len(ahead) >= _MOST_ITEMS_AHEAD:
                break
    every = chain((ahead.popleft() for _ in range(len(ahead))), items)
    if work >= _WORTH_SHARING and (count := _room_for_workers(chooser)) > 1:
        return _in_processes(count, Worker(chooser, max(1, usable_cores() // count)), every, texts_in)
    return chooser.choose(every, texts_in)


def _may_share(chooser: Chooser) -> bool:
    choice = chooser.classifiers[0].choice
    return (
        not choice.is_on_cpu
        and chooser.reranker is None
        and all(classifier.method == Method.DEFAULT for classifier in chooser.classifiers)
        and choose_device(choice.device).startswith("cuda")
        and not multiprocessing.current_process().daemon
    )


def _room_for_workers(chooser: Chooser) -> int:
    import psutil

    choice = chooser.classifiers[0].choice
    weights = sum(file.stat().st_size for file in choice.files.folder.rglob("*.safetensors"))
    concepts = sum(len(classifier.taxonomy.concepts) for classifier in chooser.classifiers)
    memory = min(free_memory(choose_device(choice.device)), psutil.virtual_memory().available)
    each = _BYTES_PER_WORKER + 2 * weights + concepts * _BYTES_PER_CONCEPT
    return int(min(_MOST_WORKERS, usable_cores() // _CORES_PER_WORKER, memory // each))


def _in_processes[Item](
    count: int, worker: Worker, items: Iterable[Item], texts_in: Callable[[Item], list[str]]
) -> Iterator[tuple[Item, list[Choices]]]:
    # Unlike the standard library's, this pool does not run the user's script again in each process.
    from joblib.externals import loky

    pool, waiting = loky.ProcessPoolExecutor(count, initializer=_start, initargs=(worker, os.getpid())), deque[Any]()

    def finished(leaving: int) -> Iterator[tuple[Item, list[Choices]]]:
        while len(waiting) > leaving:
            item, chosen = waiting.popleft()
            yield item, chosen.result()

    try:
        for item in items:
            waiting.append((item, pool.submit(_choose, texts_in(item))))
            yield from finished(2 * count)
        yield from finished(0)
    except loky.BrokenProcessPool:
        raise KgtaxError(f"a worker was killed; if memory is short, lower {limits.CORES.variable}") from None
    finally:
        pool.shutdown(kill_workers=True)


_own_worker: Worker


def _start(worker: Worker, parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    global _own_worker
    _own_worker = worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _choose(texts: list[str]) -> list[Choices]:
    return _own_worker.choose(texts)

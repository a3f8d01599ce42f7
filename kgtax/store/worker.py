"""The child process that owns the store. It answers lines of JSON, and ends as soon as its parent does."""

import itertools
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from kgtax import limits
from kgtax.errors import InputError, first_line
from kgtax.store.changes import Changes
from kgtax.store.folder import StoreFolder
from kgtax.store.queries import run_query
from kgtax.store.records import Records

_READING = ("with_id", "describe", "documents", "export", "corpus", "projects")
_CHANGING = ("write", "decide", "load", "delete")


class Worker:
    def __init__(self) -> None:
        self._jobs: dict[str, Callable[..., Any]] = {"open": self._open}
        self._sending, self._numbers = threading.Lock(), itertools.count()
        self._asked: dict[int, Future[Any]] = {}

    def _open(self, path: str) -> None:
        folder = StoreFolder(path)
        for owner, jobs in ((Records(folder.store), _READING), (Changes(folder.store), _CHANGING)):
            self._jobs |= {name: getattr(owner, name) for name in jobs}
        self._jobs |= {
            "hold_taxonomies": folder.hold_taxonomies,
            "query": partial(run_query, folder.store, self._classify),
        }

    def _classify(self, text: str, project: str | None) -> Any:
        number = next(self._numbers)
        answer = self._asked[number] = Future()
        self._send({"question": number, "text": text, "project": project})
        return answer.result()

    def _send(self, message: dict[str, Any]) -> None:
        with self._sending:
            print(json.dumps(message), flush=True)

    def _do(self, number: int, job: str, arguments: dict[str, Any]) -> None:
        try:
            self._send({"number": number, "result": self._jobs[job](**arguments)})
        except InputError as error:
            self._send({"number": number, "refused": str(error)})
        except BaseException as error:  # A panic in Oxigraph is not an Exception.
            self._send({"number": number, "failed": first_line(error)})

    def serve(self) -> None:
        for line in sys.stdin:
            message = json.loads(line)
            if "answer" in message:
                self._asked.pop(message["question"]).set_result(message["answer"])
            else:
                # Oxigraph's results must be read on the thread that asked for them.
                threading.Thread(target=self._do, kwargs=message, daemon=True).start()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        most = limits.STORE_MEMORY.value
        resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if hasattr(os, "nice"):
        # A heavy query gives way to the encoder.
        os.nice(5)
    try:
        Worker().serve()
    finally:
        # A query that is still running would hold the store's lock.
        os._exit(0)


if __name__ == "__main__":
    main()

"""The parent's side: it starts the store's process, and kills it when a query overruns."""

import itertools
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from kgtax import limits
from kgtax.errors import InputError, OverloadedError, UnreachableError

Classify = Callable[[str, str | None], Future[Any]]

_MOST_CRASHES = 3


class _GoneError(Exception):
    """The process ended before it answered."""


class _Process:
    def __init__(self, classify: Classify) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "kgtax.store.worker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._classify, self._sending, self._numbers = classify, threading.Lock(), itertools.count()
        self._waiting: dict[int, Future[dict[str, Any]]] = {}
        self.ended = self.was_killed = False
        threading.Thread(target=self._listen, daemon=True).start()

    def call(self, job: str, arguments: dict[str, Any], seconds: float | None = None) -> Any:
        number = next(self._numbers)
        waiting = self._waiting[number] = Future()
        if self.ended:
            raise _GoneError
        self._send({"number": number, "job": job, "arguments": arguments})
        reply = waiting.result(seconds)
        if "refused" in reply:
            raise InputError(reply["refused"])
        if "failed" in reply:
            raise UnreachableError(f"the store failed: {reply['failed']}")
        return reply["result"]

    def _send(self, message: dict[str, Any]) -> None:
        assert self._child.stdin
        with self._sending, suppress(OSError, ValueError):  # The listener notices that the process has gone.
            self._child.stdin.write(json.dumps(message).encode() + b"\n")
            self._child.stdin.flush()

    def _listen(self) -> None:
        assert self._child.stdout
        with suppress(ValueError, OSError), self._child:  # A kill can cut the last line short.
            for message in map(json.loads, self._child.stdout):
                if "question" in message:
                    answer = self._classify(message["text"], message["project"])
                    answer.add_done_callback(partial(self._answer, message["question"]))
                else:
                    self._waiting.pop(message["number"]).set_result(message)
        self.ended = True
        for waiting in list(self._waiting.values()):
            waiting.set_exception(_GoneError())

    def _answer(self, question: int, answer: Future[Any]) -> None:
        self._send({"question": question, "answer": [] if answer.exception() else answer.result()})

    def kill(self) -> None:
        self.was_killed = True
        self._child.kill()
        self._child.wait()
        self.ended = True


class Supervisor:
    def __init__(self, path: str, classify: Classify) -> None:
        self._path, self._classify = path, classify
        self._starting, self._closed = threading.Lock(), False
        self._process: _Process | None = None

    def _running(self) -> _Process:
        with self._starting:
            if self._closed:
                raise OverloadedError("the server is shutting down")
            if self._process is None or self._process.ended:
                process = _Process(self._classify)
                try:
                    process.call("open", {"path": self._path})
                except _GoneError:
                    raise UnreachableError("the store's process ended as it started") from None
                except BaseException:
                    process.kill()
                    raise
                self._process = process
            return self._process

    def call(self, job: str, **arguments: Any) -> Any:
        """A job that was under way when the process ended is done again, so none may mind being done twice."""
        seconds: float | None = limits.QUERY_SECONDS.value if job == "query" else None
        crashes = 0
        while crashes < _MOST_CRASHES:
            process, start = self._running(), time.monotonic()
            try:
                return process.call(job, arguments, seconds)
            except TimeoutError:
                process.kill()
                limit = limits.QUERY_SECONDS
                raise InputError(
                    f"the query was stopped at the time limit of {limit.value} s ({limit.variable})"
                ) from None
            except _GoneError:
                crashes += not process.was_killed
                seconds = seconds and max(seconds - (time.monotonic() - start), 0.2)
        if job == "query":
            raise InputError(
                f"the query is nested too deeply, or needs more memory than {limits.STORE_MEMORY.variable}"
            )
        raise UnreachableError("the store's process keeps ending")

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._process:
                self._process.kill()

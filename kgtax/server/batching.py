"""One thread annotates for every request, so that texts from many clients share a batch."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue
from typing import Any, NamedTuple

from kgtax.annotator import Annotator
from kgtax.classify.results import Result
from kgtax.documents.document import Document

# A long request takes its turn again after this much, so that short ones get in between.
_CHARACTERS_PER_TURN, _DOCUMENTS_PER_TURN = 50_000, 256


class _Job(NamedTuple):
    annotator: Annotator
    options: tuple[tuple[str, Any], ...]
    documents: Sequence[Document]
    outcome: Future[list[Result]]


class Batcher:
    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()
        self.waiting = self._jobs.qsize

    def submit(self, annotator: Annotator, documents: Sequence[Document], **options: Any) -> Future[list[Result]]:
        frozen = tuple((name, tuple(v) if isinstance(v, list) else v) for name, v in sorted(options.items()))
        self._jobs.put(job := _Job(annotator, frozen, documents, Future()))
        return job.outcome

    async def annotate(self, annotator: Annotator, documents: Sequence[Document], **options: Any) -> list[Result]:
        results: list[Result] = []
        while len(results) < len(documents):
            turn, characters = [], 0
            for document in documents[len(results) : len(results) + _DOCUMENTS_PER_TURN]:
                turn.append(document)
                if (characters := characters + len(document.text)) >= _CHARACTERS_PER_TURN:
                    break
            results += await asyncio.wrap_future(self.submit(annotator, turn, **options))
        return results

    def _work(self) -> None:
        while True:
            jobs = [self._jobs.get(), *(self._jobs.get() for _ in range(self._jobs.qsize()))]
            alike = defaultdict(list)
            for job in jobs:
                if job is None:
                    return
                if job.outcome.set_running_or_notify_cancel():
                    alike[job.annotator, job.options].append(job)
            for (annotator, options), group in alike.items():
                try:
                    results = annotator.annotate((d for job in group for d in job.documents), **dict(options))
                    for job in group:
                        job.outcome.set_result(list(islice(results, len(job.documents))))
                except Exception as error:
                    for job in group:
                        if not job.outcome.done():
                            job.outcome.set_exception(error)

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join(5)

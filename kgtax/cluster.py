"""Choosing concepts on a Ray cluster. Documents are read and results written here, so nodes share no disk."""

import json
import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from kgtax import limits
from kgtax.choices import Method
from kgtax.choosing import Choices, Chooser
from kgtax.errors import InputError, UnreachableError, import_extra
from kgtax.workers import Worker

log = logging.getLogger(__name__)

# Each worker holds a model, so a large node gets a few workers, not one for each core.
_MOST_CORES_PER_WORKER = 4


class _Actor:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    def __call__(self, block: Any) -> dict[str, list[str]]:
        return {"choices": list(map(json.dumps, self._worker.choose(block["text"].to_pylist())))}


def choose_on_ray[Item](
    address: str, chooser: Chooser, items: Iterable[Item], texts_in: Callable[[Item], list[str]]
) -> Iterator[tuple[Item, list[Choices]]]:
    """As Chooser.choose. The input waits in Ray's object store, which spills to disk."""
    import pyarrow

    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray = import_extra("ray", "ray")
    import_extra("ray.data", "ray")
    if any(classifier.method != Method.DEFAULT for classifier in chooser.classifiers):
        log.warning("As published, prior and up read only the start of a long text.")
    is_ours = not ray.is_initialized()
    if is_ours:
        _connect(ray, address)
    try:
        waiting, blocks = deque[Any](), []
        for item in items:
            waiting.append(ray.put(item))
            if texts := texts_in(item):
                blocks.append(ray.put(pyarrow.table({"text": pyarrow.array(texts, pyarrow.large_string())})))
        chosen = _chosen(ray, chooser, blocks)
        while waiting:
            item = ray.get(waiting.popleft())
            yield item, list(islice(chosen, len(texts_in(item))))
        # Reaching its end lets Ray release the workers.
        next(chosen, None)
    except ray.exceptions.RayError as error:
        raise UnreachableError(f"the Ray cluster failed: {str(error).strip().splitlines()[-1]}") from None
    finally:
        if is_ours:
            ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    host, _, port = address.rpartition(":")
    # With "local", Ray would start a cluster, which asks the clouds' metadata services where it runs.
    if address != "auto" and not (host and port.isdecimal() and "/" not in host):
        raise InputError(f"--ray takes a running cluster's HOST:PORT, or auto, not {address!r}")
    try:
        if host:
            # Ray itself would keep trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, OverflowError, RuntimeError, ValueError) as error:
        raise UnreachableError(f"cannot reach a Ray cluster at {address}: {error}") from None


def _chosen(ray: Any, chooser: Chooser, blocks: list[Any]) -> Iterator[Choices]:
    if not blocks:
        return
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order, context.enable_progress_bars = True, False
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if chooser.classifiers[0].choice.device != "cpu" and (gpus := sum(int(node.get("GPU", 0)) for node in nodes)):
        cores, workers, needs = limits.CORES.default, gpus, {"num_gpus": 1}
    elif sizes := [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]:
        cores = max(1, min(_MOST_CORES_PER_WORKER, min(sizes) // 2))
        workers, needs = sum(size // cores for size in sizes), {"num_cpus": cores}
    else:
        raise UnreachableError("the Ray cluster has no node with a processor to spare")
    dataset = ray.data.from_arrow_refs(blocks).map_batches(
        _Actor,
        batch_size=None,
        batch_format="pyarrow",
        fn_constructor_args=(Worker(chooser, cores),),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=min(workers, len(blocks))),
        **needs,
    )
    for block in dataset.iter_batches(batch_size=None, batch_format="pyarrow"):
        yield from map(json.loads, block["choices"].to_pylist())

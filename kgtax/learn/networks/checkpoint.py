"""The state of a training run after its last whole epoch, so that the same command resumes it."""

import json
import logging
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import safetensors
import safetensors.torch

from kgtax.cache import cache_folder
from kgtax.errors import InputError
from kgtax.formats.writing import open_output

log = logging.getLogger(__name__)


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    """On the validation documents, after each epoch."""
    best_epoch: int = 0
    best_weights: dict[str, Any] = field(default_factory=dict)


class Checkpoint:
    def __init__(self, key: str) -> None:
        """`key` is a hash of the data and of every setting."""
        self._path = cache_folder("checkpoints") / f"{key}.safetensors"

    def save(self, network: Any, optimiser: Any, history: History) -> None:
        moments = {
            f"{n}.{name}": v for n, state in optimiser.state_dict()["state"].items() for name, v in state.items()
        }
        groups = {"now": network.state_dict(), "best": history.best_weights, "moments": moments}
        # Cloning unties shared weights, which safetensors refuses.
        tensors = {f"{group}:{name}": v.cpu().clone() for group, some in groups.items() for name, v in some.items()}
        try:
            with open_output(self._path) as file:
                file.write(
                    safetensors.torch.save(tensors, {"history": json.dumps([history.losses, history.best_epoch])})
                )
        except InputError as error:
            log.warning("Going on without a checkpoint: %s.", error)

    def restore(self, network: Any, optimiser: Any) -> History:
        if not self._path.exists():
            return History()
        groups: dict[str, dict[str, Any]] = defaultdict(dict)
        try:
            with safetensors.safe_open(self._path, "pt") as file:
                losses, best_epoch = json.loads(file.metadata()["history"])
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition(":")
                    groups[group][name] = file.get_tensor(key).clone()
        except safetensors.SafetensorError:
            log.warning("The checkpoint is damaged, so training starts again.")
            return History()
        state: dict[int, dict[str, Any]] = defaultdict(dict)
        for key, moment in groups["moments"].items():
            number, _, name = key.partition(".")
            state[int(number)][name] = moment
        network.load_state_dict(groups["now"])
        optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(state)})
        log.info("Resuming after epoch %d.", len(losses))
        return History(losses, best_epoch, groups["best"])

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

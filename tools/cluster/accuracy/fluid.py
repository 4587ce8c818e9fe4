"""The schedulers' order of service on one big node, with containers that can be cut as finely as one likes.

It reads the drawn settings and not the replies, and it plays no part in the figures. It only tells why a leaf
is off: where it agrees with fedq, the rest is due to whole containers and separate nodes.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .configurations import Configuration

Vector = dict[str, float]

_GRAINS = 4000


@dataclass
class _Queue:
    settings: Mapping[str, str]
    minimum: Vector
    maximum: Vector
    used: Vector
    children: dict[str, "_Queue"] = field(default_factory=dict)
    room: float = 0
    """In a leaf, the containers that its users still want and may have."""


def allocate(
    configuration: Configuration,
    capacity: Mapping[str, float] | None = None,
    pool_users: bool = False,
    only: str | None = None,
) -> dict[str, float]:
    """Containers by leaf.

    Only `capacity` is handed out, if it is given. With `pool_users`, a user may take what another of the same
    leaf leaves of their limit. With `only`, that resource is divided as if there were no other.
    """
    return _Fluid(configuration, pool_users, only).fill(capacity)


class _Fluid:
    def __init__(self, configuration: Configuration, pool_users: bool, only: str | None) -> None:
        self.containers = configuration.containers
        self.fair = configuration.kind.startswith("fair")
        nodes = configuration.nodes
        self.total = {name: float(sum(node.size[name] for node in nodes)) for name in nodes[0].size}
        self.ranked = list(self.total) if configuration.kind.endswith(("dominant", "drf")) else ["memory-mb"]
        self.enforced = list(self.total) if self.fair else self.ranked
        if only:
            self.ranked = self.enforced = [only]
        self.queues: dict[str, _Queue] = {}
        for path in configuration.queues:
            self._add_queue(path, configuration.queues)
        for path in self.containers:
            wants = [one.containers for one in configuration.applications.values() if one.queue == path]
            limit = self._user_limit(path)
            apart = sum(min(want, limit) for want in wants)
            self.queues[path].room = min(sum(wants), limit * len(wants)) if pool_users and wants else apart

    def fill(self, capacity: Mapping[str, float] | None) -> dict[str, float]:
        self.queues["root"].maximum = dict(capacity or self.total)
        while self._serve("root", dict.fromkeys(self.total, math.inf)):
            pass
        return {
            path: self.queues[path].used["memory-mb"] / size["memory-mb"]
            for path, size in self.containers.items()
        }

    def _add_queue(self, path: str, settings: Mapping[str, Mapping[str, str]]) -> None:
        own = settings[path]
        parent = self.queues.get(path.rpartition(".")[0])
        if parent is None:
            minimum = maximum = self.total
        elif self.fair:
            minimum = _amounts(own.get("minResources", "0"), self.total)
            maximum = _amounts(own.get("maxResources", "100"), self.total)
        else:
            stated = own["capacity"]
            if stated.endswith("w"):
                siblings = [
                    other for other in settings if other.rpartition(".")[0] == path.rpartition(".")[0]
                ]
                weights = sum(int(settings[other]["capacity"][:-1]) for other in siblings)
                stated = str(100 * int(stated[:-1]) / weights)
            minimum = _amounts(stated, parent.minimum)
            maximum = _amounts(own.get("maximum-capacity", "100"), parent.maximum)
        self.queues[path] = _Queue(own, minimum, maximum, dict.fromkeys(self.total, 0.0))
        if parent:
            parent.children[path] = self.queues[path]

    def _user_limit(self, leaf: str) -> float:
        """In containers, for each user."""
        queue = self.queues[leaf]
        factor = float(queue.settings.get("user-limit-factor", "1"))
        if self.fair or factor < 0:
            return math.inf
        return factor * self._share(queue.minimum) / self._share(self.containers[leaf])

    def _share(self, amounts: Mapping[str, float]) -> float:
        return max(amounts[name] / self.total[name] for name in self.ranked)

    def _rank(self, parent: _Queue, child: _Queue) -> tuple[float, ...]:
        """The lowest is served first."""
        share = self._share(child.used)
        if self.fair:
            dominant = max(self.ranked, key=lambda name: child.used[name] / self.total[name])
            if child.used[dominant] < child.minimum[dominant]:
                return 0, child.used[dominant] / child.minimum[dominant]
            return 1, share / float(child.settings.get("weight", "1"))
        utilisation = share / self._share(child.minimum)
        prioritised = parent.settings.get("ordering-policy") == "priority-utilization"
        return utilisation >= 1, -int(child.settings.get("priority", "0")) * prioritised, utilisation

    def _serve(self, path: str, headroom: Vector) -> Vector | None:
        """Grants one grain below `path`, and returns it."""
        queue = self.queues[path]
        headroom = {
            name: min(headroom[name], queue.maximum[name] - queue.used[name]) for name in self.enforced
        }
        if any(headroom[name] < 1e-9 * self.total[name] for name in self.enforced):
            return None
        grain = None
        if queue.room > 1e-9:
            size = self.containers[path]
            fitting = min(headroom[name] / size[name] for name in self.enforced)
            count = min(queue.room, fitting, 1 / _GRAINS / self._share(size))
            queue.room -= count
            grain = {name: count * amount for name, amount in size.items()}
        while queue.children and not grain:
            first = min(queue.children, key=lambda child: self._rank(queue, self.queues[child]))
            grain = self._serve(first, headroom)
            if not grain:
                del queue.children[first]
        for name, amount in (grain or {}).items():
            queue.used[name] += amount
        return grain


def _amounts(setting: str, whole: Vector) -> Vector:
    """Either memory and vcores, or a percentage of `whole`."""
    numbers = [float(number) for number in re.findall(r"[\d.]+", setting)]
    if len(numbers) == 2:
        return dict(zip(("memory-mb", "vcores"), numbers, strict=True))
    return {name: amount * numbers[0] / 100 for name, amount in whole.items()}

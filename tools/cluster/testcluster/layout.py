"""The sub-clusters: their nodes, queues and first load."""

import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any

GPU = "yarn.io/gpu"
SCRATCH = "scratch"
# In absolute mode, Hadoop keeps the amounts of a resource with a unit only if that unit is Mi.
UNITS = {GPU: "", SCRATCH: "Mi"}
LABEL = "fast"

Amounts = dict[str, int]
QueueSettings = dict[str, dict[str, str]]


def amounts(memory: int, vcores: int, gpus: int = 0, scratch: int = 0) -> Amounts:
    named = {"memory-mb": memory, "vcores": vcores, GPU: gpus, SCRATCH: scratch}
    return {name: amount for name, amount in named.items() if amount}


@dataclass(frozen=True)
class Node:
    size: Amounts
    label: str = ""
    silent: bool = False
    lends: bool = False
    """Whether its label, if that is new, is non-exclusive."""


@dataclass(frozen=True)
class Application:
    queue: str
    containers: int
    size: Amounts
    label: str = ""
    managed: bool = False
    master: Amounts | None = None
    """The size of a managed application's first container, if it is not like the others."""
    user: str = ""
    """By default, whoever started the cluster."""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class SubCluster:
    resource_managers: tuple[str, ...]
    nodes: list[Node]
    queues: QueueSettings
    """By path, parents first, in the words of the sub-cluster's scheduler."""
    applications: dict[str, Application] = field(default_factory=dict)
    fair: bool = False

    def custom_resources(self) -> list[str]:
        return [name for name in UNITS if name in self.nodes[0].size]

    def has_labels(self) -> bool:
        return any(node.label for node in self.nodes)

    def without_custom_resources(self) -> "SubCluster":
        """Its nodes and its load have only memory and vcores, and so have the Fair Scheduler's amounts."""

        def plain(size: Amounts) -> Amounts:
            return {name: amount for name, amount in size.items() if name not in UNITS}

        def in_old_words(value: str) -> str:
            return re.sub(r"memory-mb=(\d+), vcores=(\d+).*", r"\1 mb, \2 vcores", value)

        return replace(
            self,
            nodes=[replace(node, size=plain(node.size)) for node in self.nodes],
            queues={
                path: {key: in_old_words(value) for key, value in own.items()}
                for path, own in self.queues.items()
            },
            applications={
                name: replace(one, size=plain(one.size)) for name, one in self.applications.items()
            },
        )

    def fleet(self, idle: bool) -> dict[str, Any]:
        return {
            "nodes": {str(number): asdict(node) for number, node in enumerate(self.nodes, 1)},
            "applications": {} if idle else {name: asdict(one) for name, one in self.applications.items()},
        }

    def with_extra_queues(self, count: int) -> QueueSettings:
        """Adds `count` leaves without a guarantee under root.extra, in groups of 50."""
        paths = [f"root.extra.g{index // 50}.q{index}" for index in range(count)]
        parents = dict.fromkeys(path.rpartition(".")[0] for path in paths)
        if not paths:
            return self.queues
        absolute = self.queues["root.users"].get("capacity", "").startswith("[")
        nothing = {"weight": "0"} if self.fair else {"capacity": "[memory=0,vcores=0]" if absolute else "0"}
        return self.queues | dict.fromkeys(["root.extra", *parents, *paths], nothing)


def _on_label(capacity: str) -> dict[str, str]:
    return {"accessible-node-labels": LABEL, f"accessible-node-labels.{LABEL}.capacity": capacity}


def _shared(name: str, queue: str, containers: tuple[int, int], size: Amounts) -> dict[str, Application]:
    """One user gets only the queue's guarantee and a container, so it takes two to reach its max."""
    return {
        f"{name}-{user}": Application(queue, count, size, user=user)
        for user, count in zip(("ada", "bob"), containers, strict=True)
    }


def _absolute(guaranteed: tuple[int, int, int], maximum: tuple[int, int, int]) -> dict[str, str]:
    vector = "[memory={},vcores={},scratch={}Mi]"
    return {"capacity": vector.format(*guaranteed), "maximum-capacity": vector.format(*maximum)}


def _fair(memory: int, vcores: int, gpus: int, scratch: int) -> str:
    return f"memory-mb={memory}, vcores={vcores}, {GPU}={gpus}, {SCRATCH}={scratch}"


_EAST_NODE = amounts(40960, 40, 8, 400)
_WEST_NODE = amounts(40960, 40, scratch=400)
_SOUTH_NODE = amounts(20480, 20, 4, 200)

SUB_CLUSTERS = {
    "east": SubCluster(
        resource_managers=("east-1", "east-2"),
        nodes=[Node(_EAST_NODE)] * 5 + [Node(_EAST_NODE, LABEL)],
        queues={
            "root": {f"accessible-node-labels.{LABEL}.capacity": "100"},
            "root.analytics": {"capacity": "40", "maximum-capacity": "80"} | _on_label("25"),
            "root.analytics.etl": {"capacity": "75"} | _on_label("100"),
            "root.analytics.adhoc": {"capacity": "25", "maximum-capacity": "25"} | _on_label("0"),
            "root.ml": {"capacity": "50"} | _on_label("75"),
            "root.ml.train": {"capacity": "3w"} | _on_label("1w"),
            "root.ml.serve": {"capacity": "1w", "maximum-capacity": "50"} | _on_label("1w"),
            "root.users": {"capacity": "10", "auto-queue-creation-v2.enabled": "true"} | _on_label("0"),
        },
        applications={
            "etl": Application("root.analytics.etl", 6, amounts(4096, 2, scratch=50), managed=True),
            **_shared("adhoc", "root.analytics.adhoc", (15, 15), amounts(2048, 1, scratch=10)),
            "train": Application("root.ml.train", 8, amounts(4096, 4, 2, 20)),
            "labelled": Application("root.ml.train", 3, amounts(2048, 2, 1, 30), LABEL),
            "notebook": Application("root.users.notebooks", 2, amounts(1024, 1)),
        },
    ),
    "west": SubCluster(
        resource_managers=("west",),
        nodes=[Node(_WEST_NODE)] * 4,
        queues={
            "root": {},
            "root.analytics": _absolute((81920, 80, 1000), (163840, 160, 1600)),
            "root.analytics.etl": _absolute((61440, 50, 800), (122880, 120, 1400)),
            "root.analytics.adhoc": _absolute((20480, 30, 200), (40960, 60, 600)),
            "root.ml": _absolute((61440, 60, 400), (122880, 120, 800)),
            "root.ml.train": _absolute((40960, 40, 300), (122880, 120, 800)),
            "root.ml.serve": _absolute((20480, 20, 100), (40960, 40, 200)),
            "root.users": _absolute((20480, 20, 200), (40960, 40, 400))
            | {"auto-create-child-queue.enabled": "true"}
            | {
                f"leaf-queue-template.{key}": value
                for key, value in _absolute((10240, 10, 100), (20480, 20, 200)).items()
            },
        },
        applications={
            "etl": Application("root.analytics.etl", 10, amounts(4096, 2, scratch=40), managed=True),
            **_shared("serve", "root.ml.serve", (13, 12), amounts(2048, 2, scratch=10)),
            "notebook": Application("root.users.notebooks", 3, amounts(1024, 1)),
        },
    ),
    "south": SubCluster(
        resource_managers=("south",),
        fair=True,
        nodes=[Node(_SOUTH_NODE)] * 5,
        queues={
            "root": {},
            "root.analytics": {"weight": "4"},
            "root.analytics.etl": {"weight": "1", "minResources": _fair(30720, 30, 6, 300)},
            "root.analytics.adhoc": {"weight": "1", "maxResources": _fair(20480, 20, 4, 200)},
            "root.ml": {"weight": "5"},
            "root.ml.train": {"weight": "4", "maxResources": _fair(61440, 60, 12, 600)},
            "root.ml.serve": {"weight": "1"},
            "root.users": {"weight": "1", "type": "parent"},
        },
        applications={
            "etl": Application("root.analytics.etl", 4, amounts(2048, 1, scratch=25), managed=True),
            "train": Application("root.ml.train", 20, amounts(2048, 2, 1, 10)),
            "notebook": Application("root.users.notebooks", 1, amounts(1024, 1)),
        },
    ),
}

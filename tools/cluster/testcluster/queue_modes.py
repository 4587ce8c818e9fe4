"""The usual queues in each of the Capacity Scheduler's ways to state a capacity."""

from .layout import LABEL, UNITS, Node, QueueSettings

MODES = ("percentage", "weight", "absolute", "non-legacy")

# A queue's guarantee and max, in percent of its parent's.
_SHARES = {
    "root.analytics": (40, 80),
    "root.analytics.etl": (75, 100),
    "root.analytics.adhoc": (25, 25),
    "root.ml": (50, 100),
    "root.ml.train": (75, 100),
    "root.ml.serve": (25, 50),
    "root.users": (10, 100),
    "root.users.notebooks": (100, 100),
}
# What only this mode allows: percentages that leave something over, and a weight beside a percentage.
_NON_LEGACY = {"root.analytics": "30", "root.ml": "30", "root.ml.train": "50", "root.analytics.adhoc": "1w"}


def queues_in(mode: str, nodes: list[Node]) -> QueueSettings:
    def settings(path: str, guarantee: int, most: int) -> dict[str, str]:
        if mode == "absolute":
            return {"capacity": _vector(path, 0, nodes), "maximum-capacity": _vector(path, 1, nodes)}
        capacity = f"{guarantee}w" if mode == "weight" else str(guarantee)
        if mode == "non-legacy":
            capacity = _NON_LEGACY.get(path, capacity)
        return {"capacity": capacity} | ({"maximum-capacity": str(most)} if most < 100 else {})

    return {"root": {}} | {path: settings(path, *shares) for path, shares in _SHARES.items()}


def with_label(queues: QueueSettings) -> QueueSettings:
    """Queues in percentages share the labelled partition as they share the default one."""
    capacity = f"accessible-node-labels.{LABEL}.capacity"
    return {
        path: own
        | ({"accessible-node-labels": LABEL, capacity: own["capacity"]} if own else {capacity: "100"})
        for path, own in queues.items()
    }


def _vector(path: str, column: int, nodes: list[Node]) -> str:
    def amount(queue: str, resource: str) -> int:
        if queue == "root":
            return sum(node.size[resource] for node in nodes if not node.label)
        return amount(queue.rpartition(".")[0], resource) * _SHARES[queue][column] // 100

    parts = (
        f"{resource.removesuffix('-mb')}={amount(path, resource)}{UNITS.get(resource, '')}"
        for resource in nodes[0].size
    )
    return f"[{','.join(parts)}]"

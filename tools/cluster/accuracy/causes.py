"""Says why a leaf is outside the tolerance.

The way from fedq's number to the real one is taken in steps, each of which adds one trait of YARN to a fluid
model. The cause is the step that goes furthest.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum

from .configurations import Configuration
from .fluid import allocate
from .judging import Verdict


class Cause(Enum):
    """docs/accuracy.md describes each."""

    DOMINANT_RANK = "ranked by the dominant share"
    UNEQUAL_USERS = "users with unequal wants"
    ROOM_ON_NODES = "room left on nodes"
    WHOLE_CONTAINERS = "whole containers"
    OUT_OF_TURN = "served out of turn"
    UNKNOWN = "unknown"


def causes(configuration: Configuration, verdicts: Sequence[Verdict]) -> dict[str, Cause]:
    """By path, for the leaves that are not within their own container per level."""
    misses = [one for one in verdicts if not one.within_own]
    if not misses:
        return {}
    granted = {
        name: sum(one.leaf.held * one.leaf.container[name] for one in verdicts)
        for name in verdicts[0].leaf.container
    }
    fluid = allocate(configuration)
    # The model that is nearest to fedq.
    plain = allocate(configuration, pool_users=True)
    packed = allocate(configuration, granted)
    found = {}
    for one in misses:
        path, held = one.leaf.path, one.leaf.held
        # fedq may have the trait in part: a reply tells which users ask for no more.
        low, high = sorted((plain[path], fluid[path]))
        nearest = min(max(one.containers, low), high)
        steps = [
            (nearest - one.containers, _of_order(configuration, one, nearest)),
            (fluid[path] - nearest, Cause.UNEQUAL_USERS),
            (packed[path] - fluid[path], Cause.ROOM_ON_NODES),
            (held - packed[path], _of_grain(configuration, one, packed[path])),
        ]
        found[path] = max(steps, key=lambda step: step[0] * (held - one.containers))[1]
    return found


def _of_order(configuration: Configuration, verdict: Verdict, modelled: float) -> Cause:
    """The order of service explains only a number that dividing each resource by itself can give."""
    if abs(modelled - verdict.containers) < 1:
        return Cause.WHOLE_CONTAINERS
    if not configuration.kind.endswith(("dominant", "drf")):
        return Cause.UNKNOWN
    sizes, path = configuration.containers, verdict.leaf.path
    apart = [allocate(configuration, pool_users=True, only=name) for name in sizes[path]]
    runnable = {leaf: min(one[leaf] for one in apart) for leaf in sizes}
    spare = min(
        sum(node.size[name] for node in configuration.nodes) / size
        - sum(runnable[leaf] * sizes[leaf][name] for leaf in sizes) / size
        for name, size in sizes[path].items()
    )
    is_possible = runnable[path] - 1 <= verdict.containers <= runnable[path] + spare + 1
    return Cause.DOMINANT_RANK if is_possible else Cause.UNKNOWN


def _of_grain(configuration: Configuration, verdict: Verdict, packed: float) -> Cause:
    """The Capacity Scheduler reserves for the queue whose turn it is, so there only rounding is left."""
    amounts = {name: round(packed * size) for name, size in verdict.leaf.container.items()}
    rounded = replace(verdict, solved=amounts).within_largest
    return (
        Cause.OUT_OF_TURN if configuration.kind.startswith("fair") and not rounded else Cause.WHOLE_CONTAINERS
    )

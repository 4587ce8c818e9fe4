"""The weights and priorities by which a parent divides what it receives."""

from collections.abc import Mapping
from fractions import Fraction

from queue_tree import ROOT
from quotas import AllQuotas, Quotas
from rounds import QueueParameters
from scenario import Cell, Scenario

Weights = dict[str, Fraction]


def local_parameters(scenario: Scenario, sub_cluster: str, quotas: Quotas) -> dict[str, QueueParameters]:
    parameters = {ROOT: QueueParameters(quotas.guarantee[ROOT])}
    for siblings in scenario.tree.children.values():
        fair = _cell_weights(scenario, sub_cluster, siblings)
        for queue in siblings:
            guarantee = quotas.guarantee[queue]
            priority = scenario.cells.get((queue, sub_cluster), Cell()).priority
            weight = fair.get(queue, guarantee)
            parameters[queue] = QueueParameters(guarantee, weight, head_start=not fair, priority=priority)
    return parameters


def global_parameters(scenario: Scenario, quotas: AllQuotas, resource: str) -> dict[str, QueueParameters]:
    guarantees = quotas.globally[resource].guarantee
    parameters = {ROOT: QueueParameters(guarantees[ROOT])}
    for siblings in scenario.tree.children.values():
        stated = global_weights(scenario, siblings)
        fair = {} if stated else _summed_cell_weights(scenario, siblings, resource)
        for queue in siblings:
            parameters[queue] = QueueParameters(
                guarantees[queue],
                weight=(stated or fair or guarantees)[queue],
                head_start=not fair,
                priority=global_priority(scenario, queue),
                pooled=scenario.global_queues[queue].pooled,
            )
    return parameters


def global_weights(scenario: Scenario, siblings: list[str]) -> Weights:
    """Empty unless `global` states one."""
    return _stated_or_1({queue: scenario.global_queues[queue].weight for queue in siblings})


def global_priority(scenario: Scenario, queue: str) -> int:
    stated = scenario.global_queues[queue].priority
    of_cells = (cell.priority for (path, _), cell in scenario.cells.items() if path == queue)
    return max(of_cells, default=0) if stated is None else stated


def _stated_or_1(stated: Mapping[str, Fraction | None]) -> Weights:
    if all(weight is None for weight in stated.values()):
        return {}
    return {queue: Fraction(1) if weight is None else weight for queue, weight in stated.items()}


def _cell_weights(scenario: Scenario, sub_cluster: str, siblings: list[str]) -> Weights:
    """Of the siblings that exist there. Empty unless one of them states a weight."""
    present = [queue for queue in siblings if (queue, sub_cluster) in scenario.cells]
    return _stated_or_1({queue: scenario.cells[queue, sub_cluster].weight for queue in present})


def _summed_cell_weights(scenario: Scenario, siblings: list[str], resource: str) -> Weights:
    """Empty unless every sub-cluster that has any of the siblings states a weight."""
    sums = dict.fromkeys(siblings, Fraction(0))
    for sub_cluster, capacity in scenario.capacity.items():
        weights = _cell_weights(scenario, sub_cluster, siblings)
        if not weights and any((queue, sub_cluster) in scenario.cells for queue in siblings):
            return {}
        for queue, weight in weights.items():
            if weight > 0:
                sums[queue] += capacity.get(resource, 0) * weight / sum(weights.values())
    return sums

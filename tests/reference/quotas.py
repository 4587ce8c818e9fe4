"""Guarantees and maxima of one resource, in one sub-cluster and globally, from the root down."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import floor

from queue_tree import ROOT
from scenario import Cell, Percentage, Quota, Scenario


@dataclass(frozen=True)
class Quotas:
    """By queue. A guarantee keeps its fraction."""

    guarantee: dict[str, Fraction]
    max: dict[str, int]


def local_quotas(scenario: Scenario, sub_cluster: str, resource: str) -> Quotas:
    tree = scenario.tree
    capacity = scenario.capacity[sub_cluster].get(resource, 0)
    quotas = Quotas({ROOT: Fraction(capacity)}, {ROOT: capacity})

    def stated_guarantee(queue: str) -> Quota | None:
        return scenario.cells.get((queue, sub_cluster), Cell()).guaranteed.get(resource)

    def asks_for(queue: str, parent_guarantee: Fraction) -> Fraction:
        stated = stated_guarantee(queue)
        if stated is None:
            return sum((asks_for(child, Fraction(0)) for child in tree.children[queue]), Fraction(0))
        return _amount_of(stated, parent_guarantee)

    for queue in tree.queues:
        asked = {}
        for child in tree.children[queue]:
            cell = scenario.cells.get((child, sub_cluster))
            quotas.max[child] = _max_under(quotas.max[queue], cell.max.get(resource)) if cell else 0
            asked[child] = min(asks_for(child, quotas.guarantee[queue]), Fraction(quotas.max[child]))
        quotas.guarantee.update(_scaled_into(quotas.guarantee[queue], asked))
    return quotas


def quotas_in_force(scenario: Scenario, sub_cluster: str, resource: str) -> Quotas:
    """The local quotas, with `applied` and `appliedMax` in force wherever a cell states them."""
    baseline = local_quotas(scenario, sub_cluster, resource)
    maxima = local_quotas(scenario.with_maxima_in_force(), sub_cluster, resource).max
    guarantee = {ROOT: baseline.guarantee[ROOT]}
    for queue in scenario.tree.queues:
        asked = {}
        for child in scenario.tree.children[queue]:
            applied = scenario.cells.get((child, sub_cluster), Cell()).applied
            asked[child] = Fraction(min(applied.get(resource, baseline.guarantee[child]), maxima[child]))
        guarantee.update(_scaled_into(guarantee[queue], asked))
    return Quotas(guarantee, maxima)


def global_quotas(scenario: Scenario, resource: str) -> Quotas:
    local = [local_quotas(scenario, sub_cluster, resource) for sub_cluster in scenario.sub_clusters]
    capacity = sum(part.max[ROOT] for part in local)
    quotas = Quotas({ROOT: Fraction(capacity)}, {ROOT: capacity})
    for queue in scenario.tree.queues:
        stated, summed = {}, {}
        for child in scenario.tree.children[queue]:
            statement = scenario.global_queues[child]
            most = min(
                sum(part.max[child] for part in local),
                _max_under(quotas.max[queue], statement.max.get(resource)),
            )
            quotas.max[child] = most
            if resource in statement.guaranteed:
                asked = _amount_of(statement.guaranteed[resource], quotas.guarantee[queue])
                stated[child] = min(asked, Fraction(most))
            else:
                summed[child] = Fraction(min(sum(part.guarantee[child] for part in local), most))
        stated = _scaled_into(quotas.guarantee[queue], stated)
        quotas.guarantee.update(stated | _scaled_into(quotas.guarantee[queue] - sum(stated.values()), summed))
    return quotas


def with_user_limits(
    scenario: Scenario, quotas: Quotas, sub_clusters: list[str], resource: str
) -> dict[str, int]:
    """The most that each queue may hold in those sub-clusters together, where it has these quotas."""
    limits = dict(quotas.max)
    for leaf in scenario.tree.leaves:
        wanting = [name for name in sub_clusters if scenario.want(leaf, name, resource) > 0]
        stated = [limit for name in wanting if (limit := scenario.cells[leaf, name].user_limit) is not None]
        if stated and len(stated) == len(wanting) and quotas.guarantee[leaf] > 0:
            used = sum(scenario.used(leaf, name, resource) for name in wanting)
            limits[leaf] = min(limits[leaf], max(used, floor(max(stated) * quotas.guarantee[leaf])))
    return limits


class AllQuotas:
    def __init__(self, scenario: Scenario) -> None:
        self.globally = {resource: global_quotas(scenario, resource) for resource in scenario.resources}
        self.locally = {
            (sub_cluster, resource): local_quotas(scenario, sub_cluster, resource)
            for sub_cluster in scenario.sub_clusters
            for resource in scenario.resources
        }
        # By resource and queue: the global max, or the user limit where that is less.
        self.limits = {
            resource: with_user_limits(scenario, quotas, scenario.sub_clusters, resource)
            for resource, quotas in self.globally.items()
        }


def _amount_of(quota: Quota, whole: Fraction) -> Fraction:
    return quota.fraction * whole if isinstance(quota, Percentage) else Fraction(quota)


def _max_under(parent_max: int, stated: Quota | None) -> int:
    return parent_max if stated is None else min(parent_max, floor(_amount_of(stated, Fraction(parent_max))))


def _scaled_into(room: Fraction, asked: Mapping[str, Fraction]) -> dict[str, Fraction]:
    total = sum(asked.values())
    return {queue: amount * room / total if total > room else amount for queue, amount in asked.items()}

"""Unlabelled work on a shareable label: it changes nothing for labelled work, and keeps what that leaves."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import product
from random import Random

from common_rules import check_local_limits, check_sums
from judge import Mode
from queue_tree import ROOT, ancestors
from quotas import AllQuotas
from result import Result
from scenario import MEMORY, Json, Scenario


def _entries(document: Json) -> Iterator[tuple[str, str, Json, bool]]:
    """Each cell's queue, sub-cluster and entry, and whether it or an ancestor is `unlabelled`."""

    def below(
        above: str, sub_cluster: str, entries: list[Json], inherited: bool
    ) -> Iterator[tuple[str, str, Json, bool]]:
        for entry in entries:
            queue, is_unlabelled = f"{above}.{entry['name']}", inherited or entry.get("unlabelled", False)
            yield queue, sub_cluster, entry, is_unlabelled
            yield from below(queue, sub_cluster, entry.get("children", []), is_unlabelled)

    for part in document["subClusters"]:
        yield from below(ROOT, part["id"], part.get("queues", []), False)


def has_unlabelled_cells(document: Json) -> bool:
    return any(is_unlabelled for *_, is_unlabelled in _entries(document))


def with_unlabelled_cells(document: Json, seed: int) -> Json:
    dice, result = Random(seed), deepcopy(document)
    for _, _, entry, _ in _entries(result):
        if dice.random() < 0.3:
            entry["unlabelled"] = True
    return result


def labelled_alone(document: Json) -> Json:
    result = deepcopy(document)
    for _, _, entry, is_unlabelled in list(_entries(result)):
        if entry.pop("unlabelled", False):
            entry["max"] = "0%"
            entry.pop("appliedMax", None)
        if is_unlabelled:
            entry.pop("used", None)
            entry.get("containers", {}).pop("used", None)
    return result


def all_work_alike(document: Json) -> Json:
    """It has the maxima that hold for both kinds of work together."""
    result = deepcopy(document)
    for _, _, entry, is_unlabelled in list(_entries(result)):
        entry.pop("unlabelled", None)
        if is_unlabelled:
            entry.pop("max", None)
            entry.pop("appliedMax", None)
    return result


class UnlabelledJudge:
    def __init__(self, document: Json, together: Scenario) -> None:
        """`together` is the scenario of `all_work_alike(document)`."""
        self.scenario = together
        self.quotas = AllQuotas(together)
        self.enforced = together.as_enforced()
        self.enforced_quotas = AllQuotas(self.enforced)
        self.quotas_in_force = AllQuotas(self.enforced.with_maxima_in_force())
        self.cells = {(queue, name) for queue, name, _, is_unlabelled in _entries(document) if is_unlabelled}
        self.cells |= {(f"{queue}.(self)", name) for queue, name in self.cells}

    def faults(self, mode: Mode, result: Result, labelled: Result) -> Iterator[str]:
        """`labelled` is the result for `labelled_alone(document)`."""
        scenario = self.scenario
        for resource in scenario.resources:
            yield from check_sums(scenario, result, resource)
            if mode.fairness != "memory" or resource == MEMORY:
                yield from check_local_limits(
                    self.enforced, self._local_quotas(mode), result.within(self.enforced), resource
                )
            for queue in scenario.tree.queues:
                if result.total("guaranteed", queue, resource) != labelled.total(
                    "guaranteed", queue, resource
                ):
                    yield f"unlabelled: it changes the guarantee of {queue} in {resource}"
                if result.total("max", queue, resource) != self.quotas.globally[resource].max[queue]:
                    yield f"unlabelled: {queue} has the wrong max of {resource}"
        for leaf, name, resource in product(scenario.tree.leaves, scenario.sub_clusters, scenario.resources):
            kept = result.cell("ideal", leaf, name, resource) - labelled.cell("ideal", leaf, name, resource)
            running = scenario.used(leaf, name, resource) if (leaf, name) in self.cells else 0
            if not 0 <= kept <= running:
                yield f"unlabelled: {leaf} in {name} keeps {kept} {resource} of {running}"
            elif kept < running and self._has_room(mode, result, leaf, name, resource):
                yield f"unlabelled: {leaf} in {name} loses {running - kept} {resource}, and there is room"

    def _local_quotas(self, mode: Mode) -> AllQuotas:
        return self.quotas_in_force if mode.isolated else self.enforced_quotas

    def _has_room(self, mode: Mode, result: Result, leaf: str, name: str, resource: str) -> bool:
        # Where resources are coupled, it is another one that may have run out.
        is_divided_alone = resource == MEMORY or (mode.fairness == "each" and not self.scenario.by_memory)
        if mode.fairness == "dominant" or not is_divided_alone:
            return False
        return all(
            result.cell("ideal", queue, name, resource)
            < self._local_quotas(mode).locally[name, resource].max[queue]
            and (
                mode.isolated or result.total("ideal", queue, resource) < result.total("max", queue, resource)
            )
            for queue in (leaf, *ancestors(leaf))
        )

"""What holds of a result in every mode. Each check yields its faults, as "rule: details"."""

from collections.abc import Iterator

from queue_tree import ancestors
from quotas import AllQuotas, Quotas
from result import Result
from rounding import roundings, shown
from scenario import Scenario


def check_rows(scenario: Scenario, result: Result) -> Iterator[str]:
    if result.resources != scenario.resources:
        yield f"rows: the resources are {result.resources}, not {scenario.resources}"
    if sorted(result.paths) != sorted(scenario.tree.queues):
        yield f"rows: the queues are {result.paths}, not {scenario.tree.queues}"
    for position, queue in enumerate(result.paths):
        if not set(ancestors(queue)) <= set(result.paths[:position]):
            yield f"rows: {queue} comes before an ancestor"


def check_quotas(scenario: Scenario, exact: Quotas, result: Result, resource: str) -> Iterator[str]:
    for queue, children in scenario.tree.children.items():
        if (most := result.total("max", queue, resource)) != exact.max[queue]:
            yield f"max: {queue} has {most} {resource}, not {exact.max[queue]}"
        guaranteed = result.total("guaranteed", queue, resource)
        if guaranteed not in roundings(exact.guarantee[queue]) or guaranteed > most:
            yield f"guarantee: {queue} has {guaranteed} {resource}, not {shown(exact.guarantee[queue])}"
        below = sum(result.total("guaranteed", child, resource) for child in children)
        all_handed_down = sum(exact.guarantee[child] for child in children) == exact.guarantee[queue]
        if below > guaranteed or (all_handed_down and below != guaranteed):
            yield f"guarantee: {queue} has {guaranteed} {resource}, and its children have {below}"


def check_sums(scenario: Scenario, result: Result, resource: str) -> Iterator[str]:
    for queue, children in scenario.tree.children.items():
        sums = dict.fromkeys(("used", "pending", "ideal", "preempt"), 0)
        for sub_cluster in scenario.sub_clusters:
            cell = f"{queue} in {sub_cluster}"
            used = scenario.used(queue, sub_cluster, resource)
            ideal = result.cell("ideal", queue, sub_cluster, resource)
            preempt = result.cell("preempt", queue, sub_cluster, resource)
            below = sum(result.cell("ideal", child, sub_cluster, resource) for child in children)
            if children and ideal != below:
                yield f"sum: {cell} has {ideal} {resource}, and its children have {below}"
            if preempt != max(0, used - ideal):
                yield f"sum: {cell} uses {used} {resource} and has {ideal}, but preempt is {preempt}"
            sums["used"] += used
            sums["pending"] += scenario.pending(queue, sub_cluster, resource)
            sums["ideal"] += ideal
            sums["preempt"] += preempt
        for quantity, expected in sums.items():
            if (total := result.total(quantity, queue, resource)) != expected:
                yield f"sum: {quantity} of {queue} is {total} {resource}, and its cells have {expected}"


def check_local_limits(scenario: Scenario, quotas: AllQuotas, result: Result, resource: str) -> Iterator[str]:
    for queue in scenario.tree.queues:
        for sub_cluster in scenario.sub_clusters:
            ideal = result.cell("ideal", queue, sub_cluster, resource)
            want = scenario.want(queue, sub_cluster, resource)
            most = quotas.locally[sub_cluster, resource].max[queue]
            if not 0 <= ideal <= min(want, most):
                yield f"limit: {queue} in {sub_cluster} has {ideal} {resource}, with want {want}, max {most}"


def check_global_limits(quotas: AllQuotas, result: Result, resource: str) -> Iterator[str]:
    for queue, most in quotas.limits[resource].items():
        if (ideal := result.total("ideal", queue, resource)) > most:
            yield f"limit: {queue} has {ideal} {resource}, and its max and user limit allow {most}"

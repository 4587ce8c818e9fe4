"""What holds of resources that are divided on their own, and of those that follow memory."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor

from ideal import Ideal
from isolated import solve_isolated
from memory import following_memory
from queue_tree import ROOT
from result import Result
from rounding import RELATIVE_ERROR, roundings, shown
from scenario import MEMORY, Scenario


def check_each(scenario: Scenario, ideal: Ideal, result: Result, resource: str) -> Iterator[str]:
    tree = scenario.tree
    for queue in tree.queues:
        total, exact = result.total("ideal", queue, resource), tree.total(queue, ideal.totals)
        if total not in roundings(exact):
            yield f"total: {queue} has {total} {resource}, not {shown(exact)}"

    running = {
        leaf: sum(scenario.used(leaf, name, resource) for name in scenario.sub_clusters)
        - result.total("preempt", leaf, resource)
        for leaf in tree.leaves
    }
    for leaf, kept in ideal.kept.items():
        if running[leaf] < roundings(kept).start:
            yield f"keep: {leaf} goes on running {running[leaf]} {resource}, and Keep gave it {shown(kept)}"
    most = most_running(ideal)
    if sum(running.values()) < most - floor(most * RELATIVE_ERROR):
        yield f"preemption: {sum(running.values())} {resource} go on running, where {most} could"


def most_running(ideal: Ideal) -> Fraction:
    """The most running work that any rounding and placement of the totals leaves alone.

    The rows are sums over two laminar families of cells, and their bounds are integers. Such a matrix is
    totally unimodular (Edmonds 1970), so integers attain the optimum of this linear program.
    """
    work = ideal.problem.work
    program = work.program()
    for queue in work.tree.queues:
        exact = work.tree.total(queue, ideal.totals)
        program.at_least(work.sizes(queue), floor(exact))
        program.at_most(work.sizes(queue), ceil(exact))
    for leaf, kept in ideal.kept.items():
        program.at_least(work.running_sizes(leaf), floor(kept))
    return program.maximum(work.running_sizes(ROOT))


def check_isolated(scenario: Scenario, result: Result, resource: str) -> Iterator[str]:
    for sub_cluster in scenario.sub_clusters:
        alone = solve_isolated(scenario, sub_cluster, resource, in_force=True)
        for queue in scenario.tree.queues:
            amount = result.cell("ideal", queue, sub_cluster, resource)
            exact = scenario.tree.total(queue, alone)
            if amount not in roundings(exact):
                yield f"isolated: {queue} in {sub_cluster} has {amount} {resource}, not {shown(exact)}"


def check_following_memory(scenario: Scenario, result: Result, sub_clusters: list[str]) -> Iterator[str]:
    for leaf in scenario.tree.leaves:
        for sub_cluster in sub_clusters:
            amounts = {name: result.cell("ideal", leaf, sub_cluster, name) for name in scenario.resources}
            expected = following_memory(scenario, leaf, sub_cluster, amounts[MEMORY])
            if amounts != expected:
                yield f"following memory: {leaf} in {sub_cluster} has {amounts}, not {expected}"

"""What holds of a result under fairness `dominant`."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product

from bundles import size_of
from dominant import Shares
from linear_program import Infeasible, LinearProgram
from queue_tree import ROOT, parent
from quotas import AllQuotas
from result import Result
from rounding import shown
from scenario import Scenario


def share_error(exact: Fraction) -> Fraction:
    """The promise of docs/fairness.md: a share is within 1e-4 and within 1% of the exact one."""
    return min(Fraction(1, 10_000), exact / 100)


def check_shares(scenario: Scenario, shares: Shares, result: Result) -> Iterator[str]:
    for queue in scenario.tree.queues:
        yield from _check_share(result, queue, shares.of(queue), shares.of(queue))


def check_isolated_shares(
    quotas: AllQuotas, parts: Sequence[tuple[Scenario, Shares]], result: Result
) -> Iterator[str]:
    """`parts` are the sub-clusters alone. The result counts their grants by the sizes of all `quotas`.

    A kind's bundles can differ in shape, so its share in its sub-cluster does not fix that count.
    """
    least, most = (dict.fromkeys(result.paths, Fraction(0)) for _ in range(2))
    for scenario, shares in parts:
        behind = _grants_behind(scenario, shares, result)
        for queue in result.paths:
            sizes = {n: size_of(bundle.amounts, quotas) for n, bundle in shares.work.under(queue).items()}
            try:
                least[queue] += behind.minimum(sizes)
                most[queue] += behind.maximum(sizes)
            except Infeasible:
                return  # `check_grants` reports that.
    for queue in result.paths:
        yield from _check_share(result, queue, least[queue], most[queue])


def _check_share(result: Result, queue: str, least: Fraction, most: Fraction) -> Iterator[str]:
    share = result.rows[queue]["share"]
    if not least - share_error(least) <= Fraction(share) <= most + share_error(most):
        exact = shown(least) if least == most else f"{shown(least)} to {shown(most)}"
        yield f"share: {queue} has {share}, not {exact}"


def check_grants(scenario: Scenario, shares: Shares, result: Result) -> Iterator[str]:
    """A result does not show its grants, so this looks for the best ones that could lie behind it."""
    yield from _check_whole_grants(scenario, shares, result)
    work = shares.work
    behind = _grants_behind(scenario, shares, result)
    try:
        running = behind.maximum(work.running_sizes(ROOT))
    except Infeasible:
        yield "grants: no feasible grant gives the exact shares and comes within a unit of the cells"
        return

    for kind, kept in shares.kept.items():
        if kept > 0 and (own := behind.maximum(work.running_sizes(kind))) < kept - share_error(kept):
            yield f"keep: {kind} goes on running a share of {shown(own)}, and Keep gave it {shown(kept)}"
    most = _with_exact_shares(shares).maximum(work.running_sizes(ROOT))
    if running < most - share_error(most):
        yield f"preemption: a share of {shown(running)} goes on running, where {shown(most)} could"
    yield from _check_idle_room(shares, behind)


def _check_whole_grants(scenario: Scenario, shares: Shares, result: Result) -> Iterator[str]:
    for leaf in scenario.tree.leaves:
        if shares.of(leaf) < sum(shares.work.sizes(leaf).values(), Fraction(0)):
            continue
        for sub_cluster, resource in product(scenario.sub_clusters, scenario.resources):
            amount = result.cell("ideal", leaf, sub_cluster, resource)
            # It has a fraction only beside a layer that is left out.
            asked = sum(shares.work.amounts(leaf, resource, sub_cluster).values(), Fraction(0))
            if not asked - 1 < amount < asked + 1:
                yield f"whole grant: {leaf} in {sub_cluster} has {amount} {resource} of {shown(asked)}"


def _check_idle_room(shares: Shares, behind: LinearProgram) -> Iterator[str]:
    """A bundle is granted whole or meets a limit. The tolerance of the shares is no excuse."""
    limits = shares.work.limits

    @cache
    def may_be_full(limit: int) -> bool:
        terms, most = limits[limit]
        return behind.maximum(terms) == most

    for number, bundle in enumerate(shares.work.bundles):
        own = (limit for limit, (terms, _) in enumerate(limits) if number in terms)
        if not any(map(may_be_full, own)) and behind.maximum({number: 1}) < 1:
            yield f"idle room: no limit holds back {parent(bundle.leaf)} in {bundle.sub_cluster}"


def _grants_behind(scenario: Scenario, shares: Shares, result: Result) -> LinearProgram:
    """The grants that come within a unit of the result's cells, and within the tolerance of the shares."""
    work = shares.work
    behind = work.program()
    for leaf in scenario.tree.leaves:
        error = share_error(shares.of(leaf))
        for part in (leaf, *work.tree.children[leaf]):
            behind.at_least(work.sizes(part), shares.of(part) - error)
            behind.at_most(work.sizes(part), shares.of(part) + error)
        for sub_cluster in scenario.sub_clusters:
            for resource in scenario.resources:
                amount = result.cell("ideal", leaf, sub_cluster, resource)
                behind.at_least(work.amounts(leaf, resource, sub_cluster), amount - 1)
                behind.at_most(work.amounts(leaf, resource, sub_cluster), amount + 1)
    return behind


def _with_exact_shares(shares: Shares) -> LinearProgram:
    program = shares.work.program()
    for kind, share in shares.totals.items():
        program.at_least(shares.work.sizes(kind), share)
        program.at_least(shares.work.running_sizes(kind), shares.kept[kind])
    return program

"""Holds the figures of `fedq explain --format json` for one leaf to the exact ones."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from dominant import Shares
from dominant_rules import share_error
from ideal import Ideal
from queue_tree import ROOT, ancestors
from rounding import RELATIVE_ERROR, shown
from scenario import Json


def check_derivation(ideal: Ideal, leaf: str, derivation: Json, capacity: int) -> Iterator[str]:
    """`capacity` is that of the derivation's resource."""
    problem = ideal.problem
    line = [leaf, *ancestors(leaf)]
    holder = next((queue for queue in line if queue in ideal.holders), None)
    if derivation.get("holder") != holder:
        subject = f"{leaf} ({derivation['resource']})"
        yield f"explanation: the holder of {subject} is {derivation.get('holder')}, not {holder}"

    exact = {
        "guarantee": problem.parameters[leaf].guarantee,
        "weight": problem.parameters[leaf].weight,
        "claim": ideal.claim[leaf],
        "today": problem.today[leaf],
        "safe": problem.safe[leaf],
        "total": ideal.totals[leaf],
    }
    after = {
        (finished.name, through): finished.totals[leaf]
        for finished in ideal.rounds
        for through in line
        if through in finished.targets
    }
    yield from _check_figures(
        leaf, derivation, exact, after, lambda value: RELATIVE_ERROR * max(value, Fraction(capacity))
    )


def check_derivation_of_share(shares: Shares, leaf: str, derivation: Json) -> Iterator[str]:
    tree, targets = shares.work.tree, shares.targets
    exact = {
        "guarantee": tree.total(leaf, targets.owed),
        "weight": shares.parameters[leaf].weight,
        "claim": tree.total(leaf, targets.owed),
        "today": tree.total(leaf, targets.today),
        "safe": tree.total(leaf, targets.safe),
        "total": shares.of(leaf),
    }
    after = {
        (finished.name, ROOT if finished.name == "spare" else leaf): tree.total(leaf, finished.totals)
        for finished in shares.rounds
    }
    yield from _check_figures(leaf, derivation, exact, after, share_error)


def _check_figures(
    leaf: str,
    derivation: Json,
    exact: Mapping[str, Fraction],
    after: Mapping[tuple[str, str], Fraction],
    error: Callable[[Fraction], Fraction],
) -> Iterator[str]:
    """`after` has the leaf's total after each round, in order, by the round and the queue that it raised."""
    subject = f"{leaf} ({derivation['resource']})"
    figures = [(name, derivation[name], value) for name, value in exact.items()]

    # An explanation may leave out a round in which the leaf gains nothing.
    gains = {(entry["round"], entry["through"]): entry["total"] for entry in derivation["rounds"]}
    total = 0.0
    for (name, through), value in after.items():
        total = gains.pop((name, through), total)
        figures.append((f"the total after {name} through {through}", total, value))
    for name, through in gains:
        yield f"explanation: {subject} has a round {name} through {through}, which does not exist"

    for name, figure, value in figures:
        if abs(Fraction(figure) - value) > error(value):
            yield f"explanation: {name} of {subject} is {figure}, not {shown(value)}"

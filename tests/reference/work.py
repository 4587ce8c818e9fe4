"""The work that leaves ask for, and the limits that all that is granted must fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from linear_program import LinearProgram
from queue_tree import Tree
from quotas import AllQuotas
from scenario import Amounts, Scenario


@dataclass(frozen=True)
class Bundle:
    """The used or the pending amounts of a leaf's cell. Any fraction of a bundle can be granted."""

    leaf: str  # Of the tree in which the rounds run. Under `dominant` it is a kind of work.
    sub_cluster: str
    running: bool
    amounts: Mapping[str, Fraction | int]  # All are positive.
    size: Fraction  # What the whole bundle adds to its leaf's total.


def cell_amounts(scenario: Scenario, leaf: str, sub_cluster: str, running: bool) -> Amounts:
    amount = scenario.used if running else scenario.pending
    amounts = {resource: amount(leaf, sub_cluster, resource) for resource in scenario.resources}
    return {resource: amount for resource, amount in amounts.items() if amount > 0}


class Work:
    """Variable i of its linear programs is the fraction of bundle i that is granted."""

    def __init__(self, tree: Tree, scenario: Scenario, quotas: AllQuotas, bundles: Sequence[Bundle]) -> None:
        self.tree = tree
        self.bundles = bundles
        limits = []
        for queue in scenario.tree.queues:
            for resource in scenario.resources:
                limits.append((self.amounts(queue, resource), quotas.limits[resource][queue]))
                for sub_cluster in scenario.sub_clusters:
                    local_max = quotas.locally[sub_cluster, resource].max[queue]
                    limits.append((self.amounts(queue, resource, sub_cluster), local_max))
        # A limit that all the work together stays within would only cost time.
        self.limits = [(terms, most) for terms, most in limits if sum(terms.values()) > most]

    def under(self, queue: str) -> dict[int, Bundle]:
        leaves = self.tree.leaves_under[queue]
        return {variable: bundle for variable, bundle in enumerate(self.bundles) if bundle.leaf in leaves}

    def sizes(self, queue: str) -> dict[int, Fraction]:
        """The terms of the queue's total."""
        return {variable: bundle.size for variable, bundle in self.under(queue).items()}

    def running_sizes(self, queue: str) -> dict[int, Fraction]:
        return {variable: bundle.size for variable, bundle in self.under(queue).items() if bundle.running}

    def amounts(self, queue: str, resource: str, sub_cluster: str | None = None) -> dict[int, Fraction | int]:
        """The terms of what the queue holds of a resource, in one sub-cluster or in all."""
        return {
            variable: bundle.amounts[resource]
            for variable, bundle in self.under(queue).items()
            if resource in bundle.amounts and sub_cluster in (None, bundle.sub_cluster)
        }

    def program(self, further_variables: int = 0) -> LinearProgram:
        """Its solutions are the feasible allocations."""
        program = LinearProgram(len(self.bundles) + further_variables)
        for terms, most in self.limits:
            program.at_most(terms, most)
        return program

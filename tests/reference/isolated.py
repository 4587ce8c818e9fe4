"""What one ResourceManager gives its leaves when it acts alone."""

from fractions import Fraction
from functools import lru_cache

from oracles import ByLeaf, Pool
from parameters import local_parameters
from quotas import local_quotas, quotas_in_force, with_user_limits
from rounds import Filling
from scenario import Scenario


@lru_cache  # Every mode asks for the same solves.
def solve_isolated(scenario: Scenario, sub_cluster: str, resource: str, *, in_force: bool) -> ByLeaf:
    """Under the guarantees that are `in_force`, or else under the baseline."""
    tree = scenario.tree
    local = (quotas_in_force if in_force else local_quotas)(scenario, sub_cluster, resource)
    wants = {leaf: Fraction(scenario.want(leaf, sub_cluster, resource)) for leaf in tree.leaves}
    pool = Pool(tree, with_user_limits(scenario, local, [sub_cluster], resource), wants)
    filling = Filling(tree, local_parameters(scenario, sub_cluster, local), pool)
    filling.run_round("guarantee", filling.guarantee_targets())
    for targets in filling.borrow_targets():
        filling.run_round("borrow", targets)
    return filling.totals

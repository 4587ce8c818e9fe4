"""A result of `fedq solve --format json`. An amount that is left out is 0."""

from copy import deepcopy
from itertools import product

from scenario import Json, Scenario


class Result:
    def __init__(self, document: Json) -> None:
        self.resources: list[str] = document["resources"]
        self.paths: list[str] = [row["path"] for row in document["queues"]]
        self.rows: dict[str, Json] = {row["path"]: row for row in document["queues"]}

    def total(self, quantity: str, queue: str, resource: str) -> int:
        amount: int = self.rows[queue][quantity].get(resource, 0)
        return amount

    def cell(self, quantity: str, queue: str, sub_cluster: str, resource: str) -> int:
        amount: int = self.rows[queue]["subClusters"].get(sub_cluster, {}).get(quantity, {}).get(resource, 0)
        return amount

    def within(self, scenario: Scenario) -> "Result":
        """Its `ideal` and `preempt` count only that scenario's sub-clusters, in what they enforce."""
        result = deepcopy(self)
        for row in result.rows.values():
            for (name, cell), quantity in product(row["subClusters"].items(), ("ideal", "preempt")):
                for resource, amount in cell.get(quantity, {}).items():
                    if amount and not (name in scenario.sub_clusters and scenario.enforces(name, resource)):
                        row[quantity][resource] = row[quantity].get(resource, 0) - amount
                        cell[quantity][resource] = 0
        return result

"""The test cluster has the limits that operators' clusters have, so that the other tests meet them."""

import json
from typing import Any

from live_case import LiveCase
from testcluster.layout import Application, amounts

QUEUE = "root.ml.serve"


class StockSettingsTest(LiveCase):
    def submit(self, name: str, application: Application) -> None:
        self.cluster.add_load("east", name, application)
        self.addCleanup(self.cluster.remove_load, "east", name)

    def leaf(self) -> Any:
        queue = json.loads(self.cluster.request("east", "/ws/v1/cluster/scheduler"))["scheduler"][
            "schedulerInfo"
        ]
        while queue.get("queuePath", "root") != QUEUE:
            queue = next(child for child in queue["queues"]["queue"] if QUEUE.startswith(child["queuePath"]))
        return queue

    def test_one_user_gets_the_guarantee_and_one_container(self) -> None:
        # The guarantee is 25 GiB, and the max 100.
        self.submit(
            "lone",
            Application(QUEUE, 40, amounts(4096, 1), managed=True, master=amounts(1024, 1), user="eve"),
        )
        self.eventually(lambda: self.leaf()["resourcesUsed"]["memory"], 1024 + 7 * 4096)
        leaf = self.leaf()
        self.assertEqual([user["username"] for user in leaf["users"]["user"]], ["eve"])
        self.assertEqual((leaf["userLimitFactor"], leaf["preemptionDisabled"]), (1, True))

    def test_masters_get_at_most_a_tenth_of_the_max(self) -> None:
        for user in ("ada", "bob"):
            self.submit(user, Application(QUEUE, 1, amounts(6144, 1), managed=True, user=user))
        self.eventually(lambda: self.leaf()["numActiveApplications"], 1)
        self.eventually(lambda: self.leaf()["resourcesUsed"]["memory"], 6144)
        self.eventually(lambda: self.leaf()["numPendingApplications"], 1)
        self.assertEqual(self.leaf()["numActiveApplications"], 1)

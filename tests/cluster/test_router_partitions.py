"""Labels and mapping rules through the real Router. The label is full in east, and all else in west."""

import grp
import json
import os
import unittest
import urllib.request
from collections import Counter
from typing import Any, ClassVar

from live_case import start_cluster
from relay import Relay
from running_service import FEDQ, PATIENCE_SECONDS, RunningService, wait_for
from testcluster.cluster import Cluster
from testcluster.layout import LABEL, Application, Node, amounts
from testcluster.options import Options
from testcluster.processes import run
from testcluster.router import Client

ETL, TRAIN, DEFAULT = "root.etl", "root.train", "root.default"
ON_LABEL = f"accessible-node-labels.{LABEL}.capacity"
QUEUES = {
    "root": {ON_LABEL: "100"},
    DEFAULT: {"capacity": "30", "accessible-node-labels": " "},
    ETL: {"capacity": "40", ON_LABEL: "50"},
    TRAIN: {"capacity": "30", ON_LABEL: "50", "default-node-label-expression": LABEL},
}
MAPPINGS_KEY = "yarn.scheduler.capacity.queue-mappings"
MAPPINGS = f"u:ada:train,u:bob:root.default,g:{grp.getgrgid(os.getgid()).gr_name}:train"
COUNT = 30


class RouterPartitionsTest(unittest.TestCase):
    cluster: ClassVar[Cluster]
    client: ClassVar[Client]
    weights: ClassVar[Any]

    @classmethod
    def setUpClass(cls) -> None:
        cls.start_and_load()
        cls.follow()

    @classmethod
    def start_and_load(cls) -> None:
        options = Options(
            resource_managers=["east-1", "west"],
            idle=True,
            queues={"east": QUEUES, "west": QUEUES},
            stores={"west": "file"},
            properties={"yarn.node-labels.enabled": "true", MAPPINGS_KEY: MAPPINGS},
            policy_params=None,
        )
        cls.cluster = start_cluster(options)
        cls.addClassCleanup(cls.cluster.stop)
        cls.cluster.add_node("west", Node(amounts(40960, 40, scratch=400), LABEL))
        for name, label, queues in (("east", LABEL, (ETL, TRAIN)), ("west", "", (ETL, DEFAULT))):
            for queue in queues:
                for user in ("eve", "max"):
                    flood = Application(queue, 100, amounts(4096, 1), label, user=user)
                    cls.cluster.add_load(name, f"{queue}-{user}", flood)
        wait_for("the load", cls.is_loaded)

    @classmethod
    def is_loaded(cls) -> bool:
        """Whether fedq reads exactly the nodes and the load that were asked for."""
        scenario = json.loads(run(FEDQ, "snapshot", *cls.cluster.fedq_arguments()))

        def load(partition: Any) -> dict[str, tuple[int, int, int]]:
            def total(site: Any, key: str) -> int:
                return sum(queue.get(key, {}).get("memory-mb", 0) for queue in site["queues"])

            return {
                site["id"]: (
                    site["capacity"].get("memory-mb", 0),
                    total(site, "used"),
                    total(site, "pending"),
                )
                for site in partition["subClusters"]
            }

        asked = 4 * 100 * 4096
        unlabelled = {"east": (204800, 0, 0), "west": (163840, 163840, asked - 163840)}
        labelled = {"east": (40960, 40960, asked - 40960), "west": (40960, 0, 0)}
        return [load(one) for one in (scenario, *scenario.get("partitions", []))] == [unlabelled, labelled]

    @classmethod
    def follow(cls, *params: str) -> None:
        """`fedq serve` has default settings. The Router keeps one reply, so no test moves the weights."""
        service = RunningService(*cls.cluster.fedq_arguments())
        cls.addClassCleanup(service.stop)
        service.await_ready()
        wait_for("both sub-clusters", lambda: len(service.get("/v1/weights")["subClusters"]) == 2)
        cls.weights = service.get("/v1/weights")
        relay = Relay(service.url)
        cls.addClassCleanup(relay.close)
        # A file store hides the rules of west, so the operator states them.
        params = params or (f"placement={cls.cluster.folder / 'west' / 'capacity-scheduler.xml'}",)
        cls.cluster.router.restart(" ".join([relay.url, "keep=1h", "seed=1", *params]))
        cls.client = cls.enterClassContext(cls.cluster.router.client())
        cls.client.greet()
        wait_for("the Router", lambda: "Routing by fedq's" in cls.cluster.router.server.log.read_text())
        relay.admits = lambda: False

    def submit(
        self, queue: str, user: str = "", label: str | None = None, master: str | None = None
    ) -> list[Any]:
        application = Application(queue, 1, amounts(1024, 1), user=user)
        ids = [self.client.submit(application, labels=(label, master)).id for _ in range(COUNT)]
        # The Router tries elsewhere when a ResourceManager refuses, which would hide a wrong choice.
        self.assertNotIn("Unable to submitApplication", self.cluster.router.server.log.read_text())
        reports = self.cluster.reports()
        return [reports[one] for one in ids]

    def expect(self, reports: list[Any], home: str, queue: str, label: str) -> None:
        """At least 90% are at that home, and the ResourceManagers agree on the queue and the partition."""
        homes = Counter(report["home"] for report in reports)
        self.assertGreaterEqual(homes[home], 0.9 * len(reports), homes)
        places = {(report["queue"], report["amNodeLabelExpression"]) for report in reports}
        self.assertEqual(places, {(queue, label)})

    def test_a_submission_that_names_the_label_goes_where_that_is_empty(self) -> None:
        self.expect(self.submit(ETL), "east", ETL, "")
        self.expect(self.submit(ETL, label=LABEL), "west", ETL, LABEL)
        self.expect(self.submit(ETL, master=LABEL), "west", ETL, LABEL)

    def test_a_queue_that_names_the_label_goes_where_that_is_empty(self) -> None:
        self.expect(self.submit(TRAIN), "west", TRAIN, LABEL)
        self.expect(self.submit(TRAIN, label=" "), "east", TRAIN, "")

    def test_containers_take_the_submissions_label_and_not_the_masters(self) -> None:
        application = Application(ETL, 2, amounts(2048, 1), master=amounts(1024, 1), user="mia")
        held = self.client.submit(application, seconds=3600, labels=(None, LABEL)).id

        def asked() -> dict[str, int]:
            report = json.loads(self.cluster.request("west", f"/ws/v1/cluster/apps/{held}"))["app"]
            usages = report.get("resourceInfo", {}).get("resourceUsagesByPartition", [])
            return {one["partitionName"]: one["used"]["memory"] + one["pending"]["memory"] for one in usages}

        wait_for("the master and its container", lambda: asked() == {LABEL: 1024, "": 2048})

    def test_a_rest_submission_has_an_empty_label_and_no_known_user(self) -> None:
        def submit(queue: str) -> str:
            body = {"application-id": self.client.greet(), "application-name": "rest", "queue": queue}
            more = {"resource": {"memory": 1024, "vCores": 1}, "am-container-spec": {}}
            request = urllib.request.Request(
                f"http://127.0.0.1:{self.cluster.router.port}/ws/v1/cluster/apps?user.name=rex",
                json.dumps(body | more).encode(),
                {"Content-Type": "application/json"},
            )
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(request, timeout=PATIENCE_SECONDS).close()
            return body["application-id"]

        named, unnamed = [submit(TRAIN) for _ in range(10)], [submit("default") for _ in range(10)]
        reports = self.cluster.reports()
        self.expect([reports[one] for one in named], "east", TRAIN, "")
        self.expect([reports[one] for one in unnamed], "east", DEFAULT, "")

    def test_a_mapped_submission_goes_by_the_queue_that_it_will_be_in(self) -> None:
        shown = {
            tuple(one["subClusters"]): one["settings"][MAPPINGS_KEY] for one in self.weights["placement"]
        }
        self.assertEqual(shown, {("east",): MAPPINGS})
        self.assertTrue(self.weights["subClusters"]["west"]["placementRules"])
        self.expect(self.submit("default", user="ada"), "west", TRAIN, LABEL)

        def knows_the_groups() -> bool:
            """The Router does not wait for a slow first lookup."""
            submission = self.client.submit(Application("default", 1, amounts(1024, 1)))
            return bool(self.cluster.reports()[submission.id]["home"] == "west")

        wait_for("the Router's lookup of groups", knows_the_groups)
        self.expect(self.submit("default"), "west", TRAIN, LABEL)
        self.expect(self.submit("default", user="bob"), "east", DEFAULT, "")
        self.expect(self.submit(DEFAULT, user="ada"), "east", DEFAULT, "")

"""One `fedq watch` runs through all these changes to the cluster."""

from typing import ClassVar

from first_state import ALL_FRESH, Vector, column, federation, plus, table, times
from live_case import LiveCase, shared_cluster
from running_watch import RunningWatch
from testcluster.layout import SUB_CLUSTERS, Application, Node, amounts


class WatchTest(LiveCase):
    watch: ClassVar[RunningWatch]

    @classmethod
    def setUpClass(cls) -> None:
        timing = ["--interval=500ms", "--stale-after=2s", "--down-after=6s", "--longest-backoff=1s"]
        cls.watch = RunningWatch(*timing, *shared_cluster().fedq_arguments())
        cls.addClassCleanup(cls.watch.stop)

    def setUp(self) -> None:
        super().setUp()
        self.expect_first_state()

    def expect_first_state(self) -> None:
        self.eventually(lambda: (self.watch.states(), table(self.watch.result())), (ALL_FRESH, federation()))

    def expect(self, quantity: str, queue: str, expected: Vector | None) -> None:
        self.eventually(lambda: column(self.watch.result(), quantity).get(queue), expected)

    def test_load_comes_and_goes(self) -> None:
        queue, container = "root.analytics.adhoc", (4096, 1, 1, 5)
        _, _, used, pending = federation()[queue]
        self.cluster.add_load("south", "surge", Application(queue, 7, amounts(*container)))
        self.cluster.add_load("west", "surge", Application(queue, 2, amounts(1024, 3, scratch=7)))
        # In south, the queue's max is four GPUs.
        self.expect("used", queue, plus(used, times(4, container), times(2, (1024, 3, 0, 7))))
        self.expect("pending", queue, plus(pending, times(3, container)))
        self.cluster.remove_load("south", "surge")
        self.cluster.remove_load("west", "surge")
        self.expect_first_state()

    def test_queues_come_and_go(self) -> None:
        self.cluster.change_queue("south", "add", "root.ml.audio", {"weight": "5"})
        self.cluster.change_queue("east", "add", "root.ml.vision", {"capacity": "1w"})
        self.expect("guaranteed", "root.ml.vision", (20480, 20, 4, 200))  # a fifth of ml
        self.cluster.change_queue("east", "remove", "root.ml.vision", {})
        self.expect("guaranteed", "root.ml.vision", None)
        self.expect("guaranteed", "root.ml.audio", (25600, 25, 5, 250))  # half of ml
        self.cluster.change_queue("south", "remove", "root.ml.audio", {})
        self.expect("guaranteed", "root.ml.audio", None)
        # The Fair Scheduler hands a removed queue's steady share to its siblings only when its size changes.
        number = self.cluster.add_node("south", Node(amounts(1024, 1)))
        self.expect("max", "root", plus(federation()["root"][1], (1024, 1, 0, 0)))
        self.cluster.remove_node("south", number)
        self.expect_first_state()

    def test_nodes_are_added_and_lost(self) -> None:
        added = {
            name: self.cluster.add_node(name, Node(SUB_CLUSTERS[name].nodes[0].size)) for name in ALL_FRESH
        }
        nodes = (40960, 40, 8, 400), (40960, 40, 0, 400), (20480, 20, 4, 200)
        self.expect("max", "root", plus(federation()["root"][1], *nodes))
        for name, number in added.items():
            self.cluster.remove_node(name, number, silently=True)
        self.expect("max", "root", federation()["root"][1])
        # Containers that moved onto the new node were lost with it, or now stand above a smaller max.
        for name in ("adhoc-ada", "adhoc-bob"):
            self.cluster.remove_load("east", name)
            self.cluster.add_load("east", name, SUB_CLUSTERS["east"].applications[name])
        self.expect_first_state()

    def test_failover_is_followed(self) -> None:
        queue = "root.ml.serve"
        old = self.cluster.active("east")
        self.cluster.fail_over("east")
        self.assertEqual(self.cluster.state(old), "standby")
        # Only the new active ResourceManager can know of this.
        self.cluster.add_load("east", "after", Application(queue, 1, amounts(1024, 1, 1)))
        self.expect("used", queue, plus(federation()[queue][2], (1024, 1, 1, 0)))
        self.cluster.remove_load("east", "after")
        self.expect_first_state()

    def test_health_counts_scheduler_events(self) -> None:
        def reporting() -> list[str]:
            return [
                one["id"]
                for one in self.watch.latest()["subClusters"]
                if any(event["type"] == "NODE_UPDATE" and event["count"] for event in one["health"]["events"])
            ]

        self.eventually(reporting, ["east", "west", "south"])

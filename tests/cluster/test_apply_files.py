"""`fedq apply --queues`: east keeps a capacity-scheduler.xml, south an allocation file, and west has a store.

They have 200, 100 and 160 GiB, of which etl and ml are promised 30% each and web 40%. web wants everything.
etl has work only in east, and ml only in south, so each is short of its 138 GiB until guarantees move.
"""

import json
import urllib.request
from collections.abc import Iterator
from typing import Any, ClassVar

from live_case import ClusterCase, fedq, start_cluster
from running_service import PATIENCE_SECONDS
from testcluster.layout import LABEL, Application, amounts
from testcluster.options import Options

GIB = 1024
CONTAINER = amounts(4 * GIB, 4)
SIZES = {"east": 200, "west": 160, "south": 100}
SHARES = {"etl": 30, "ml": 30, "web": 40}
# By sub-cluster, the queue that is short there and the GiB that it wants.
SHORT = {"east": ("etl", 120), "south": ("ml", 64)}
AT_ONCE = ("--min-uptime=0", "--cool-down=0", "--jmx-cache=2s", "--max-preemptable=1")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

PROPERTY = (
    "  <property>\n    <name>yarn.scheduler.capacity.{}</name>\n    <value>{}</value>\n  </property>\n\n"
)
PROPERTIES = {
    "resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
    "thirty": "30",
    "root.queues": "etl,ml,web",
    "root.etl.capacity": "${yarn.scheduler.capacity.thirty}",
    "root.etl.user-limit-factor": "10",
    "root.ml.capacity": " 30 ",
    "root.web.capacity": "<![CDATA[40]]>",
    "root.web.user-limit-factor": "10",
    f"root.accessible-node-labels.{LABEL}.capacity": "100",
    f"root.web.accessible-node-labels.{LABEL}.capacity": "100",
}
CAPACITY_FILE = (
    '<?xml version="1.0"?>\n<!-- Équipe données -->\n<configuration>\n'
    + "".join(PROPERTY.format(*entry) for entry in PROPERTIES.items())
    + "</configuration>\n"
).replace("\n", "\r\n")
ALLOCATION_FILE = """\
<?xml version="1.0"?>
<allocations>
\t<defaultQueueSchedulingPolicy>{policy}</defaultQueueSchedulingPolicy>
\t<queue name="etl">
\t\t<weight>3</weight> <!-- Agreed with finance. -->
\t\t<minResources>1024 mb,1 vcores</minResources>
\t</queue>
\t<queue name="ml"><weight>3</weight></queue>
\t<queue name="web">
\t\t<weight>4</weight>
\t</queue>
</allocations>
"""


class ApplyFilesTest(ClusterCase):
    deployed: ClassVar[dict[str, bytes]]

    @classmethod
    def setUpClass(cls) -> None:
        tree = {
            f"root.{name}": {"capacity": str(share), "user-limit-factor": "10"}
            for name, share in SHARES.items()
        }
        options = Options(
            resource_managers=["east-1", "west", "south"],
            idle=True,
            router=False,
            queues={"east": tree, "west": tree},
            fair_queues={"root": {}, **{path: {} for path in tree}},
            stores={"east": "file", "west": "memory"},
        )
        cls.cluster = start_cluster(options)
        cls.addClassCleanup(cls.cluster.stop)
        cls.deployed = {}

    def setUp(self) -> None:
        self.folder = self.scratch_folder()
        self.files = {
            "east": self.folder / "capacity-scheduler.xml",
            "south": self.folder / "fair-scheduler.xml",
        }
        self.command = [
            "apply",
            "--user=fedq",
            f"--config={self.folder / 'fedq.json'}",
            f"--state-dir={self.folder}/state",
        ]
        self.configure()
        self.begin_with("drf")
        self.eventually(lambda: self.sum_of("guaranteed", "web") // GIB in (183, 184), True)

    def begin_with(self, policy: str) -> None:
        self.originals = {
            "east": CAPACITY_FILE.encode(),
            "south": ALLOCATION_FILE.format(policy=policy).encode(),
        }
        for name, path in self.files.items():
            path.write_bytes(self.originals[name])
        self.deploy()

    def configure(self, **of_web: object) -> None:
        """Only east and south have GPUs, and in east they would move with memory."""
        queues = [{"name": name, "needs": [], **(of_web if name == "web" else {})} for name in SHARES]
        sub_clusters = [
            {"id": name, "urls": [self.cluster.url(rm)]}
            | ({"queueFile": self.files[name].name} if name in self.files else {})
            for name, (rm,) in self.cluster.sub_clusters.items()
        ]
        config = {"subClusters": sub_clusters, "global": {"queues": queues}}
        (self.folder / "fedq.json").write_text(json.dumps(config))

    def contents(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.files.items()}

    def deploy(self) -> None:
        for name, contents in self.contents().items():
            if self.deployed.get(name) != contents:
                self.assertEqual(self.cluster.load_queues(name, contents), "")
                self.deployed[name] = contents

    def reported(self, name: str, queue: str) -> dict[str, int]:
        """In MiB, from the scheduler itself."""
        (rm,) = self.cluster.sub_clusters[name]
        with DIRECT.open(
            self.cluster.url(rm) + "/ws/v1/cluster/scheduler", timeout=PATIENCE_SECONDS
        ) as reply:
            info = json.load(reply)["scheduler"]["schedulerInfo"]
        if name == "south":
            (own,) = (
                each
                for each in info["rootQueue"]["childQueues"]["queue"]
                if each["queueName"] == f"root.{queue}"
            )
            keys = {"guaranteed": "steadyFairResources", "max": "maxResources", "used": "usedResources"}
        else:
            (own,) = (each for each in info["queues"]["queue"] if each["queueName"] == queue)
            keys = {
                "guaranteed": "minEffectiveCapacity",
                "max": "maxEffectiveCapacity",
                "used": "resourcesUsed",
            }
        return {key: own[field]["memory"] for key, field in keys.items()}

    def sum_of(self, key: str, queue: str) -> int:
        return sum(self.reported(name, queue)[key] for name in SIZES)

    def submit(self, name: str, application: str, queue: str, gibibytes: int) -> None:
        self.cluster.add_load(name, application, Application(f"root.{queue}", gibibytes // 4, CONTAINER))

    def clear_load(self) -> None:
        for name in SIZES:
            for application in self.cluster.fleet(name)["applications"]:
                self.cluster.remove_load(name, application)

    def fill(self) -> None:
        """web holds all, and the short queues wait."""
        self.addCleanup(lambda: self.output_of(*self.command, "--restore", "--overwrite-edits", "--yes"))
        self.addCleanup(self.clear_load)
        for name, size in SIZES.items():
            self.submit(name, "first", "web", size)
        self.eventually(lambda: self.sum_of("used", "web"), sum(SIZES.values()) * GIB)
        for name, (queue, wanted) in SHORT.items():
            self.submit(name, "short", queue, wanted)
            self.submit(name, "rival", "web", SIZES[name])
        self.await_pending({"etl": 120, "ml": 64, "web": 300})

    def await_pending(self, gibibytes: dict[str, int]) -> None:
        def pending() -> object:
            done = fedq("snapshot", *self.cluster.fedq_arguments(), "--partition=")
            rows = self.solved(done.stdout)["queues"] if done.returncode == 0 else []
            return {
                row["path"].removeprefix("root."): row["pending"].get("memory-mb", 0) // GIB
                for row in rows[1:]
            }

        self.eventually(pending, gibibytes)

    def runs(self, *options: str) -> Iterator[Any]:
        """Applies and deploys until nothing is left to move. Every promise holds after each deployment."""
        for _ in range(8):
            plan = json.loads(self.output_of(*self.command, *AT_ONCE, "--yes", "--format=json", *options))
            if plan["outcome"] == "unchanged":
                return
            yield plan
            self.deploy()
            for queue, share in SHARES.items():
                self.assertAlmostEqual(self.sum_of("guaranteed", queue), 460 * GIB * share // 100, delta=8)
        self.fail("the runs do not end")

    def assert_refused(self, words: str, *arguments: object) -> None:
        before = self.contents()
        done = fedq(*arguments, *AT_ONCE, "--yes")
        self.assertEqual(done.returncode, 1, done.stderr + done.stdout)
        self.assertIn(words, done.stderr)
        self.assertEqual(self.contents(), before)

    def test_short_queues_get_their_guarantees_and_the_files_come_back(self) -> None:
        self.fill()
        self.assertIn(f"in {self.files['south']}", self.output_of(*self.command, *AT_ONCE))
        self.assertEqual(self.contents(), self.originals)

        plans = []
        for plan in self.runs("--max-step=0.2"):
            plans.append(plan)
            self.assert_refused("has not loaded", *self.command)
        self.assertGreaterEqual(len(plans), 2)
        snapshot = fedq("snapshot", *self.command[1:], "--partition=")
        self.assertNotIn("guess", snapshot.stderr)
        for row in self.solved(snapshot.stdout)["queues"][1:]:
            promise = 460 * GIB * SHARES[row["path"].removeprefix("root.")] // 100
            self.assertAlmostEqual(row["guaranteed"]["memory-mb"], promise, delta=8)
        for part in plans[0]["subClusters"]:
            steps = [
                abs(move["then"] - move["now"]) for move in part["moves"] if move["resource"] == "memory-mb"
            ]
            self.assertLessEqual(max(steps), SIZES[part["id"]] * GIB // 5 + 1)
        self.assert_refused("read its baseline from a file", *self.without_file("south"))

        # What the first application frees goes to those that wait, by their guarantees.
        for name in SHORT:
            self.cluster.remove_load(name, "first")
        self.eventually(
            lambda: {
                name: (queue, self.reported(name, queue)["used"] // GIB) for name, (queue, _) in SHORT.items()
            },
            SHORT,
        )

        self.output_of(*self.command, "--restore", "--yes")
        self.assertEqual(self.contents(), self.originals)
        self.assert_refused("has not loaded", *self.command)

    def test_a_global_max_holds_and_then_the_original_text_returns(self) -> None:
        self.begin_with("fair")
        self.fill()
        self.configure(max="50%")
        self.assertGreater(len(list(self.runs("--max-step=1"))), 0)
        self.assertGreaterEqual(self.reported("south", "ml")["guaranteed"], 64 * GIB - 8)
        self.assertAlmostEqual(self.sum_of("max", "web"), 230 * GIB, delta=8)

        self.clear_load()
        self.configure()
        self.await_pending(dict.fromkeys(SHARES, 0))
        list(self.runs("--max-step=1"))
        self.assertEqual(self.contents(), self.originals)

    def test_a_file_in_the_wrong_place_is_refused(self) -> None:
        copy = self.folder / "copy.xml"
        copy.write_bytes(self.originals["east"])
        self.assert_refused("has a mutable store", *self.command, f"--queues=west={copy}")
        self.assert_refused("runs the Fair Scheduler", *self.command, f"--queues=south={copy}")
        self.assert_refused("edit its weight", *self.command, "--promise=south:root.ml=40")
        self.files["south"].write_bytes(self.originals["south"].replace(b"<weight>4", b"<weight>5"))
        self.assert_refused(
            "the guarantee of root.etl is 27927 of memory-mb by the file, and 30720", *self.command
        )

    def test_a_new_promise_changes_only_its_values(self) -> None:
        self.output_of(*self.command, "--promise=east:root.ml=25", "--promise=east:root.web=45", "--yes")
        promised = self.originals["east"].replace(b" 30 ", b" 25 ").replace(b"<![CDATA[40]]>", b"45")
        self.assertEqual(self.contents(), self.originals | {"east": promised})

    def without_file(self, name: str) -> list[str]:
        config = json.loads((self.folder / "fedq.json").read_text())
        for entry in config["subClusters"]:
            if entry["id"] == name:
                del entry["queueFile"]
        other = self.folder / "other.json"
        other.write_text(json.dumps(config))
        return [f"--config={other}" if each.startswith("--config") else each for each in self.command]

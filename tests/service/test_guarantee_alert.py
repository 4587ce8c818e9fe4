"""FedqGuaranteeNotHonoured, as promtool evaluates it on what the real service exports."""

import json
import re
from functools import partial
from typing import Any

from checked_service import CheckedService
from labelled_fleet import labelled_fleet
from replayed_rm import ReplayedRm
from running_service import PROJECT, replace_file, wait_for
from service_case import RECORDINGS, ServiceCase, run

MEMORY, VCORES, GPU = RESOURCES = ("memory-mb", "vcores", "yarn.io/gpu")
MODES = ("each", "memory", "dominant")


def amounts(*values: int) -> dict[str, int]:
    return dict(zip(RESOURCES, values, strict=False))


def site(name: str, *queues: dict[str, Any]) -> dict[str, Any]:
    return {"id": name, "capacity": amounts(102400, 100, 8), "queues": queues}


def queue(
    name: str, used: tuple[int, ...] = (), pending: tuple[int, ...] = (), **more: Any
) -> dict[str, Any]:
    return {"name": name, "guaranteed": "50%", "used": amounts(*used), "pending": amounts(*pending), **more}


HOG = queue("hog", used=(92160, 90))
WAITING = queue("a", used=(10240, 10), pending=(102400, 100))
GPU_WORK = {"used": (4096, 4, 4), "pending": (40960, 40, 40)}
BOTH = [MEMORY, VCORES]

# The rule, the sub-clusters, and what root.a is short of under each, memory and dominant.
CASES: list[tuple[str, list[Any], tuple[list[str], list[str], list[str]]]] = [
    ("another queue holds its guarantee", [site("east", WAITING, HOG)], (BOTH, [MEMORY], BOTH)),
    (
        "it has its local guarantee, but not its global one",
        [
            site("east", queue("a", (51200, 50), (51200, 50)), queue("hog", (51200, 50))),
            site("west", queue("a"), HOG),
        ],
        (BOTH, [MEMORY], BOTH),
    ),
    (
        "it has its ideal, since the rest of its guarantee is where it has no work",
        [site("east", queue("a", (102400, 100), (51200, 50))), site("west", queue("a", guaranteed="100%"))],
        ([], [], []),
    ),
    (
        "it has its guarantee, and could borrow",
        [site("east", queue("a", (51200, 50), (51200, 50)))],
        ([], [], []),
    ),
    (
        "its max of GPUs holds it back",
        [site("east", queue("a", **GPU_WORK, max={GPU: 4}))],
        ([], [MEMORY], []),
    ),
    (
        "it has its guarantee of GPUs, and could borrow more",
        [site("east", queue("a", **GPU_WORK))],
        ([], [MEMORY], []),
    ),
    (
        "it has its guarantee of memory, and its containers have few vcores",
        [site("east", queue("a", (51200, 10), (51200, 10)))],
        ([], [], []),
    ),
    (
        "it lacks less than one container",
        [site("east", queue("a", (30720, 1), (61440, 2)), queue("b", (61440, 2), (61440, 2)))],
        ([], [], []),
    ),
    (
        "its max leaves less than one container in each sub-cluster",
        [site(name, queue("a", (16384, 2), (81920, 10), max={MEMORY: 20480})) for name in "wxyz"],
        ([], [], []),
    ),
    (
        "each sub-cluster has less than one container free, and no other queue",
        [site(name, queue("a", (81920, 2), (81920, 2), guaranteed="100%")) for name in "wxyz"],
        ([], [], []),
    ),
    (
        "its max leaves room for a container",
        [site(name, queue("a", (8192, 1), (81920, 10), max={MEMORY: 20480})) for name in "wxyz"],
        (BOTH, [MEMORY], BOTH),
    ),
    (
        "one container among many waits for a GPU, and the others could run",
        [site("east", queue("a", (4096, 4, 4), (40960, 40, 1), containers={"used": 4, "pending": 40}))],
        (BOTH, [MEMORY], BOTH),
    ),
    (
        "it was promised only GPUs, and another queue holds them",
        [
            site(
                "east",
                queue("a", (), (4096, 4, 4), guaranteed={GPU: 4}),
                queue("b", (8192, 8, 8), guaranteed={GPU: 4}),
            )
        ],
        ([GPU], [], [GPU]),
    ),
]


class GuaranteeAlertTest(ServiceCase):
    def assert_fires(self, service: CheckedService, expected: list[tuple[str, str]], label: str = "") -> None:
        """For these queues and resources, if the metrics stay as they are for 20 minutes."""
        text = service.request("GET", "/metrics").body.decode()
        samples = re.findall(r"^(fedq_.*) (\S+)$", text, re.MULTILINE)
        labels = {"severity": "warning", "leaf": "true"} | ({"partition": label} if label else {})
        where = f" in the partition {label}" if label else ""
        alerts = [
            {
                "exp_labels": labels | {"queue": path, "resource": resource},
                "exp_annotations": {
                    "summary": f"{path} is waiting for {resource} below its global guarantee{where}."
                },
            }
            for path, resource in expected
        ]
        case = {
            "interval": "1m",
            "input_series": [{"series": name, "values": f"{float(value):f}x20"} for name, value in samples],
            "alert_rule_test": [
                {"eval_time": "20m", "alertname": "FedqGuaranteeNotHonoured", "exp_alerts": alerts}
            ],
        }
        cases = self.folder / "cases.yml"
        cases.write_text(
            json.dumps({"rule_files": [str(PROJECT / "tools/package/alerts.yml")], "tests": [case]})
        )
        done = run("promtool", "test", "rules", cases)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def assert_page_agrees(self, service: CheckedService) -> None:
        """What the dashboard is given for a queue is the metric's sum over the leaves at or below it."""
        metric = service.series("fedq_queue_short", "queue", "resource")
        overview = service.get("/v1/overview")
        for row in overview["queues"]:
            for resource, shown in zip(overview["resources"], row["short"], strict=True):
                below = [key for key in metric if f"{key[0]}.".startswith(row["path"] + ".")]
                self.assertEqual(shown, sum(metric[key] for key in below if key[1] == resource))

    def test_it_fires_only_for_a_queue_that_is_really_short(self) -> None:
        service = self.serve()
        for rule, sites, expected in CASES:
            for fairness, resources in zip(MODES, expected, strict=True):
                with self.subTest(rule, fairness=fairness):
                    self.change(service, {"fairness": fairness, "subClusters": sites})
                    self.assert_fires(service, [("root.a", resource) for resource in resources])
                    self.assert_page_agrees(service)

    def test_it_fires_for_a_leaf_that_has_only_its_parents_guarantee(self) -> None:
        service = self.serve()
        team = {"name": "team", "guaranteed": "50%", "children": [{**WAITING, "guaranteed": "0%"}]}
        self.change(service, {"subClusters": [site("east", team, HOG)]})
        self.assert_fires(service, [("root.team.a", MEMORY), ("root.team.a", VCORES)])
        self.assert_page_agrees(service)

    def test_it_fires_for_a_label_and_names_it(self) -> None:
        self.write(labelled_fleet())
        self.assert_fires(self.serve(), [("root.ml", VCORES)], label="gpu")

    def test_not_on_the_demos_first_load(self) -> None:
        """As real ResourceManagers had it. Three leaves wait below their guarantees, each at its ideal."""
        self.file.write_bytes((PROJECT / "tests/service/demo_first_load.json").read_bytes())
        service = self.serve()
        used, guaranteed, pending = (
            service.series(f"fedq_queue_{name}", "queue", "resource", leaf="true")
            for name in ("used", "guaranteed", "pending")
        )
        waiting = [key for key in used if used[key] < 0.9 * min(guaranteed[key], used[key] + pending[key])]
        self.assertEqual(len(waiting), 9)
        self.assert_fires(service, [])

    def test_not_on_a_file_that_has_gone_bad_or_cannot_be_solved(self) -> None:
        service = self.serve()

        def shows(sign: bytes) -> bool:
            return sign in service.request("GET", "/v1/subclusters").body

        unsolvable = {"fairness": "memory", "subClusters": [{"id": "east", "capacity": {VCORES: 1}}]}
        for text, sign in (("{", b'"stale"'), (json.dumps(unsolvable), b"solveError")):
            self.change(service, {"subClusters": [site("east", WAITING, HOG)]})
            self.assert_fires(service, [("root.a", MEMORY), ("root.a", VCORES)])
            replace_file(self.file, text)
            wait_for("the fault", partial(shows, sign))
            self.assert_fires(service, [])

    def test_nothing_is_said_of_what_is_not_known(self) -> None:
        west = ReplayedRm("west")
        self.addCleanup(west.close)
        sources = (f"--from=east={RECORDINGS / 'east'}", f"--rm=west={west.url}")
        west.fails = True
        service = self.start(*sources, "--interval=50ms", "--longest-backoff=50ms", "--stale-after=1h")
        service.await_ready()

        def known() -> set[tuple[str, ...]]:
            return set(service.series("fedq_queue_short", "queue"))

        self.assertEqual(known(), set())
        west.fails = False
        every = wait_for("both sub-clusters", known)
        busy_in_west = {
            (row["path"],) for row in service.get("/v1/allocation")["queues"] if "west" in row["subClusters"]
        }
        self.assertTrue(every & busy_in_west and every - busy_in_west)
        west.fails = True
        wait_for("stale data", lambda: known() == every - busy_in_west)

    def test_a_sub_cluster_that_is_down_silences_only_the_leaves_that_had_work_there(self) -> None:
        west = ReplayedRm("west")
        self.addCleanup(west.close)
        sources = (f"--from=east={RECORDINGS / 'east'}", f"--rm=west={west.url}")
        times = ("--interval=50ms", "--longest-backoff=50ms", "--stale-after=1s", "--down-after=2s")
        service = self.start(*sources, *times)

        def busy_in_west() -> set[str]:
            rows = service.request("GET", "/v1/allocation").json().get("queues", [])
            return {row["path"] for row in rows if "west" in row["subClusters"]}

        def queues(name: str) -> set[str]:
            return {path for (path,) in service.series(name, "queue", leaf="true")}

        def await_silence_of(state: str, silent: set[str]) -> None:
            states = partial(service.series, "fedq_sub_cluster_state", "state", sub_cluster="west")
            wait_for(state, lambda: states()[state,] == 1)
            wait_for("the other leaves", lambda: set() < queues("fedq_queue_short") == promised() - silent)

        def promised() -> set[str]:
            guarantees = service.series("fedq_queue_guaranteed", "queue", "resource", leaf="true")
            return {path for (path, _), amount in guarantees.items() if amount > 0}

        busy = wait_for("west", busy_in_west)
        self.assertTrue(busy & queues("fedq_queue_used"))
        west.fails = True
        await_silence_of("down", busy)
        service.reload()
        await_silence_of("waiting", busy)
        west.fails = False
        await_silence_of("fresh", set())

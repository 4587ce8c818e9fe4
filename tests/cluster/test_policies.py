"""Hadoop's own classes read the exported policies, and run the jar's check. No ResourceManager runs."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from running_service import FEDQ, RunningService
from testcluster import hadoop_files, java
from testcluster.processes import run
from testcluster.router import FEDQ_MANAGER

RELEASES = ("3.3.6", "3.4.2", "3.5.0")
SITES = ["ost-ü", "a<&>b", *(f"sc-{number}" for number in range(39))]
KEPT = {
    "root.ml.train": {
        "amrmPolicyWeights": {
            "entry": [{"key": {"id": "sc-3"}, "value": "0.7"}, {"key": {"id": "sc-1"}, "value": "0.3"}]
        },
        "headroomAlpha": "0.25",
    }
}
GLOBAL = {"queues": [{"name": "pay", "allowed": [SITES[2]]}, {"name": "banned", "allowed": []}]}


def sub_cluster(number: int) -> dict[str, Any]:
    queues = [
        {"name": "ml", "children": [{"name": "train", "pending": {"memory-mb": 977 * number}}]},
        {"name": "r&d", "children": [{"name": "train"}, {"name": "été", "used": {"memory-mb": 31 * number}}]},
        {"name": "pay"},
        {"name": "banned"},
    ]
    capacity = {"memory-mb": 7001 + 13 * number}
    return {"id": SITES[number], "capacity": capacity, "queues": queues, "draining": number == 5}


def unordered(policies: str) -> Any:
    """Hadoop lists entries in the order of their hashes."""

    def by_id(fields: dict[str, Any]) -> dict[str, Any]:
        return {each["key"]["id"]: each["value"] for each in fields["entry"]} if "entry" in fields else fields

    return json.loads(policies, object_hook=by_id)


class PoliciesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.scenario, self.kept = self.folder / "fleet.json", self.folder / "kept.json"
        fleet = {"version": 1, "subClusters": [*map(sub_cluster, range(len(SITES)))], "global": GLOBAL}
        self.scenario.write_text(json.dumps(fleet))
        self.kept.write_text(json.dumps(KEPT))
        java.build()

    def weights(self, *options: object) -> str:
        return run(FEDQ, "weights", self.scenario, "--without", SITES[2], *options)

    def read_by_hadoop(self, name: str, text: str, class_path: str = "") -> Any:
        (self.folder / name).write_text(text)
        reader = "fedq.cluster.PolicyReader"
        return json.loads(run(*java.command(self.folder, 256, reader, self.folder / name, hadoop=class_path)))

    def test_each_release_finds_the_same_weights_in_both_formats(self) -> None:
        from_xml = self.read_by_hadoop(
            "policies.xml", self.weights("--format=policy-xml", "--keep", self.kept)
        )
        for release in RELEASES:
            with self.subTest(release):
                ours = self.weights("--format=policy-json", "--keep", self.kept, "--hadoop", release)
                from_json = self.read_by_hadoop("policies.json", ours, java.hadoop_class_path(release))

                # What Hadoop writes, fedq reads, and answers in kind.
                theirs = self.folder / "rewritten.json"
                theirs.write_text(json.dumps({name: one.pop("rewritten") for name, one in from_json.items()}))
                again = self.weights("--format=policy-json", "--keep", theirs)
                self.assertEqual(unordered(again), unordered(ours))
                self.assertEqual(from_json, from_xml)

        expected = json.loads(self.weights("--format", "json"))["queues"]
        expected["été"] = expected["root.r&d.été"]
        stranded = {"pay": SITES[2], "root.pay": SITES[2], "banned": "(nowhere)", "root.banned": "(nowhere)"}
        self.assertEqual(set(from_xml), {*expected, *stranded, "*"})
        for name, row in expected.items():
            self.assertEqual(from_xml[name]["router"], row, name)
        for name, home in stranded.items():
            self.assertEqual((from_xml[name]["router"][home], from_xml[name]["amrm"][home]), (1, 1), name)
        for name, policy in from_xml.items():
            self.assertAlmostEqual(sum(policy["router"].values()), 1, delta=1e-6, msg=name)
            self.assertEqual(policy["router"][SITES[5]], 0, name)
        self.assertEqual(from_xml["root.ml.train"]["amrm"], {"sc-3": 0.7, "sc-1": 0.3})
        self.assertEqual(from_xml["root.ml.train"]["alpha"], 0.25)

    def test_the_jar_checks_its_set_up_on_each_release(self) -> None:
        service = RunningService("--scenario", self.scenario)
        self.addCleanup(service.stop)
        service.await_ready()
        site = {
            "yarn.federation.policy-manager": FEDQ_MANAGER,
            "yarn.federation.policy-manager-params": f"{service.url} amrm=locality",
        }
        hadoop_files.write_properties(self.folder / "yarn-site.xml", site)
        for release in RELEASES:
            jars, class_path = [java.policy_jar()], java.hadoop_class_path(release)
            command = java.command(self.folder, 256, "fedq.router.Check", jars=jars, hadoop=class_path)
            done = subprocess.run(command, capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stdout), (0, "fedq routes every queue.\n"), done.stderr)

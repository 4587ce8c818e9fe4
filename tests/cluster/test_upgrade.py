"""A real ResourceManager as 15d8a4b left it: rebalanced once, and killed halfway through a second run."""

import json
from typing import Any

from first_state import column, federation
from live_case import CHANGEABLE, LiveCase
from running_service import PROJECT

WRITTEN = PROJECT / "tests" / "io" / "written-by-15d8a4b"


class UpgradeTest(LiveCase):
    def replay(self, part: Any) -> None:
        queues: dict[str, list[dict[str, str]]] = {}
        for change in part["changes"]:
            queues.setdefault(change["queue"], []).append({"key": change["key"], "value": change["after"]})
        body = {
            "update-queue": [{"queue-name": name, "params": {"entry": own}} for name, own in queues.items()]
        }
        put = ["-XPUT", "-HContent-Type: application/json", "--data-raw", json.dumps(body)]
        self.cluster.request(part["id"], "/ws/v1/cluster/scheduler-conf?user.name=fedq", *put)

    def test_its_run_is_settled_its_baseline_read_and_everything_restored(self) -> None:
        state, original = self.scratch_folder(), self.configurations()
        apply = ["apply", *map(self.rm_option, CHANGEABLE), "--user=fedq", f"--state-dir={state}", "--yes"]
        for part in json.loads(next(WRITTEN.glob("backup-*.json")).read_text())["subClusters"]:
            self.replay(part)
        rebalanced = self.configurations()
        journal = json.loads((WRITTEN / "unfinished.json").read_text())
        self.replay(journal["subClusters"][0])
        self.assertNotEqual(self.configurations(), rebalanced)
        for part in journal["subClusters"]:
            part["address"] = ",".join(map(self.cluster.url, self.cluster.sub_clusters[part["id"]]))
        (state / "unfinished.json").write_text(json.dumps(journal))

        self.assertIn("undo an unfinished run", self.output_of(*apply))
        self.assertEqual(self.configurations(), rebalanced)
        self.assertFalse((state / "unfinished.json").exists())

        scenario = self.output_of("snapshot", *self.cluster.fedq_arguments())
        self.assertIn('"applied"', scenario)
        promised = {path: row[0] for path, row in federation().items()}
        self.assertEqual(column(self.solved(scenario), "guaranteed"), promised)

        def loosened() -> list[str]:
            keys = ("maximum-am-resource-percent", "user-limit-factor")
            return [key for key in self.configurations()["east"] if key.endswith(keys)]

        # Each of east's leaves that shrank has a guarantee in fast too.
        self.assertNotEqual(loosened(), [])
        self.output_of(*apply, "--max-step=0", "--min-uptime=0", "--cool-down=0", "--jmx-cache=2s")
        self.assertEqual(loosened(), [])

        self.output_of(*apply, "--restore")
        self.assertEqual(self.configurations(), original)

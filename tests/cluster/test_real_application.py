"""Hadoop's distributed shell goes through the Router with fedq's policy, and runs on a real NodeManager."""

import json
import subprocess

from first_state import NONE, Vector, column
from live_case import ClusterCase, start_cluster
from running_service import PATIENCE_SECONDS, RunningService, wait_for
from testcluster.options import Options

QUEUE = "root.analytics.etl"


class RealApplicationTest(ClusterCase):
    @classmethod
    def setUpClass(cls) -> None:
        options = Options(resource_managers=["west", "south"], idle=True, node_manager="west")
        cls.cluster = start_cluster(options)
        cls.addClassCleanup(cls.cluster.stop)

    def load(self, name: str) -> tuple[Vector, Vector]:
        result = self.read(name)
        return column(result, "used")[QUEUE], column(result, "pending")[QUEUE]

    def test_it_runs_where_fedq_says_and_fedq_sees_it(self) -> None:
        folder = self.scratch_folder()
        # south is larger and would accept it, but its simulated nodes run nothing.
        west, south = ({"id": name, "urls": [self.cluster.url(name)]} for name in ("west", "south"))
        config = {"version": 1, "subClusters": [west, south | {"draining": True}]}
        (folder / "fedq.json").write_text(json.dumps(config))
        service = RunningService("--config", folder / "fedq.json", "--interval=1s")
        self.addCleanup(service.stop)
        service.await_ready()
        wait_for("west's node", lambda: service.get("/v1/weights")["queues"].get(QUEUE, {}).get("west"))
        self.assertEqual(service.get("/v1/weights")["queues"][QUEUE], {"west": 1, "south": 0})
        self.cluster.router.restart(service.url)

        # Each container leaves a mark, and ends when the test says so.
        script = folder / "work.sh"
        script.write_text(f"touch {folder}/$CONTAINER_ID\nuntil [ -e {folder}/end ]; do sleep 0.1; done\n")
        command = self.cluster.node_manager.shell_command(
            *("--queue", QUEUE, "--shell_command", f"sh {script}", "--master_memory", 1024),
            *("--num_containers", 2, "--container_memory", 2048, "--container_vcores", 2),
        )
        with (folder / "log").open("w") as log:
            client = subprocess.Popen(command, stdout=log, stderr=log)
        self.addCleanup(client.wait)
        self.addCleanup(client.kill)

        def marks() -> int:
            self.assertIsNone(client.poll(), (folder / "log").read_text())
            return len([*folder.glob("container_*")])

        wait_for("both containers to run", lambda: marks() == 2)
        self.eventually(lambda: self.load("west"), ((1024 + 2 * 2048, 1 + 2 * 2, 0, 0), NONE))
        self.assertEqual(self.load("south"), (NONE, NONE))

        (folder / "end").touch()
        self.assertEqual(client.wait(PATIENCE_SECONDS), 0, (folder / "log").read_text())
        fates = [(one["home"], one["queue"], one["finalStatus"]) for one in self.cluster.reports().values()]
        self.assertEqual(fates, [("west", QUEUE, "SUCCEEDED")])
        router_log = self.cluster.router.server.log.read_text()
        self.assertIn("Routing by fedq's weights", router_log)
        # The Router tries elsewhere when a ResourceManager refuses, which would hide a wrong choice.
        self.assertNotIn("Unable to submitApplication", router_log)
        self.eventually(lambda: self.load("west"), (NONE, NONE))

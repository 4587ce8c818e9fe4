"""1,000 runs of `apply` on a zk store with Hadoop's and ZooKeeper's defaults, and then a restore."""

import sys
import time

from live_case import ClusterCase, start_cluster
from swinging import LEAVES, LOG_LIMIT_BYTES, Swing
from testcluster.layout import QueueSettings
from testcluster.options import Options

RUNS = 1000


class LongZooKeeperTest(ClusterCase):
    def test_the_store_never_fills_and_gives_everything_back(self) -> None:
        queues: QueueSettings = {"root": {}} | {f"root.{leaf}": {"capacity": "5"} for leaf in LEAVES}
        self.cluster = start_cluster(
            Options(resource_managers=["west"], idle=True, router=False, queues={"west": queues})
        )
        self.eventually(lambda: self.read("west")["queues"][0]["max"]["vcores"], 160)
        swing = Swing(self.scratch_folder(), {"west": self.cluster.url("west")}, in_percent=True)
        original = last = self.configurations(["west"])["west"]
        started = time.monotonic()
        for run in range(1, RUNS + 1):
            swing.promise(run)
            done = swing.run()
            self.assertEqual(done.returncode, 0, f"run {run}: {done.stderr}")
            now = self.configurations(["west"])["west"]
            moved = sum(now[key] != last[key] for key in original if key.endswith(".capacity"))
            self.assertEqual(moved, len(LEAVES), done.stdout)
            last = now
            if run % 100 == 0:
                logged = self.cluster.store_bytes("west", "LOGS")
                print(
                    f"run {run}: {logged} bytes of log, {time.monotonic() - started:.0f} s", file=sys.stderr
                )
                self.assertLess(logged, LOG_LIMIT_BYTES * 3 / 4)
        done = swing.run("--restore")
        self.assertEqual(done.returncode, 0, done.stderr)
        # What is served after a restart comes from the store.
        self.cluster.restart("west")
        self.assertEqual(self.configurations(["west"])["west"], original)

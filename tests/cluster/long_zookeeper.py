"""1,000 runs of `apply` on a zk store with Hadoop's and ZooKeeper's defaults, and then a restore."""

import sys
import time

from live_case import ClusterCase, start_cluster
from swinging import LEAVES, LOG_LIMIT_BYTES, Swing, even_queues
from testcluster.options import Options

RUNS = 1000


class LongZooKeeperTest(ClusterCase):
    def test_the_store_never_fills_and_gives_everything_back(self) -> None:
        queues = even_queues("west")
        self.cluster = start_cluster(
            Options(resource_managers=["west"], idle=True, router=False, queues={"west": queues})
        )
        self.eventually(lambda: self.read("west")["queues"][0]["max"]["vcores"], 160)
        swing = Swing(self.scratch_folder(), {"west": self.cluster.url("west")})
        original = last = self.configurations(["west"])["west"]
        started = time.monotonic()
        for run in range(1, RUNS + 1):
            swing.promise(run)
            done = swing.run()
            self.assertEqual(done.returncode, 0, f"run {run}: {done.stderr}")
            now = self.configurations(["west"])["west"]
            self.assertEqual(
                sum(now[key] != last[key] for key in original if key.endswith(".capacity")), len(LEAVES)
            )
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

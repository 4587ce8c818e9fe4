"""The same skewed load through the real Router, under Hadoop's default policy and under fedq's.

Usage: PYTHONPATH=tools/cluster:tests/service python3 tools/bench/router_waits.py [SEED...]
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from running_service import RunningService
from testcluster import java
from testcluster.cluster import Cluster
from testcluster.layout import Application, amounts
from testcluster.options import Options
from testcluster.processes import run, wait_for
from testcluster.router import Client

QUEUES = {"root.analytics.adhoc": 3, "root.ml.serve": 3, "root.analytics.etl": 1}
"""How often each is drawn."""
# Standing work takes 32 of the 40 GiB that each of these queues may have there.
CROWDED = {"east": ("adhoc", "root.analytics.adhoc"), "west": ("serve", "root.ml.serve")}
# One user submits everything, and only a queue's room is to decide how long a container waits.
NO_LIMITS = {
    "yarn.scheduler.capacity.user-limit-factor": "-1",
    "yarn.scheduler.capacity.maximum-am-resource-percent": "1",
}
ARRIVALS_PER_SECOND = 1.6
LOAD_SECONDS = 120
CONTAINERS = 5
WORK_SECONDS = 8
TIMED_SUBMISSIONS = 600


@dataclass(frozen=True)
class Outcome:
    waits: list[float]
    """Of each container but the masters', in seconds."""
    submission_seconds: float
    choice_seconds: float


def crowd(cluster: Cluster) -> None:
    for name, (application_name, queue) in CROWDED.items():
        for standing, application in cluster.fleet(name)["applications"].items():
            if application["queue"] == queue:
                cluster.remove_load(name, standing)
        cluster.add_load(name, application_name, Application(queue, 32, amounts(1024, 1)))


def await_waits(cluster: Cluster, ids: Sequence[str]) -> list[float]:
    def finished() -> list[str]:
        time.sleep(2)
        reports = [*map(cluster.reports().__getitem__, ids)]
        done = all(report["finalStatus"] == "SUCCEEDED" for report in reports)
        return [report["diagnostics"] for report in reports] if done else []

    return [millis / 1000 for text in wait_for("all applications", finished) for millis in json.loads(text)]


def offer_load(client: Client, seed: int) -> list[str]:
    chance, start, due, ids = random.Random(seed), time.monotonic(), 0.0, []
    while (due := due + chance.expovariate(ARRIVALS_PER_SECOND)) < LOAD_SECONDS:
        (queue,) = chance.choices(list(QUEUES), list(QUEUES.values()))
        time.sleep(max(0, start + due - time.monotonic()))
        ids.append(client.submit(Application(queue, CONTAINERS, amounts(1024, 1)), WORK_SECONDS).id)
    return ids


def time_submissions(client: Client) -> float:
    """The median call of the second half; the first warms the JVMs up."""
    application = Application("root.analytics.etl", 1, amounts(1024, 1))
    seconds = [client.submit(application).seconds for _ in range(TIMED_SUBMISSIONS)]
    return statistics.median(seconds[TIMED_SUBMISSIONS // 2 :])


def measure(seed: int, with_fedq: bool) -> Outcome:
    with ExitStack() as stack:
        cluster = Cluster(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        cluster.start(Options(port=19000, policy_params=None, properties=NO_LIMITS))
        stack.callback(cluster.stop)
        crowd(cluster)
        time.sleep(3)
        # It runs under both policies, so that both have the same machine.
        service = RunningService(*cluster.fedq_arguments())
        stack.callback(service.stop)
        service.await_ready()
        cluster.router.restart(service.url if with_fedq else None)
        client = stack.enter_context(cluster.router.client())
        client.greet()
        if with_fedq:
            wait_for("the weights", lambda: "Routing by fedq" in cluster.router.server.log.read_text())
        waits = await_waits(cluster, offer_load(client, seed))
        timer = java.command(
            cluster.router.server.folder, 256, "fedq.cluster.PolicyTimer", "etl", jars=[java.policy_jar()]
        )
        choice_seconds = float(run(*timer))
        return Outcome(waits, time_submissions(client), choice_seconds)


def main(seeds: Sequence[int]) -> None:
    print("seed  policy   containers  median wait  mean wait  p95 wait  submission   choice")
    for seed in seeds:
        for policy in ("default", "fedq"):
            outcome = measure(seed, policy == "fedq")
            waits = outcome.waits
            print(
                f"{seed:<6}{policy:9}{len(waits):10}"
                f"{statistics.median(waits):11.1f} s{statistics.mean(waits):9.1f} s"
                f"{statistics.quantiles(waits, n=20)[-1]:8.1f} s{outcome.submission_seconds * 1000:9.2f} ms"
                f"{outcome.choice_seconds * 1e6:6.1f} µs",
                flush=True,
            )


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or [1])

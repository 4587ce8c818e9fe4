"""`solve --isolated` beside where preemption stops. docs/accuracy.md explains the differences."""

import sys
import time

from first_state import column
from live_case import ClusterCase, start_cluster
from running_service import PATIENCE_SECONDS
from testcluster.layout import Application, amounts
from testcluster.options import Options

CONTAINER_MB = 2048
WANTED = {"root.analytics.etl": 99, "root.analytics.adhoc": 99, "root.ml.train": 99, "root.ml.serve": 3}
# The Capacity Scheduler's stock limit gives each user only the guarantee, so it takes several to contend for
# more. The Fair Scheduler has no such limit.
USERS = {"east": ("ada", "bob", "eve"), "west": ("ada", "bob", "eve"), "south": ("ada",)}
ROOM = {"east": 100, "west": 80, "south": 50}
SETTLED_AFTER_SECONDS = 6


class ContentionTest(ClusterCase):
    def setUp(self) -> None:
        # No container ends here, so queues can take back what is theirs only by preemption.
        options = Options(
            resource_managers=["east-1", "west", "south"], idle=True, router=False, preemption=list(ROOM)
        )
        self.cluster = start_cluster(options)
        self.addCleanup(self.cluster.stop)
        # Hadoop's preemption fails while west's parent of automatic queues has no child.
        self.cluster.add_load("west", "first", Application("root.users.notebooks", 1, amounts(1024, 1)))
        self.cluster.remove_load("west", "first")

    def submit(self, name: str, queue: str) -> None:
        for user in USERS[name]:
            part = Application(queue, WANTED[queue] // len(USERS[name]), amounts(CONTAINER_MB, 2), user=user)
            self.cluster.add_load(name, f"{queue}-{user}", part)

    def containers(self, name: str, quantity: str) -> list[float]:
        scenario = self.output_of("snapshot", self.rm_option(name))
        held = column(self.solved(scenario, "--isolated"), quantity)
        return [held[queue][0] / CONTAINER_MB for queue in WANTED]

    def contend(self) -> None:
        """etl takes all that it can, and then the others arrive.

        In west, preemption spares each queue up to its largest guarantee. Once train has taken what that
        frees, nothing more is preempted for serve. So serve arrives before train.
        """
        first, adhoc, train, serve = WANTED
        for name in ROOM:
            self.submit(name, first)
        self.eventually(lambda: [self.containers(name, "used")[0] for name in ROOM], [80, 60, 50])
        for name in ROOM:
            for queue in (serve, adhoc, train):
                self.submit(name, queue)

    def settle(self) -> dict[str, list[float]]:
        """Readings that catch a container between two queues do not count."""
        held: dict[str, list[float]] = {}
        changed = started = time.monotonic()
        while len(held) < len(ROOM) or time.monotonic() < changed + SETTLED_AFTER_SECONDS:
            self.assertLess(time.monotonic(), started + PATIENCE_SECONDS, f"still moving: {held}")
            for name, room in ROOM.items():
                now = self.containers(name, "used")
                if sum(now) == room and all(now) and now != held.get(name):
                    held[name], changed = now, time.monotonic()
            time.sleep(0.5)
        return held

    def assert_near(self, found: list[float], expected: list[float], containers: float) -> None:
        for one, other in zip(found, expected, strict=True):
            self.assertLessEqual(abs(one - other), containers, f"{found} is not {expected}")

    def assert_as_expected(self, real: dict[str, list[float]]) -> None:
        # Whole containers are rounded at two levels of the tree.
        self.assert_near(real["east"], self.containers("east", "ideal"), 2)

        # In absolute mode a queue is ranked by its largest guarantee: 62.5% of scratch against ml's 37.5%.
        # Preemption can stop before analytics is down to that, but not before each leaf has its guarantee.
        etl, adhoc, _, _ = real["west"]
        self.assertGreaterEqual(etl + adhoc, 80 * 0.625 - 1)
        promised = self.containers("west", "guaranteed")
        for held, guaranteed, wanted in zip(real["west"], promised, WANTED.values(), strict=True):
            self.assertGreaterEqual(held, min(guaranteed, wanted))

        # A fair share ignores how much an active queue wants, and a minimum is a floor and not a weight.
        _, adhoc, train, serve = real["south"]
        self.assert_near([adhoc, train, serve], [50 * 4 / 9 - 15, 50 * 5 / 9 * 4 / 5, 3], 1)

    def settle_as_expected(self) -> dict[str, list[float]]:
        """A calm may be only the pause between two rounds of preemption, which is 9 s in south."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            real = self.settle()
            try:
                self.assert_as_expected(real)
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
            else:
                return real

    def test_isolated_allocation_beside_the_real_schedulers(self) -> None:
        self.contend()
        real = self.settle_as_expected()
        isolated = {name: self.containers(name, "ideal") for name in ROOM}
        for name in ROOM:
            for queue, held, ideal in zip(WANTED, real[name], isolated[name], strict=True):
                print(
                    f"\n{name:6}{queue:22} real {held:3.0f}  isolated {ideal:5.1f}", end="", file=sys.stderr
                )
        print(file=sys.stderr)

        # Analytics and ml divide the room by their guarantees, and serve wants 3. Within analytics, etl has
        # 3/4 of east's guarantee and its minimum of 15 in south. In west the two resources' guarantees
        # disagree, so the largest decide: 1/2 of scratch for etl, and 3/16 of the vcores for adhoc.
        parts = {"east": (4 / 9, 3 / 4), "west": (4 / 7, 8 / 11), "south": (4 / 9, 15 / (50 * 4 / 9))}
        for name, (of_room, of_analytics) in parts.items():
            analytics = ROOM[name] * of_room
            etl = analytics * of_analytics
            self.assert_near(isolated[name], [etl, analytics - etl, ROOM[name] - analytics - 3, 3], 0.01)

"""fedq reads the known load from live ResourceManagers of each release that it names."""

from first_state import NONE, times
from known_state import NODE, KnownLoadCase, load_in, load_of
from live_case import fedq
from testcluster import known_load
from testcluster.releases import release_of


class VersionsTest(KnownLoadCase):
    def check(self, series: str) -> None:
        self.start(known_load.options(release_of(series)))
        for check in (self.check_capacity_scheduler, self.check_label, self.check_fair_scheduler):
            with self.subTest(check.__name__):
                check()

        with self.subTest("no memory is left"):
            known_load.fill(self.cluster)
            size, cells = self.snapshot("east")
            self.assertEqual(
                (size, load_in(cells)), (times(5, NODE), load_of(known_load.FILLING_JOBS, "east"))
            )

        with self.subTest("a label lends its node"):
            known_load.lend(self.cluster)
            size, cells = self.snapshot("east")
            held = times(50, (4096, 1, 0, 0))
            self.assertEqual((size, load_in(cells)), (times(5, NODE), {"root.prod.train": (held, NONE)}))

    def test_2_7_is_refused_by_name(self) -> None:
        self.start(known_load.options(release_of("2.7")))
        for name in self.cluster.sub_clusters:
            done = fedq("snapshot", self.rm_option(name))
            self.assertNotEqual(done.returncode, 0)
            self.assertEqual(done.stdout, "")
            self.assertIn("Hadoop 2.7", done.stderr)

    def test_2_10(self) -> None:
        self.check("2.10")

    def test_3_1(self) -> None:
        self.check("3.1")

    def test_3_3(self) -> None:
        self.check("3.3")

    def test_3_4(self) -> None:
        self.check("3.4")

    def test_3_5(self) -> None:
        self.check("3.5")

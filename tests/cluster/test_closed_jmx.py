"""A ResourceManager that keeps /jmx to its administrators is read from its queue tree."""

from dataclasses import replace

from known_state import KnownLoadCase
from testcluster import known_load
from testcluster.hadoop_files import CLOSED_JMX
from testcluster.processes import ClusterError
from testcluster.releases import DEFAULT


class ClosedJmxTest(KnownLoadCase):
    def test_both_schedulers_are_read(self) -> None:
        self.start(replace(known_load.options(DEFAULT), properties=CLOSED_JMX))
        for name in self.cluster.sub_clusters:
            with self.assertRaisesRegex(ClusterError, "error: 403"):
                self.cluster.request(name, "/jmx")
        self.check_capacity_scheduler()
        self.check_label()
        self.check_fair_scheduler(has_beans=False)

"""What a test cluster is started with, and the ports and members that follow from it."""

from dataclasses import dataclass, field, replace

from .layout import SUB_CLUSTERS, QueueSettings, SubCluster
from .queue_modes import queues_in
from .router import USUAL_PARAMS

STORES = ("zk", "leveldb", "fs", "memory", "file")

_ALL_RMS = [rm for sub_cluster in SUB_CLUSTERS.values() for rm in sub_cluster.resource_managers]


@dataclass(frozen=True)
class Options:
    port: int = 18000
    """The first of 100. ZooKeeper has it, the KDC the next, and each other server a block of ten."""
    resource_managers: list[str] = field(default_factory=lambda: list(_ALL_RMS))
    idle: bool = False
    extra_queues: int = 0
    tls: bool = False
    kerberos: bool = False
    metrics_period: int = 1
    properties: dict[str, str] = field(default_factory=dict)
    """Of YARN or of the Capacity Scheduler, for every ResourceManager."""
    own_properties: dict[str, dict[str, str]] = field(default_factory=dict)
    """The same by sub-cluster. They win."""
    queues: dict[str, str | QueueSettings] = field(default_factory=dict)
    """By sub-cluster, one of MODES or a whole tree. It then runs the Capacity Scheduler."""
    stores: dict[str, str] = field(default_factory=dict)
    """By sub-cluster, one of STORES. The default is zk."""
    preemption: list[str] = field(default_factory=list)
    """The sub-clusters that preempt, within seconds and with no dead zone."""
    router: bool = True
    policy_params: str | None = USUAL_PARAMS
    """None leaves the Router with Hadoop's default policy."""

    def port_of(self, rm: str) -> int:
        return self.port + 10 * (1 + _ALL_RMS.index(rm))

    def layout(self, name: str) -> SubCluster:
        usual = SUB_CLUSTERS[name]
        if name not in self.queues:
            return usual
        queues = self.queues[name]
        tree = queues_in(queues, usual.nodes) if isinstance(queues, str) else queues
        return replace(usual, queues=tree, fair=False)

    def properties_of(self, name: str) -> dict[str, str]:
        """What this sub-cluster sets beyond the usual."""
        chosen = {}
        if SUB_CLUSTERS[name].has_labels():
            chosen["yarn.node-labels.enabled"] = "true"
        if self.queues.get(name) == "non-legacy":
            chosen["yarn.scheduler.capacity.legacy-queue-mode.enabled"] = "false"
        return chosen | self.properties | self.own_properties.get(name, {})

    def sub_clusters(self) -> dict[str, list[str]]:
        """The ResourceManagers of each sub-cluster that has any."""
        members = {
            name: [rm for rm in layout.resource_managers if rm in self.resource_managers]
            for name, layout in SUB_CLUSTERS.items()
        }
        return {name: rms for name, rms in members.items() if rms}

"""What a test cluster is started with, and the ports and members that follow from it."""

from dataclasses import dataclass, field, replace
from typing import Any

from .layout import SUB_CLUSTERS, Application, QueueSettings, SubCluster
from .processes import ClusterError
from .queue_modes import queues_in, with_label
from .releases import DEFAULT, Release, release_of
from .router import USUAL_PARAMS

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
    fair_queues: QueueSettings | None = None
    """A tree for the Fair Scheduler, in place of the usual one."""
    stores: dict[str, str] = field(default_factory=dict)
    """By sub-cluster, one of STORES. The default is zk, where the release has it."""
    preemption: list[str] = field(default_factory=list)
    """The sub-clusters that preempt, within seconds and with no dead zone."""
    router: bool = True
    policy_params: str | None = USUAL_PARAMS
    """None leaves the Router with Hadoop's default policy."""
    hadoop: str = DEFAULT.version
    node_manager: str = ""
    """The sub-cluster that has one real NodeManager, in place of its simulated nodes and load."""

    @property
    def release(self) -> Release:
        return release_of(self.hadoop)

    def check(self) -> None:
        """Refuses what the release cannot do, and options that do not go together."""
        release = self.release
        release.require(release.has_router or not self.router, "Router; start with --no-router")
        if self.node_manager:
            release.require(release.has_router, "real NodeManager")
            if not self.router or self.node_manager not in self.sub_clusters():
                raise ClusterError(
                    f"a NodeManager needs the Router and a ResourceManager of {self.node_manager}"
                )
        for store in self.stores.values():
            choices = ", ".join(release.stores)
            release.require(store in release.stores, f"{store} store; choose from {choices}")
        for mode in self.queues.values():
            choices = ", ".join(release.modes)
            is_known = not isinstance(mode, str) or mode in release.modes
            release.require(is_known, f"queues in {mode} mode; choose from {choices}")

    def port_of(self, rm: str) -> int:
        return self.port + 10 * (1 + _ALL_RMS.index(rm))

    def layout(self, name: str) -> SubCluster:
        usual, queues = SUB_CLUSTERS[name], self.queues.get(name)
        # The usual trees have weights, and ways to create queues that came with them.
        is_simplified = queues is None and not usual.fair and self.release.is_before(3, 4)
        if is_simplified:
            queues = "percentage"
        if not self._has_custom_resources(name):
            usual = usual.without_custom_resources()
        if queues is None:
            return replace(usual, queues=self.fair_queues) if usual.fair and self.fair_queues else usual
        tree = queues_in(queues, usual.nodes) if isinstance(queues, str) else queues
        if is_simplified and usual.has_labels():
            tree = with_label(tree)
        return replace(usual, queues=tree, fair=False)

    def as_submitted(self, name: str, application: Application) -> Application:
        """Before 3.3, the Capacity Scheduler knows a leaf only by its last name."""
        if not self.release.is_before(3, 3) or self.layout(name).fair:
            return application
        return replace(application, queue=application.queue.rpartition(".")[2])

    def first_fleet(self, name: str) -> dict[str, Any]:
        layout = self.layout(name)
        if name == self.node_manager:
            layout = replace(layout, nodes=[], applications={})
        load = {key: self.as_submitted(name, one) for key, one in layout.applications.items()}
        return replace(layout, applications=load).fleet(self.idle)

    def store_of(self, name: str) -> str:
        return self.stores.get(name, self.release.stores[0])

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

    def _has_custom_resources(self, name: str) -> bool:
        """A queue gets none of a resource that its max leaves out, and old releases cannot name one there."""
        if name in self.queues:
            cannot_name = self.queues[name] == "absolute" and self.release.is_before(3, 4)
        else:
            cannot_name = SUB_CLUSTERS[name].fair and not self.fair_queues and self.release.is_before(3, 3)
        return self.release.has_custom_resources and not cannot_name

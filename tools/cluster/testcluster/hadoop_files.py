"""Hadoop's configuration files. Each setting that is not Hadoop's default has its reason beside it."""

import json
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from .layout import UNITS, Amounts, QueueSettings, SubCluster

Properties = dict[str, object]

_SERVER = "org.apache.hadoop.yarn.server"
_SCHEDULERS = f"{_SERVER}.resourcemanager.scheduler"
_PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption"
_RPC_SERVICES = ("", "scheduler.", "resource-tracker.", "admin.")
# Hadoop's clients would call a dead server for a quarter of an hour.
_QUICK_RETRIES: Properties = {
    "ipc.client.connect.max.retries": 0,
    "yarn.resourcemanager.connect.max-wait.ms": 2000,
    "yarn.resourcemanager.connect.retry-interval.ms": 500,
}

# Only the user yarn may then read /jmx. The REST API stays open.
CLOSED_JMX = {
    "hadoop.security.authorization": "true",
    "hadoop.security.instrumentation.requires.admin": "true",
    "yarn.admin.acl": "yarn",
}

LOG_SETTINGS = """\
log4j.rootLogger=WARN,out
log4j.logger.fedq=INFO
log4j.logger.org.apache.curator=ERROR
log4j.logger.org.apache.hadoop.util=ERROR
log4j.logger.org.apache.hadoop.yarn.server.federation.policies.RouterPolicyFacade=ERROR
log4j.logger.org.apache.hadoop.yarn.server.federation.store.impl=FATAL
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.target=System.err
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%d %p %c{1}: %m%n
"""


def write_properties(path: Path, properties: Mapping[str, object]) -> None:
    root = ElementTree.Element("configuration")
    for name, value in properties.items():
        entry = ElementTree.SubElement(root, "property")
        ElementTree.SubElement(entry, "name").text = name
        ElementTree.SubElement(entry, "value").text = str(value)
    _write_xml(path, root)


def write_settings(folder: Path, site: Mapping[str, object], sub_cluster: SubCluster) -> None:
    """For any process but a ResourceManager. It knows the resources of that sub-cluster."""
    folder.mkdir(exist_ok=True)
    write_properties(folder / "yarn-site.xml", site)
    write_properties(folder / "resource-types.xml", resource_types(sub_cluster))
    write_properties(folder / "core-site.xml", {})
    (folder / "log4j.properties").write_text(LOG_SETTINGS)


def _write_xml(path: Path, root: ElementTree.Element) -> None:
    ElementTree.indent(root)
    draft = path.with_suffix(".new")
    ElementTree.ElementTree(root).write(draft, encoding="utf-8")
    draft.replace(path)


def resource_types(sub_cluster: SubCluster) -> Properties:
    names = sub_cluster.custom_resources()
    units: Properties = {f"yarn.resource-types.{name}.units": UNITS[name] for name in names if UNITS[name]}
    return units | {"yarn.resource-types": ",".join(names)}


def yarn_site(name: str, ports: Mapping[str, int], own_id: str, zookeeper_port: int) -> Properties:
    """`ports` has the web port of each of the sub-cluster's ResourceManagers. The next four are for RPC."""
    site: Properties = {
        "hadoop.zk.address": f"127.0.0.1:{zookeeper_port}",
        "yarn.resourcemanager.zk-address": f"127.0.0.1:{zookeeper_port}",
        "yarn.resourcemanager.cluster-id": name,
        "yarn.resourcemanager.bind-host": "127.0.0.1",
        # By default all would share these folders, and race to write them.
        "yarn.node-labels.fs-store.root-dir": "labels",
        "yarn.node-attribute.fs-store.root-dir": "attributes",
        # Nobody would wait ten minutes for a node to be lost.
        "yarn.nm.liveness-monitor.expiry-interval-ms": 8000,
        # The simulation fails each attempt whose master Hadoop has mislaid.
        "yarn.resourcemanager.am.max-attempts": 100,
    }
    # Hundreds of threads for each ResourceManager would only take memory.
    for service in ("client", "scheduler.client", "resource-tracker.client", "amlauncher"):
        site[f"yarn.resourcemanager.{service}.thread-count"] = 2
    for rm_id, port in ports.items():
        suffix = f".{rm_id}" if len(ports) > 1 else ""
        for offset, service in [(0, "webapp."), (0, "webapp.https."), *enumerate(_RPC_SERVICES, 1)]:
            site[f"yarn.resourcemanager.{service}address{suffix}"] = f"localhost:{port + offset}"
    if len(ports) > 1:
        site |= {
            "yarn.resourcemanager.ha.enabled": "true",
            "yarn.resourcemanager.ha.rm-ids": ",".join(ports),
            "yarn.resourcemanager.ha.id": own_id,
        }
    return site


def federation_site(zookeeper_port: int) -> Properties:
    """What the Router and every ResourceManager share."""
    return {
        "hadoop.zk.address": f"127.0.0.1:{zookeeper_port}",
        "yarn.federation.enabled": "true",
        "yarn.federation.state-store.class": f"{_SERVER}.federation.store.impl.ZookeeperFederationStateStore",
        # These only shorten waits, of up to five minutes.
        "yarn.federation.state-store.heartbeat.initial-delay": "1s",
        "yarn.federation.state-store.heartbeat-interval-secs": 5,
        "yarn.federation.cache-ttl.secs": 1,
    }


def router_site(port: int, zookeeper_port: int) -> Properties:
    site = federation_site(zookeeper_port) | _QUICK_RETRIES | {"yarn.router.bind-host": "127.0.0.1"}
    services = {"webapp": "InterceptorREST", "clientrm": "ClientInterceptor", "rmadmin": "RMAdminInterceptor"}
    for offset, (service, interceptor) in enumerate(services.items()):
        site[f"yarn.router.{service}.address"] = f"localhost:{port + offset}"
        pipeline = f"{_SERVER}.router.{service}.Federation{interceptor}"
        site[f"yarn.router.{service}.interceptor-class.pipeline"] = pipeline
    return site


def client_site(router_port: int) -> Properties:
    return _QUICK_RETRIES | {
        "yarn.federation.enabled": "true",
        "yarn.federation.failover.enabled": "false",
        "yarn.resourcemanager.address": f"localhost:{router_port + 1}",
        "yarn.resourcemanager.admin.address": f"localhost:{router_port + 2}",
    }


def node_manager_site(folder: Path, ports: range, size: Amounts) -> Properties:
    own: Properties = {
        "hostname": "localhost",
        "bind-host": "127.0.0.1",
        "local-dirs": folder / "local",
        "log-dirs": folder / "logs",
        "resource.memory-mb": size["memory-mb"],
        "resource.cpu-vcores": size["vcores"],
        "amrmproxy.enabled": "true",
        "amrmproxy.interceptor-class.pipeline": f"{_SERVER}.nodemanager.amrmproxy.FederationInterceptor",
        # Java 17 maps more than the 2.1 GiB of addresses that a master of 1 GiB may have.
        "vmem-check-enabled": "false",
        # By default a disk that is 90% full takes the node out of service.
        "disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
    }
    for service, port in zip(("webapp.", "", "localizer.", "amrmproxy."), ports, strict=True):
        own[f"{service}address"] = f"localhost:{port}"
    own |= {f"resource-type.{name}": f"{size[name]}{UNITS[name]}" for name in UNITS if name in size}
    site: Properties = {"yarn.federation.failover.enabled": "false"}
    return site | {f"yarn.nodemanager.{key}": value for key, value in own.items()}


def capacity_site(preempts: bool) -> Properties:
    if not preempts:
        return {}
    return {
        "yarn.resourcemanager.scheduler.monitor.enable": "true",
        f"{_PREEMPTION}.monitoring_interval": 1000,
        f"{_PREEMPTION}.max_wait_before_kill": 3000,
        f"{_PREEMPTION}.total_preemption_per_round": 1,
        f"{_PREEMPTION}.natural_termination_factor": 1,
        f"{_PREEMPTION}.max_ignored_over_capacity": 0,
    }


def store_site(store: str, name: str, folder: Path) -> Properties:
    """By default all sub-clusters would share one place. The members of an HA pair should."""
    places: dict[str, Properties] = {
        "zk": {"zk-store.parent-path": f"/queues-{name}"},
        "leveldb": {"leveldb-store.path": folder / "queues"},
        "fs": {"fs.path": f"file://{folder.parent / f'{name}-queues'}"},
    }
    settings = {"store.class": store} | places.get(store, {})
    return {f"yarn.scheduler.configuration.{key}": value for key, value in settings.items()}


def capacity_scheduler(queues: QueueSettings) -> Properties:
    # With the default calculator, a ResourceManager that knows custom resources does not start.
    settings: Properties = {
        "resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
    }
    # The older kind of automatic queue is created only through a mapping rule.
    if any("auto-create-child-queue.enabled" in own for own in queues.values()):
        rule = {"type": "user", "matches": "*", "policy": "specified"}
        settings |= {
            "queue-mappings-override.enable": "true",
            "mapping-rule-format": "json",
            "mapping-rule-json": json.dumps({"rules": [rule]}),
        }
    children: dict[str, list[str]] = {}
    for path, own in queues.items():
        parent, _, name = path.rpartition(".")
        children.setdefault(parent, []).append(name)
        settings |= {f"{path}.{key}": value for key, value in own.items()}
    settings |= {f"{parent}.queues": ",".join(names) for parent, names in children.items() if parent}
    return {f"yarn.scheduler.capacity.{key}": value for key, value in settings.items()}


def fair_site(allocations: Path, preempts: bool) -> Properties:
    site: Properties = {
        "yarn.resourcemanager.scheduler.class": f"{_SCHEDULERS}.fair.FairScheduler",
        "yarn.scheduler.fair.allocation.file": allocations,
    }
    if preempts:
        site |= {
            "yarn.scheduler.fair.preemption": "true",
            "yarn.scheduler.fair.preemption.cluster-utilization-threshold": 0,
            "yarn.scheduler.fair.waitTimeBeforeKill": 2000,
            "yarn.scheduler.fair.waitTimeBeforeNextStarvationCheck": 3000,
        }
    return site


def write_allocations(path: Path, queues: QueueSettings, preempts: bool) -> None:
    elements = {"": ElementTree.Element("allocations")}
    # The default policy shares out only memory.
    defaults = {"defaultQueueSchedulingPolicy": "drf"}
    if preempts:
        defaults |= {
            "defaultMinSharePreemptionTimeout": "3",
            "defaultFairSharePreemptionTimeout": "3",
            "defaultFairSharePreemptionThreshold": "1",
        }
    for key, value in defaults.items():
        ElementTree.SubElement(elements[""], key).text = value
    for queue, settings in queues.items():
        parent, _, name = queue.rpartition(".")
        elements[queue] = ElementTree.SubElement(elements[parent], "queue", name=name)
        for key, value in settings.items():
            if key == "type":
                elements[queue].set(key, value)
            else:
                ElementTree.SubElement(elements[queue], key).text = value
    _write_xml(path, elements[""])


def queue_change(action: str, queue: str, settings: Mapping[str, str]) -> str:
    """The body of a PUT to scheduler-conf."""
    root = ElementTree.Element("sched-conf")
    change = ElementTree.SubElement(root, f"{action}-queue")
    if action == "remove":
        change.text = queue
    else:
        ElementTree.SubElement(change, "queue-name").text = queue
        params = ElementTree.SubElement(change, "params")
        for key, value in settings.items():
            entry = ElementTree.SubElement(params, "entry")
            ElementTree.SubElement(entry, "key").text = key
            ElementTree.SubElement(entry, "value").text = value
    return ElementTree.tostring(root, encoding="unicode")

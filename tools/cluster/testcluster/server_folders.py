"""Fills each server's folder with the files that it starts from."""

import json
from collections.abc import Mapping
from pathlib import Path

from . import hadoop_files
from .layout import QueueSettings
from .options import Options
from .processes import ClusterError


def write_zookeeper(folder: Path, port: int) -> None:
    folder.mkdir()
    (folder / "log4j.properties").write_text(hadoop_files.LOG_SETTINGS)
    (folder / "zoo.cfg").write_text(
        f"dataDir=./data\nclientPortAddress=127.0.0.1\nclientPort={port}\n"
        "tickTime=1000\nadmin.enableServer=false\nforceSync=no\npreAllocSize=1024\n"
    )


def write_resource_manager(
    folder: Path, name: str, options: Options, security: Mapping[str, hadoop_files.Properties]
) -> None:
    """The folder is named for the ResourceManager. `security` has further files, by their stems."""
    layout, rm = options.layout(name), folder.name
    folder.mkdir()
    ports = {member: options.port_of(member) for member in options.sub_clusters()[name]}
    site = hadoop_files.yarn_site(name, ports, rm, options.port)
    site |= hadoop_files.federation_site(options.port) if options.router else {}
    site["yarn.http.policy"] = "HTTPS_ONLY" if options.tls else "HTTP_ONLY"
    queues = layout.with_extra_queues(options.extra_queues)
    files = {**security, "resource-types": hadoop_files.resource_types(layout)}
    preempts = name in options.preemption
    if layout.fair:
        site |= hadoop_files.fair_site(folder / "allocations.xml", preempts)
        _write_fair_queues(folder, queues, preempts)
    else:
        site |= hadoop_files.capacity_site(preempts)
        site |= hadoop_files.store_site(options.store_of(name), name, folder)
        files["capacity-scheduler"] = hadoop_files.capacity_scheduler(queues)
    if options.node_manager:
        # The distributed shell asks for them, and the Router turns "not enabled" into an error that ends it.
        site["yarn.resourcemanager.resource-profiles.enabled"] = "true"
        write_json(folder / "resource-profiles.json", {"default": {"memory-mb": 1024, "vcores": 1}})
    files["yarn-site"] = site
    for key, value in options.properties_of(name).items():
        of_queues = key.startswith("yarn.scheduler.capacity.") and not layout.fair
        files["capacity-scheduler" if of_queues else "yarn-site"][key] = value
    for stem, properties in files.items():
        hadoop_files.write_properties(folder / f"{stem}.xml", properties)
    (folder / "log4j.properties").write_text(hadoop_files.LOG_SETTINGS)
    (folder / "hadoop-metrics2.properties").write_text(f"*.period={options.metrics_period}\n")


def change_fair_queue(folder: Path, name: str, action: str, queue: str, settings: Mapping[str, str]) -> None:
    queues, preempts = json.loads((folder / "queues.json").read_text())
    needed = queue.rpartition(".")[0] if action == "add" else queue
    if needed not in queues:
        raise ClusterError(f'{name} has no queue "{needed}"')
    if action == "remove":
        queues = {path: own for path, own in queues.items() if not f"{path}.".startswith(f"{queue}.")}
    else:
        queues[queue] = queues.get(queue, {}) | dict(settings)
    _write_fair_queues(folder, queues, preempts)


def _write_fair_queues(folder: Path, queues: QueueSettings, preempts: bool) -> None:
    write_json(folder / "queues.json", [queues, preempts])
    hadoop_files.write_allocations(folder / "allocations.xml", queues, preempts)


def write_json(path: Path, value: object) -> None:
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps(value, indent=2) + "\n")
    draft.replace(path)

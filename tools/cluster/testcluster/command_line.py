"""Starts, changes and stops a federation of real Hadoop ResourceManagers and a Router, on loopback."""

import argparse
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from .cluster import Cluster
from .layout import SUB_CLUSTERS, Application, Node, amounts
from .options import Options
from .processes import ClusterError
from .queue_modes import MODES
from .releases import RELEASES, STORES, release_of
from .router import USUAL_PARAMS

_DEFAULT_FOLDER = Path(__file__).resolve().parents[3] / ".cache" / "cluster"


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" is not KEY=VALUE')
    return key, value


def _property(text: str) -> tuple[str, str, str]:
    """The sub-cluster, which is empty for all of them, the key and the value."""
    key, value = _setting(text)
    name, _, key = key.rpartition(":")
    if name and name not in SUB_CLUSTERS:
        raise argparse.ArgumentTypeError(f'"{name}" is not one of {", ".join(SUB_CLUSTERS)}')
    return name, key, value


def _choice_for_sub_cluster(choices: Sequence[str]) -> Callable[[str], tuple[str, str]]:
    def parse(text: str) -> tuple[str, str]:
        name, value = _setting(text)
        for word, allowed in ((name, list(SUB_CLUSTERS)), (value, choices)):
            if word not in allowed:
                raise argparse.ArgumentTypeError(f'"{word}" is not one of {", ".join(allowed)}')
        return name, value

    return parse


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number from 0 to {2**31 - 1}')
    return int(text)


def _port(text: str) -> int:
    if not 1 <= _count(text) <= 65436:
        raise argparse.ArgumentTypeError(f"{text} is not from 1 to 65436")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/cluster/run", description=__doc__)
    folder = os.environ.get("FEDQ_CLUSTER_DIR", _DEFAULT_FOLDER)
    parser.add_argument("--dir", type=Path, default=folder, help="its state (or $FEDQ_CLUSTER_DIR)")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, about: str, *positionals: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=about, description=about)
        for positional in positionals:
            added.add_argument(positional)
        return added

    start = command("start", "start a fresh cluster")
    everyone = Options().resource_managers
    port = os.environ.get("FEDQ_CLUSTER_PORT", Options.port)
    start.add_argument("--port", type=_port, default=port, help="the first of 100 (or $FEDQ_CLUSTER_PORT)")
    about = f"a release of {', '.join(RELEASES)} (default {Options.hadoop})"
    start.add_argument("--hadoop", default=Options.hadoop, metavar="VERSION", help=about)
    start.add_argument("--only", nargs="+", choices=everyone, default=everyone, help="these RMs only")
    start.add_argument("--idle", action="store_true", help="submit no applications")
    start.add_argument("--extra-queues", type=_count, default=0, metavar="N", help="leaves under root.extra")
    start.add_argument("--tls", action="store_true", help="serve HTTPS")
    start.add_argument("--kerberos", action="store_true", help="start a KDC and require SPNEGO")
    start.add_argument("--metrics-period", type=_count, default=1, metavar="SECONDS", help="of the JMX cache")
    about = "a property of YARN or of the Capacity Scheduler"
    start.add_argument(
        "--set", type=_property, action="append", default=[], metavar="[ID:]KEY=VALUE", help=about
    )
    for option, word, choices in (("--queues", "MODE", MODES), ("--store", "KIND", STORES)):
        parse, about = _choice_for_sub_cluster(choices), ", ".join(choices)
        start.add_argument(option, type=parse, action="append", default=[], metavar=f"ID={word}", help=about)
    about = "these sub-clusters preempt"
    start.add_argument("--preemption", nargs="+", choices=SUB_CLUSTERS, default=[], metavar="ID", help=about)
    about = "it has one real NodeManager, and no simulated nodes or load"
    start.add_argument("--node-manager", choices=SUB_CLUSTERS, default="", metavar="ID", help=about)
    start.add_argument(
        "--no-router", action="store_true", help="as with --tls, --kerberos and any Hadoop but 3.4"
    )
    for routing in (start, command("restart-router", "start the Router again, with another policy")):
        policy = routing.add_mutually_exclusive_group()
        about = f"the params of fedq's policy (default {USUAL_PARAMS})"
        policy.add_argument("--fedq", default=USUAL_PARAMS, metavar="PARAMS", help=about)
        about = "no jar, and Hadoop's default policy"
        policy.add_argument("--no-fedq", dest="fedq", action="store_const", const=None, help=about)
    command("check-router", "run yarn fedq.router.Check")
    # With no prefix of their own, they leave every option to Hadoop.
    for name, about in (("routeradmin", "run yarn routeradmin"), ("shell", "run Hadoop's distributed shell")):
        hadoops = commands.add_parser(name, help=about, prefix_chars="\0", add_help=False)
        hadoops.add_argument("arguments", nargs="*")
    command("stop", "stop every server")
    command("status", "list the ResourceManagers and their load")
    command("rms", "print the --rm options for fedq")
    command("kill", "kill a ResourceManager", "rm")
    command("restart", "start a ResourceManager again", "rm")
    command("failover", "swap the active and the standby", "sub_cluster")

    load = command("add-load", "submit an application", "sub_cluster", "name", "queue")
    load.add_argument("containers", type=_count)
    load.add_argument("--managed", action="store_true", help="the first container runs the master")
    command("remove-load", "kill an application", "sub_cluster", "name")
    node = command("add-node", "add a node like the others, and print its number", "sub_cluster")
    node.add_argument("--non-exclusive", action="store_true", help="a new label lends its idle nodes")
    submit = command("submit", "submit applications through the Router, and print where they land", "queue")
    submit.set_defaults(managed=True)
    submit.add_argument("--count", type=_count, default=1, help="of applications (default 1)")
    submit.add_argument("--containers", type=_count, default=1, help="each, with the master's (default 1)")
    submit.add_argument("--seconds", type=_count, default=10, help="of work per container (default 10)")
    for option, default in (("--memory", 1024), ("--vcores", 1), ("--gpus", 0), ("--scratch", 0)):
        for sized in (load, submit):
            sized.add_argument(
                option, type=_count, default=default, help=f"per container (default {default})"
            )
            sized.add_argument(f"--master{option[1:]}", type=_count, help="(default: like the others)")
    submit.add_argument("--name", default="routed", help="of each application")
    for submitting in (load, submit):
        submitting.add_argument("--user", default="", help="who submits (default: you)")
        submitting.add_argument("--tag", action="append", default=[], help="an application tag")
    for labelled in (load, submit, node):
        labelled.add_argument("--label", default="", help="the node partition")
    for name, about in (("remove-node", "shut a node down"), ("lose-node", "stop a node's heartbeats")):
        command(name, about, "sub_cluster").add_argument("number", type=_count)
    for action in ("add", "update"):
        queue = command(f"{action}-queue", f"{action} a queue", "sub_cluster", "queue")
        queue.add_argument("settings", type=_setting, nargs="*", metavar="KEY=VALUE")
    command("remove-queue", "remove a queue", "sub_cluster", "queue").set_defaults(settings=[])
    return parser


def _print_status(cluster: Cluster) -> None:
    for name, rms in cluster.sub_clusters.items():
        fleet = cluster.fleet(name)
        nodes = sum(not node["silent"] for node in fleet["nodes"].values())
        print(f"{name}: {nodes} nodes; applications: {', '.join(fleet['applications']) or 'none'}")
        for rm in rms:
            print(f"  {rm:8}{cluster.state(rm):10}{cluster.url(rm)}")
    if cluster.options.router:
        state = "running" if cluster.router.server.is_running() else "stopped"
        print(f"Router:   {state:10}http://localhost:{cluster.router.port}")
    if cluster.options.node_manager:
        state = "running" if cluster.node_manager.server.is_running() else "stopped"
        url = f"http://localhost:{cluster.node_manager.ports[0]}"
        print(f"NodeManager of {cluster.options.node_manager}: {state} {url}")
    if cluster.options.tls:
        print(f"CA file: {cluster.ca_file}")
    if cluster.options.kerberos:
        print("Kerberos:", *(f"{key}={value}" for key, value in cluster.realm.client_environment.items()))


def _application(given: argparse.Namespace) -> Application:
    size = given.memory, given.vcores, given.gpus, given.scratch
    stated = given.master_memory, given.master_vcores, given.master_gpus, given.master_scratch
    master = [usual if own is None else own for own, usual in zip(stated, size, strict=True)]
    managed = given.managed or any(own is not None for own in stated)
    return Application(
        given.queue,
        given.containers,
        amounts(*size),
        given.label,
        managed,
        amounts(*master),
        given.user,
        tuple(given.tag),
    )


def _properties(given: argparse.Namespace, sub_cluster: str) -> dict[str, str]:
    return {key: value for name, key, value in given.set if name == sub_cluster}


def _submit(cluster: Cluster, given: argparse.Namespace) -> None:
    with cluster.router.client() as client:
        ids = [client.submit(_application(given), given.seconds, given.name).id for _ in range(given.count)]
    reports = cluster.reports()
    homes = Counter(reports[one]["home"] for one in ids)
    for name in cluster.sub_clusters:
        print(f"{name:8}{homes[name]}")


def _execute(cluster: Cluster, given: argparse.Namespace) -> None:
    match given.command:
        case "start":
            release = release_of(given.hadoop)
            if given.fedq != USUAL_PARAMS:
                release.require(release.has_router, "Router")
            cluster.start(
                Options(
                    port=given.port,
                    resource_managers=list(dict.fromkeys(given.only)),
                    idle=given.idle,
                    extra_queues=given.extra_queues,
                    tls=given.tls,
                    kerberos=given.kerberos,
                    metrics_period=given.metrics_period,
                    properties=_properties(given, ""),
                    own_properties={name: _properties(given, name) for name in SUB_CLUSTERS},
                    queues=dict(given.queues),
                    stores=dict(given.store),
                    preemption=given.preemption,
                    router=release.has_router and not (given.no_router or given.tls or given.kerberos),
                    policy_params=given.fedq,
                    hadoop=release.version,
                    node_manager=given.node_manager,
                )
            )
            _print_status(cluster)
        case "stop":
            cluster.stop()
        case "status":
            _print_status(cluster)
        case "rms":
            print(*cluster.fedq_arguments())
        case "kill":
            cluster.kill(given.rm)
        case "restart":
            cluster.restart(given.rm)
        case "failover":
            cluster.fail_over(given.sub_cluster)
        case "add-load":
            cluster.add_load(given.sub_cluster, given.name, _application(given))
        case "submit":
            _submit(cluster, given)
        case "restart-router":
            cluster.router.restart(given.fedq)
        case "check-router":
            sys.exit(subprocess.call(cluster.router.check_command()))
        case "routeradmin":
            sys.exit(subprocess.call(cluster.router.admin_command(*given.arguments)))
        case "shell":
            sys.exit(subprocess.call(cluster.node_manager.shell_command(*given.arguments)))
        case "remove-load":
            cluster.remove_load(given.sub_cluster, given.name)
        case "add-node":
            cluster.active(given.sub_cluster)
            size = cluster.options.layout(given.sub_cluster).nodes[0].size
            print(cluster.add_node(given.sub_cluster, Node(size, given.label, lends=given.non_exclusive)))
        case "remove-node" | "lose-node":
            cluster.remove_node(given.sub_cluster, given.number, silently=given.command == "lose-node")
        case _:
            action = given.command.removesuffix("-queue")
            cluster.change_queue(given.sub_cluster, action, given.queue, dict(given.settings))


def main() -> None:
    given = _parser().parse_args()
    try:
        _execute(Cluster(given.dir), given)
    except ClusterError as error:
        sys.exit(f"error: {error}")

"""One test cluster. All its state is in a folder, so any process can pick it up."""

import fcntl
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from . import hadoop_files, java
from .layout import UNITS, Application, Node
from .node_manager import FOLDER_NAME, NodeManager
from .options import Options
from .processes import ClusterError, Server, is_listening, require_free, run, wait_for
from .router import Router
from .security import Realm, make_certificates
from .server_folders import change_fair_queue, write_json, write_resource_manager, write_zookeeper


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.ca_file = self.folder / "tls" / "ca.pem"
        self.realm = Realm(self.folder / "kerberos")
        self._options_file = self.folder / "test-cluster.json"

    @cached_property
    def options(self) -> Options:
        if not self._options_file.exists():
            raise ClusterError(f"no cluster has been started in {self.folder}")
        return Options(**json.loads(self._options_file.read_text()))

    @property
    def sub_clusters(self) -> dict[str, list[str]]:
        return self.options.sub_clusters()

    @property
    def router(self) -> Router:
        self.options.release.require(self.options.release.has_router, "Router")
        if not self.options.router:
            raise ClusterError("this cluster was started without a Router")
        return Router(self.folder, self.options.port, self.options.release)

    @property
    def node_manager(self) -> NodeManager:
        if not self.options.node_manager:
            raise ClusterError("this cluster was started without --node-manager")
        return NodeManager(self.folder, self.options)

    def url(self, rm: str) -> str:
        return f"{'https' if self.options.tls else 'http'}://localhost:{self.options.port_of(rm)}"

    def fedq_arguments(self) -> list[str]:
        return [f"--rm={name}={','.join(map(self.url, rms))}" for name, rms in self.sub_clusters.items()]

    def start(self, options: Options) -> None:
        """Starts afresh, and returns when the first load has been submitted."""
        options.check()
        self._clear_folder()
        write_json(self._options_file, asdict(options))
        self.options = options
        ports = [options.port, options.port + 1, *map(options.port_of, options.resource_managers)]
        ports += self.node_manager.ports if options.node_manager else []
        for port in ports + ([self.router.port] if options.router else []):
            require_free(port)
        # ZooKeeper is always the default release's.
        java.build()
        java.build(options.release)
        try:
            self._start_servers()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        # A NodeManager that is killed leaves its containers running.
        Server(self.folder / FOLDER_NAME).terminate()
        for server in self._servers():
            server.kill()

    def kill(self, rm: str) -> None:
        self._server(rm).kill()

    def restart(self, rm: str) -> None:
        self.kill(rm)
        self._launch(rm)
        self._server(rm).wait_until(lambda: self.state(rm) != "starting")

    def fail_over(self, name: str) -> None:
        """The active ResourceManager becomes the standby."""
        release = self.options.release
        release.require(release.can_step_down, "failover on request; kill the active ResourceManager")
        old = self.active(name)
        standbys = [rm for rm in self.sub_clusters[name] if self.state(rm) == "standby"]
        if not standbys:
            raise ClusterError(f"{name} has no standby")
        (self.folder / old / "step-down").touch()
        wait_for("the failover", lambda: (self.state(old), self.state(standbys[0])) == ("standby", "active"))

    def state(self, rm: str) -> str:
        if not self._server(rm).is_running():
            return "stopped"
        status = self._status(rm)
        return "starting" if not status else "active" if status["active"] else "standby"

    def active(self, name: str) -> str:
        """Waits for an election if one is under way."""

        def elected() -> list[str]:
            states = {rm: self.state(rm) for rm in self._members(name)}
            if set(states.values()) == {"stopped"}:
                raise ClusterError(f"no ResourceManager of {name} is running")
            return [rm for rm, state in states.items() if state == "active"]

        return wait_for(f"an active ResourceManager in {name}", elected)[0]

    def add_load(self, name: str, application_name: str, application: Application) -> None:
        if name == self.options.node_manager:
            raise ClusterError(f"{name} has a real NodeManager, which runs no simulated load; use shell")
        self._check_resources(name, application.size | (application.master or {}))
        with self._editing_fleet(name) as fleet:
            if application_name in fleet["applications"]:
                raise ClusterError(f'{name} already has an application named "{application_name}"')
            fleet["applications"][application_name] = asdict(self.options.as_submitted(name, application))
        try:
            self._await_application(name, application_name, application.managed)
        except ClusterError:
            self.remove_load(name, application_name)
            raise

    def remove_load(self, name: str, application_name: str) -> None:
        with self._editing_fleet(name) as fleet:
            if fleet["applications"].pop(application_name, None) is None:
                raise ClusterError(f'{name} has no application named "{application_name}"')
        wait_for("the application to end", lambda: application_name not in self._applications(name))

    def add_node(self, name: str, node: Node) -> int:
        self._check_resources(name, node.size)
        release = self.options.release
        release.require(release.can_lend_labels or not node.lends, "non-exclusive labels")
        if node.label and self.options.properties_of(name).get("yarn.node-labels.enabled") != "true":
            raise ClusterError(f"{name} has no labels; start with --set {name}:yarn.node-labels.enabled=true")
        with self._editing_fleet(name) as fleet:
            number = 1 + max(map(int, fleet["nodes"]), default=0)
            fleet["nodes"][str(number)] = asdict(node)
        return number

    def remove_node(self, name: str, number: int, silently: bool = False) -> None:
        """The node signs off, or falls silent and is counted as lost some ten seconds later."""
        release = self.options.release
        release.require(silently or release.can_step_down, "node that signs off; use lose-node")
        with self._editing_fleet(name) as fleet:
            if str(number) not in fleet["nodes"]:
                raise ClusterError(f"{name} has no node {number}")
            if silently:
                fleet["nodes"][str(number)]["silent"] = True
            else:
                del fleet["nodes"][str(number)]

    def change_queue(self, name: str, action: str, queue: str, settings: Mapping[str, str]) -> None:
        """`action` is add, update or remove. The settings are in the words of the scheduler."""
        self._members(name)
        if self.options.layout(name).fair:
            change_fair_queue(self.folder / self.sub_clusters[name][0], name, action, queue, settings)
            return
        if self.options.store_of(name) == "file":
            raise ClusterError(f"{name} keeps its queues in a file, which cannot be changed by REST")
        steps = [("update", {"state": "STOPPED"})] if action == "remove" else []
        for step, values in [*steps, (action, dict(settings))]:
            body = hadoop_files.queue_change(step, queue, values)
            put = ["--request", "PUT", "--header", "Content-Type: application/xml", "--data-raw", body]
            self.request(name, "/ws/v1/cluster/scheduler-conf?user.name=fedq", *put)

    def queue_file(self, name: str) -> Path:
        """Where the sub-cluster's active ResourceManager reads its queues, unless it has a store."""
        file = "allocations.xml" if self.options.layout(name).fair else "capacity-scheduler.xml"
        return self.folder / self.active(name) / file

    def load_queues(self, name: str, contents: bytes) -> str:
        """Replaces that file and refreshes the queues. Returns the reason if the scheduler refuses it."""
        file = self.queue_file(name)
        server = Server(file.parent)
        draft, request = file.with_suffix(".new"), server.folder / "refresh-queues"
        logged = server.log.stat().st_size
        draft.write_bytes(contents)
        draft.replace(file)
        request.touch()
        server.wait_until(lambda: not request.exists())
        # The Fair Scheduler only logs its refusal, and the cause is on the next line.
        news = server.log.read_bytes()[logged:].decode(errors="replace")
        cause = news.partition("FairScheduler: Failed to reload allocations file\n")[2].partition("\n")[0]
        return (server.folder / "refusal").read_text() or cause

    def request(self, name: str, target: str, *curl_options: str) -> str:
        """The reply of the sub-cluster's active ResourceManager."""
        curl = ["curl", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*", "--max-time", "120"]
        curl += ["--cacert", str(self.ca_file)] if self.options.tls else []
        curl += ["--negotiate", "--user", ":"] if self.options.kerberos else []
        url = self.url(self.active(name)) + target
        return run(*curl, *curl_options, url, environment=self.realm.client_environment)

    def reports(self) -> dict[str, Any]:
        """What the running ResourceManagers say of each application, by id. `home` is its sub-cluster."""
        target = "/ws/v1/cluster/apps?deSelects=resourceRequests"
        return {
            report["id"]: report | {"home": name}
            for name, rms in self.sub_clusters.items()
            if any(self.state(rm) != "stopped" for rm in rms)
            for report in (json.loads(self.request(name, target))["apps"] or {}).get("app", [])
        }

    def store_bytes(self, name: str, znode: str) -> int:
        """The size of a znode of the sub-cluster's zk store: LOGS or CONF_STORE."""
        client = ["org.apache.zookeeper.ZooKeeperMain", "-server", f"127.0.0.1:{self.options.port}"]
        said = run(*java.command(self.folder / "zookeeper", 256, *client, "stat", f"/queues-{name}/{znode}"))
        return int(said.partition("dataLength = ")[2].split()[0])

    def fleet(self, name: str) -> Any:
        self._members(name)
        return json.loads(self._fleet_file(name).read_text())

    def _clear_folder(self) -> None:
        if any(server.is_running() for server in self._servers()):
            raise ClusterError(f"a cluster is already running in {self.folder}; stop it first")
        if self._options_file.exists():
            shutil.rmtree(self.folder)
        elif self.folder.exists() and any(self.folder.iterdir()):
            raise ClusterError(f"{self.folder} holds other files; choose an empty folder")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _start_servers(self) -> None:
        zookeeper = self._start_zookeeper()
        ssl_server = make_certificates(self.ca_file.parent) if self.options.tls else {}
        if self.options.kerberos:
            self.realm.start(self.options.port + 1)
        core_site = self.realm.core_site() if self.options.kerberos else {}
        security = {"core-site": core_site, "ssl-server": ssl_server}
        for name, rms in self.sub_clusters.items():
            write_json(self._fleet_file(name), self.options.first_fleet(name))
            for rm in rms:
                write_resource_manager(self.folder / rm, name, self.options, security)
        zookeeper.wait_until(lambda: is_listening(self.options.port))
        if self.options.router:
            self.router.create_state_store()
        for rms in self.sub_clusters.values():
            for rm in rms:
                self._launch(rm)
                # In old releases an HA pair races to create its zk store, and the loser exits.
                if rm != rms[-1] and self.options.release.is_before(3, 4):
                    self._server(rm).wait_until((self.folder / rm / "status.json").exists)
        if self.options.router:
            self.router.launch(self.options.policy_params)
        if self.options.node_manager:
            self.node_manager.launch(self.router.port)
        for rm in self.options.resource_managers:
            self._server(rm).wait_until((self.folder / rm / "status.json").exists)
        for name in self.sub_clusters:
            for application_name, application in self.fleet(name)["applications"].items():
                self._await_application(name, application_name, application["managed"])
        if self.options.router:
            self.router.await_start()
            self.router.await_sub_clusters(len(self.sub_clusters))
        if self.options.node_manager:
            self.node_manager.await_start()

    def _start_zookeeper(self) -> Server:
        server = Server(self.folder / "zookeeper")
        write_zookeeper(server.folder, self.options.port)
        main = "org.apache.zookeeper.server.ZooKeeperServerMain"
        # ZooKeeper's default heap. It keeps its last 500 transactions, and each may hold a store's whole log.
        server.start(java.command(server.folder, 1000, main, "./zoo.cfg"))
        return server

    def _launch(self, rm: str) -> None:
        server = self._server(rm)
        (server.folder / "status.json").unlink(missing_ok=True)
        name = next(name for name, rms in self.sub_clusters.items() if rm in rms)
        kerberos = f"-Djava.security.krb5.conf={self.realm.settings}"
        heap_mb = 384 + self.options.extra_queues // 2
        arguments = (kerberos, "fedq.cluster.Main", self._fleet_file(name))
        command = java.command(server.folder, heap_mb, *arguments, release=self.options.release)
        server.start(command, {"KRB5RCACHEDIR": str(server.folder)})

    def _await_application(self, name: str, application_name: str, managed: bool) -> None:
        # A managed master needs a container, which a full queue may never give it.
        passing = (None,) if managed else (None, "submitted")
        wait_for(application_name, lambda: self._applications(name).get(application_name) not in passing)
        state = self._applications(name)[application_name]
        if state not in ("submitted", "running"):
            raise ClusterError(f"{name} refused {application_name}: {state}")

    def _applications(self, name: str) -> Any:
        return self._status(self.active(name)).get("applications", {})

    def _status(self, rm: str) -> Any:
        status = self.folder / rm / "status.json"
        return json.loads(status.read_text()) if status.exists() else {}

    def _check_resources(self, name: str, size: Mapping[str, int]) -> None:
        self._members(name)
        release = self.options.release
        release.require(release.has_custom_resources or not size.keys() & UNITS.keys(), "custom resources")
        for resource in size.keys() - self.options.layout(name).nodes[0].size.keys():
            raise ClusterError(f"{name} has no resource {resource}")

    @contextmanager
    def _editing_fleet(self, name: str) -> Iterator[Any]:
        self.active(name)
        with self._options_file.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            fleet = self.fleet(name)
            yield fleet
            write_json(self._fleet_file(name), fleet)

    def _fleet_file(self, name: str) -> Path:
        return self.folder / f"{name}-fleet.json"

    def _members(self, name: str) -> list[str]:
        if name not in self.sub_clusters:
            raise ClusterError(f'"{name}" is not a sub-cluster; choose from {", ".join(self.sub_clusters)}')
        return self.sub_clusters[name]

    def _server(self, rm: str) -> Server:
        if rm not in self.options.resource_managers:
            choices = ", ".join(self.options.resource_managers)
            raise ClusterError(f'"{rm}" is not a ResourceManager; choose from {choices}')
        return Server(self.folder / rm)

    def _servers(self) -> list[Server]:
        return [Server(pid_file.parent) for pid_file in sorted(self.folder.glob("*/pid"))]

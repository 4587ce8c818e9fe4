"""A real NodeManager, and Hadoop's distributed shell to run on it."""

import shutil
from pathlib import Path

from . import hadoop_files, java
from .layout import SUB_CLUSTERS
from .options import Options
from .processes import Server, is_listening
from .router import policy_site

FOLDER_NAME = "node-manager"

_NODE_MANAGER = "org.apache.hadoop.yarn.server.nodemanager.NodeManager"
_SHELL = "org.apache.hadoop.yarn.applications.distributedshell.Client"


class NodeManager:
    """Its masters reach their ResourceManager through its AMRM proxy, as in any federation."""

    def __init__(self, cluster_folder: Path, options: Options) -> None:
        self.server = Server(cluster_folder / FOLDER_NAME)
        self.ports = range(options.port + 60, options.port + 64)
        """The web page, containers, the localizer and the AMRM proxy."""
        self._options = options
        self._client_folder = cluster_folder / "shell-client"
        self._master_folder = cluster_folder / "shell-master"

    def launch(self, router_port: int) -> None:
        self.server.folder.mkdir()
        self._configure(router_port)
        jars = [] if self._options.policy_params is None else [java.policy_jar()]
        command = java.command(
            self.server.folder, 256, _NODE_MANAGER, jars=jars, release=self._options.release
        )
        home = Path(shutil.which("java") or "java").resolve().parents[1]
        self.server.start(command, {"JAVA_HOME": str(home)})

    def await_start(self) -> None:
        self.server.wait_until(lambda: all(map(is_listening, self.ports)))

    def shell_command(self, *arguments: object) -> list[str]:
        """Submits through the Router, waits, and exits with 0 if the application succeeds."""
        release = self._options.release
        jar = next(
            path for path in java.libraries(release).split(":") if "distributedshell" in Path(path).name
        )
        # The client puts the application's files in the user's home folder.
        home = f"-Duser.home={self._client_folder}"
        return java.command(self._client_folder, 256, home, _SHELL, "--jar", jar, *arguments, release=release)

    def _configure(self, router_port: int) -> None:
        options, name = self._options, self._options.node_manager
        layout = options.layout(name)
        rms = {rm: options.port_of(rm) for rm in options.sub_clusters()[name]}
        size = layout.nodes[0].size
        site = hadoop_files.yarn_site(name, rms, next(iter(rms)), options.port)
        site |= hadoop_files.federation_site(options.port) | policy_site(options.policy_params)
        site |= hadoop_files.node_manager_site(self.server.folder, self.ports, size)
        site["yarn.nodemanager.admin-env"] = f"JAVA_TOOL_OPTIONS={' '.join(java.options(self.server.folder))}"
        hadoop_files.write_settings(self.server.folder, site, layout)

        class_path = f"{self._master_folder},{java.libraries(options.release).replace(':', ',')}"
        client = hadoop_files.client_site(router_port) | {"yarn.application.classpath": class_path}
        hadoop_files.write_settings(self._client_folder, client, SUB_CLUSTERS["east"])
        master = {"yarn.resourcemanager.scheduler.address": f"localhost:{self.ports[-1]}"}
        hadoop_files.write_settings(self._master_folder, master, layout)

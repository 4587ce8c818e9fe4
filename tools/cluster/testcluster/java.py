"""Fetches Hadoop, builds the simulation and the Router's policy, and makes the command line of a JVM."""

import fcntl
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

from .processes import run

_SIMULATION = Path(__file__).resolve().parent.parent
_POLICY = _SIMULATION.parent.parent / "bindings" / "java"
_TARGET = _SIMULATION / "target"


def build() -> None:
    goals = ["dependency:build-classpath", "compiler:compile"]
    _build(_SIMULATION, "Fetching Hadoop and compiling the simulation", goals)


def policy_jar() -> Path:
    _build(_POLICY, "Building the Router's policy", ["package", "-Dmaven.test.skip"])
    return _POLICY / "target" / "fedq-router.jar"


def hadoop_class_path(release: str) -> str:
    """The libraries that the Router's policy finds on that release of Hadoop."""
    file = _POLICY / "target" / f"classpath-{release}"
    if not file.exists() or file.stat().st_mtime < (_POLICY / "pom.xml").stat().st_mtime:
        options = [f"-Dhadoop.version={release}", f"-Dmdep.outputFile={file}", "-Dmdep.regenerateFile"]
        _maven(_POLICY, ["dependency:build-classpath", *options])
    return file.read_text()


def _maven(project: Path, goals: Sequence[str]) -> None:
    quick = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}
    run("mvn", "--batch-mode", "--quiet", "--file", project, *goals, environment=quick)


def _build(project: Path, notice: str, goals: Sequence[str]) -> None:
    (project / "target").mkdir(exist_ok=True)
    stamp = project / "target" / "built"
    with (project / "target" / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        newest = max(path.stat().st_mtime for path in [project / "pom.xml", *project.glob("**/*.java")])
        if not stamp.exists() or stamp.stat().st_mtime < newest:
            print(notice, file=sys.stderr)
            _maven(project, goals)
            stamp.touch()


def command(
    folder: Path, heap_mb: int, *arguments: object, jars: Sequence[Path] = (), hadoop: str = ""
) -> list[str]:
    """A JVM that starts quickly, finds its configuration in `folder` and never asks a name server.

    `hadoop` is a class path to take the place of the test cluster's Hadoop.
    """
    hosts = folder / "hosts"
    if not hosts.exists():
        hosts.write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    class_path = [folder, _TARGET / "classes", *jars, hadoop or (_TARGET / "classpath").read_text()]
    return [
        "java",
        f"-Xmx{heap_mb}m",
        "-Xms128m",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-Djava.net.preferIPv4Stack=true",
        f"-Djava.io.tmpdir={folder}",
        f"-Djdk.net.hosts.file={hosts}",
        "-classpath",
        ":".join(map(str, class_path)),
        *map(str, arguments),
    ]

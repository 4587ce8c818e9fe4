"""Fetches Hadoop, builds the simulation and the Router's policy, and makes the command line of a JVM."""

import fcntl
import os
import shutil
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

from .processes import ClusterError, run
from .releases import DEFAULT, Release

_SIMULATION = Path(__file__).resolve().parent.parent
_POLICY = _SIMULATION.parent.parent / "bindings" / "java"
_TARGET = _SIMULATION / "target"
_OWN_JAVA_8 = _SIMULATION.parent.parent / ".cache" / "jdk8"


def build(release: Release = DEFAULT) -> None:
    if release.needs_java_8:
        _fetch_java_8(release)
    choices = [f"-Dhadoop.version={release.version}", f"-Dadapter={release.adapter}", f"-P{release.profiles}"]
    goals = [*choices, "dependency:build-classpath", "compiler:compile"]
    notice = f"Fetching Hadoop {release.version} and compiling the simulation"
    _build(_SIMULATION, _TARGET / release.version, notice, goals)


def libraries(release: Release = DEFAULT) -> str:
    """Hadoop's class path."""
    return (_TARGET / release.version / "classpath").read_text()


def policy_jar() -> Path:
    _build(_POLICY, _POLICY / "target", "Building the Router's policy", ["package", "-Dmaven.test.skip"])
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


def _java_8() -> Path:
    return Path(os.environ.get("FEDQ_JAVA8_HOME", _OWN_JAVA_8)).resolve() / "bin" / "java"


def _fetch_java_8(release: Release) -> None:
    if _java_8().exists():
        return
    if "FEDQ_JAVA8_HOME" in os.environ:
        raise ClusterError(f"FEDQ_JAVA8_HOME is set, but there is no {_java_8()}")
    if not shutil.which("micromamba"):
        raise ClusterError(
            f"Hadoop {release.version} needs Java 8; set FEDQ_JAVA8_HOME, or install micromamba to fetch it"
        )
    print("Fetching Java 8 from conda-forge", file=sys.stderr)
    channel = ["--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", "--prefix", _OWN_JAVA_8, *channel, "openjdk=8")


def _build(project: Path, target: Path, notice: str, goals: Sequence[str]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    stamp = target / "built"
    with (target / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        newest = max(path.stat().st_mtime for path in [project / "pom.xml", *project.glob("**/*.java")])
        if not stamp.exists() or stamp.stat().st_mtime < newest:
            print(notice, file=sys.stderr)
            _maven(project, goals)
            stamp.touch()


def command(
    folder: Path,
    heap_mb: int,
    *arguments: object,
    jars: Sequence[Path] = (),
    hadoop: str = "",
    release: Release = DEFAULT,
) -> list[str]:
    """A JVM that finds its configuration in `folder`. `hadoop` is a class path in place of the release's."""
    class_path = [folder, _TARGET / release.version / "classes", *jars, hadoop or libraries(release)]
    return [
        str(_java_8()) if release.needs_java_8 else "java",
        *([] if release.needs_java_8 else ["--add-opens=java.base/java.lang=ALL-UNNAMED"]),
        f"-Xmx{heap_mb}m",
        "-Xms128m",
        *options(folder),
        "-classpath",
        ":".join(map(str, class_path)),
        *map(str, arguments),
    ]


def options(folder: Path) -> list[str]:
    """The JVM starts quickly and never asks a name server. Java 8 asks the system for this machine's name."""
    hosts = folder / "hosts"
    if not hosts.exists():
        hosts.write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    return [
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-Djava.net.preferIPv4Stack=true",
        f"-Djava.io.tmpdir={folder}",
        f"-Djdk.net.hosts.file={hosts}",
    ]

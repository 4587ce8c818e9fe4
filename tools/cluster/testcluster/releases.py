"""The releases of Hadoop that the test cluster runs, and what each can do."""

import re
from dataclasses import dataclass, replace

from .processes import ClusterError
from .queue_modes import MODES

STORES = ("zk", "leveldb", "fs", "memory", "file")


@dataclass(frozen=True)
class Release:
    version: str
    profiles: str = "whole"
    """Of pom.xml."""
    adapter: str = "2.10"
    """The folder of adapters/ that fits it."""
    needs_java_8: bool = False
    has_router: bool = True
    """Whether the build has the Router and the NodeManager. Their jars could not be had for all."""
    has_custom_resources: bool = True
    can_lend_labels: bool = True
    """Whether a label can be non-exclusive."""
    can_step_down: bool = True
    """Whether a node can sign off, and an active ResourceManager can make way for the standby."""
    modes: tuple[str, ...] = MODES
    stores: tuple[str, ...] = STORES
    """The first is the default here."""

    @property
    def series(self) -> str:
        return self.version.rpartition(".")[0]

    def is_before(self, major: int, minor: int) -> bool:
        return tuple(map(int, self.series.split("."))) < (major, minor)

    def require(self, holds: bool, what: str) -> None:
        if not holds:
            raise ClusterError(f"on Hadoop {self.version} the test cluster has no {what}")


DEFAULT = Release("3.4.2")

_3_5 = Release("3.5.0", "simulation,timeline", has_router=False)
_3_3 = replace(_3_5, version="3.3.6", modes=("percentage", "absolute"))
_3_1 = replace(_3_3, version="3.1.1", needs_java_8=True, stores=("zk", "leveldb", "memory", "file"))
_2_10 = replace(_3_1, version="2.10.2", profiles="simulation,timeline,jackson", modes=("percentage",))
_2_7 = replace(
    _2_10,
    version="2.7.7",
    profiles="simulation,jackson,httpclient",
    adapter="2.7",
    has_custom_resources=False,
    can_lend_labels=False,
    can_step_down=False,
    stores=("file",),
)

RELEASES = {release.series: release for release in (_2_7, _2_10, _3_1, _3_3, DEFAULT, _3_5)}


def release_of(version: str) -> Release:
    """A series such as 3.3 stands for its tested release. Another of that series is taken to be like it."""
    parts = re.fullmatch(r"([0-9]+\.[0-9]+)(\.[0-9]+)?", version)
    if not parts or parts[1] not in RELEASES:
        raise ClusterError(f'"{version}" is not a release of Hadoop {", ".join(RELEASES)}')
    return replace(RELEASES[parts[1]], version=version) if parts[2] else RELEASES[version]

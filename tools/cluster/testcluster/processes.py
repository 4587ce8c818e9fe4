"""Servers that outlive the command which starts them, and the programs that set them up."""

import fcntl
import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class ClusterError(Exception):
    """Something that the user can read and act on."""


def run(*command: object, environment: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, capture_output=True, text=True, env={**os.environ, **(environment or {})}
        )
    except FileNotFoundError:
        raise ClusterError(
            f"{words[0]} is missing; run tools/install-packages cluster cluster-test"
        ) from None
    if done.returncode != 0:
        raise ClusterError(f"{words[0]} failed: {done.stderr}{done.stdout}".strip())
    return done.stdout


def wait_for(what: str, condition: Callable[[], T], seconds: float = 300) -> T:
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise ClusterError(f"waited {seconds:g} s in vain for {what}")
        time.sleep(0.1)
    return outcome


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def require_free(port: int) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError as error:
            raise ClusterError(f"cannot use port {port} ({error.strerror}); try another --port") from None


class Server:
    """Holds a lock on the `pid` file in its folder, so that a reused process id is never signalled."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "log"
        self._pid_file = folder / "pid"

    def start(self, command: Sequence[object], environment: Mapping[str, str] | None = None) -> None:
        with self._pid_file.open("w") as pid_file, self.log.open("a") as log:
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=self.folder,
                env={**os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[pid_file.fileno()],
                start_new_session=True,
            )
            pid_file.write(str(process.pid))
        threading.Thread(target=process.wait, daemon=True).start()

    def is_running(self) -> bool:
        try:
            with self._pid_file.open() as pid_file:
                fcntl.flock(pid_file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def wait_until(self, ready: Callable[[], object]) -> None:
        wait_for(f"{self.folder.name} to start", lambda: ready() or not self.is_running())
        if not self.is_running():
            raise ClusterError(f"{self.folder.name} has stopped; see {self.log}")

    def thread_names(self) -> list[str]:
        names = Path(f"/proc/{self._pid_file.read_text()}/task").glob("*/comm")
        with suppress(FileNotFoundError, ProcessLookupError):
            return [name.read_text().strip() for name in names]
        # A thread has ended meanwhile.
        return self.thread_names()

    def terminate(self) -> None:
        """Gives it time to end the processes that it has started."""
        if self.is_running():
            os.kill(int(self._pid_file.read_text()), signal.SIGTERM)
            with suppress(ClusterError):
                wait_for(f"{self.folder.name} to end", lambda: not self.is_running(), 30)
            self.kill()

    def kill(self) -> None:
        if self.is_running():
            os.kill(int(self._pid_file.read_text()), signal.SIGKILL)
            wait_for(f"{self.folder.name} to end", lambda: not self.is_running())

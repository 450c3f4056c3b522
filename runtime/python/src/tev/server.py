"""Runs `tev serve` as a child that cannot outlive this process."""

import os
import secrets
import subprocess
import tempfile
from collections.abc import Mapping, Sequence

from tev import program
from tev.dataset import StrPath, verify

Flags = Mapping[str, str | int | float | bool | StrPath | Sequence[str]]
"""Flags of `tev serve` by name, such as {"sandbox": "local", "lambda": 0.5, "mount-ro": ["/opt/tools"]}."""

_STOP_SECONDS = 60


class Server:
    """A server that is ready at `url`, which holds its secret token. It appends its logs to `log`, if given."""

    def __init__(self, dataset: StrPath, flags: Flags | None = None, *, log: StrPath | None = None) -> None:
        flags = {"listen": "127.0.0.1:0", "drain": "0s", **(flags or {})}
        self.digest = verify(dataset)
        tev = program.find()
        # On loopback too, where it keeps out the machine's other users.
        token = secrets.token_hex(16)
        if log:
            os.makedirs(os.path.dirname(os.path.abspath(log)), exist_ok=True)  # another node may lack the folder
        # A file, since a pipe that nobody reads would block the server.
        with open(log, "a+b") if log else tempfile.TemporaryFile("a+b") as logs:
            start = logs.tell()
            self._process = subprocess.Popen(
                [tev, "serve", "--json", "--until-eof", os.path.abspath(dataset), *_arguments(flags)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=logs,
                bufsize=0,
                env={**os.environ, "TEV_TOKEN": token},
                start_new_session=True,  # Ctrl-C is for the trainer, which may want to finish its step
            )
            _running.add(self)
            try:
                assert self._process.stdout
                line = self._process.stdout.readline()
                ready = program.result(tev, line, os.pread(logs.fileno(), 4096, start))
                self.url: str = ready["url"].replace("://", f"://tev:{token}@")
            except BaseException:
                self.close()
                raise

    @property
    def pid(self) -> int:
        return self._process.pid

    def close(self) -> None:
        """Returns once the server and its sandboxes are gone."""
        _running.discard(self)
        try:
            self._release()
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        assert self._process.stdout
        self._process.stdout.close()

    def _release(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _arguments(flags: Flags) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, given in flags.items()
        for value in (given if isinstance(given, list | tuple) else [given])
    ]


def _release_in_fork() -> None:
    """A forked worker that kept a server's stdin open would keep the server alive after this process."""
    for server in _running:
        server._release()


_running: set[Server] = set()
os.register_at_fork(after_in_child=_release_in_fork)

"""Dagster's three processes on this machine: the code server, the web server and the daemon."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from affela_assets.core.errors import AffelaError
from affela_assets.core.yaml_text import dump_yaml

HOST, LOCATION = "127.0.0.1", "affela_assets.definitions"
_STOP_SECONDS = 20


def serve(port: int, environment: dict[str, str], ready: Callable[[], None]) -> None:
    """Until an interrupt, or until one of the processes ends."""
    if _listens(socket.AF_INET, (HOST, port)):
        raise AffelaError(f"port {port} is taken; give another with --port")
    with ExitStack() as stack:
        aside = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        code, workspace = str(aside / "code"), aside / "workspace.yaml"
        server = {"socket": code, "location_name": LOCATION}
        workspace.write_text(dump_yaml({"load_from": [{"grpc_server": server}]}))
        running: dict[str, subprocess.Popen[bytes]] = {}

        def start(name: str, *arguments: str) -> None:
            running[name] = stack.enter_context(_process(arguments, environment))

        def wait(until: Callable[[], bool], pause: float) -> None:
            while not until():
                time.sleep(pause)
                for name, process in running.items():
                    if process.poll() is not None:
                        raise AffelaError(
                            f"Dagster's {name} ended with status {process.returncode}"
                        )

        options = "--socket", code, "--location-name", LOCATION, "--startup-timeout", "3600"
        own_python = "--use-python-environment-entry-point"
        start(
            "code server", "dagster", "code-server", "start", "-m", LOCATION, *options, own_python
        )
        wait(lambda: _listens(socket.AF_UNIX, code), 0.1)
        start("web server", "dagster_webserver", "-w", str(workspace), "-h", HOST, "-p", str(port))
        start("daemon", "affela_assets.defs.daemon", "run", "-w", str(workspace))
        wait(lambda: _listens(socket.AF_INET, (HOST, port)), 0.1)
        ready()
        wait(lambda: False, 1)


def _listens(family: socket.AddressFamily, address: str | tuple[str, int]) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


@contextmanager
def _process(
    arguments: tuple[str, ...], environment: dict[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", *arguments, "--log-level", "warning"]
    process = subprocess.Popen(command, env=os.environ | environment)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(_STOP_SECONDS)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            process.kill()

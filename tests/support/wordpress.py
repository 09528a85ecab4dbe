"""A real WordPress on loopback. `wordpress.sh install` must have been run."""

import socket
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).with_name("wordpress.sh")


class WordPress:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        self.do("start")

    def do(self, command, *arguments):
        subprocess.run(
            [SCRIPT, command, str(self._port), *arguments], check=True, stdout=subprocess.DEVNULL
        )

    def edit(self, *names):
        for name in names:
            self.do("edit", name)

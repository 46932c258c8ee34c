#!/usr/bin/env python3
"""Uses the workbench by keys alone, through a real sshd on loopback and tmux.

Usage: ssh_check.py IDIO FOLDER

FOLDER holds grounding-gap's ratings.parquet and human.csv. Needs root, sshd, tmux and Pillow.
"""

from __future__ import annotations

import csv
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from terminal import running


def check(claim: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 10
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"FAILED: {claim}")
        time.sleep(0.1)
    print(f"ok: {claim}")


@contextmanager
def sshd(home: Path) -> Iterator[list[str]]:
    """Runs a server with keys of its own, and yields the command that logs in to it."""
    for key in ("host", "id"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", home / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (home / "tmp").mkdir()
    (home / "known").write_text(f"[127.0.0.1]:{port} {(home / 'host.pub').read_text()}")
    (home / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {home}/host\nAuthorizedKeysFile {home}/id.pub\nPidFile {home}/pid\n"
        f"AuthenticationMethods publickey\nStrictModes no\nSetEnv HOME={home} TMPDIR={home}/tmp LANG=C.UTF-8\n"
    )
    Path("/run/sshd").mkdir(exist_ok=True)
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", home / "sshd.conf"]) as server:
        try:
            check("sshd listens", (home / "pid").exists)
            options = ["-o", f"UserKnownHostsFile={home}/known", "-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none"]
            yield ["ssh", "-t", "-F", "/dev/null", "-i", f"{home}/id", "-p", str(port), *options, "127.0.0.1"]
        finally:
            server.terminate()


def explore(ssh: list[str], idio: str, data: Path, home: Path) -> None:
    command = shlex.join([idio, str(data / "ratings.parquet"), "--human", str(data / "human.csv")])
    with running([*ssh, f"cd {home} && {command}; echo status $?"], 80, 24) as t:

        def selected() -> str:
            return next(line for line in t.screen().splitlines() if "▸" in line)

        t.tmux("set", "-s", "set-clipboard", "on")
        t.wait("averages")
        t.press("Down Down Down Enter")
        check("the most idiosyncratic on moral is gemma-3-4b-it", lambda: "gemma-3-4b-it" in selected())
        t.press("Enter")
        check("it departs most on guilt", lambda: "guilt" in selected())
        print(t.press("Enter"))
        check("its answers are shown", lambda: "3 2 1 2 1 3 2 2 2 1" in selected())
        check("so is the human value", lambda: "humans 4.00" in t.screen())
        t.press("Escape e Enter")
        t.wait("wrote 751 rows")
        with (home / "words-moral-gemma-3-4b-it.csv").open() as file:
            words = [row["word"] for row in csv.DictReader(file)]
        check("the export is that list", lambda: len(words) == 751 and words[:2] == ["guilt", "atrocity"])
        t.press("y")
        check("y reaches the clipboard", lambda: "gemma-3-4b-it\tguilt" in t.tmux("show-buffer"))
        t.press("q")
        check("q leaves with status 0", lambda: "status 0" in t.screen())
        modes = "#{alternate_on}#{cursor_flag}"
        check("the terminal is restored", lambda: t.tmux("display", "-p", modes).strip() == "01")


def drop_link(ssh: list[str], idio: str, home: Path) -> None:
    with running([*ssh, f"{shlex.quote(idio)} --demo"], 80, 24) as t:
        t.wait("running")
        check("the demo has a folder", lambda: any((home / "tmp").iterdir()))
        t.tmux("send-keys", "Enter", "~", ".")  # ssh's own escape, which cuts the link
        check("a dropped link leaves nothing of it", lambda: not any((home / "tmp").iterdir()))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    idio, data = (Path(arg).resolve() for arg in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder, sshd(Path(folder)) as ssh:
        explore(ssh, str(idio), data, Path(folder))
        drop_link(ssh, str(idio), Path(folder))


if __name__ == "__main__":
    main()

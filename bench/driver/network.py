# SPDX-License-Identifier: Apache-2.0
"""The outside tools listen on every address, so they run only where loopback is all there is."""

import ctypes
import fcntl
import itertools
import os
import socket
import struct
from pathlib import Path
from typing import Optional

CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1
TCP_LISTEN = "0A"

_ports = itertools.count(10000)


def enter_private_network() -> Optional[str]:
    """Moves this process to a new network namespace. Returns why it could not, or None."""
    try:
        try:
            _unshare(CLONE_NEWNET)
        except PermissionError:
            _unshare_as_user()
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    except OSError as error:
        return f"it would listen on all addresses, and a network namespace was refused: {error}"
    return None


def fresh_port() -> int:
    """A new one each time, as a closed one lingers."""
    return next(_ports)


def is_listening(port: int) -> bool:
    """Looks without connecting, as these servers take the first caller for their client."""
    tables = Path("/proc/self/net").glob("tcp*")
    sockets = (line.split() for table in tables for line in table.read_text().splitlines())
    return any(s[1].endswith(f":{port:04X}") and s[3] == TCP_LISTEN for s in sockets)


def _unshare(flags: int) -> None:
    if ctypes.CDLL(None, use_errno=True).unshare(flags) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _unshare_as_user() -> None:
    user, group = os.geteuid(), os.getegid()
    _unshare(CLONE_NEWUSER | CLONE_NEWNET)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")

# SPDX-License-Identifier: Apache-2.0
"""Runs programs/sorter.c, and makes the frames that it sorts."""

import socket
import struct

from harness import PATIENCE_SECONDS, ToolTest

# The last byte of a frame's IP destination chooses its fate.
TO_QUEUE, BACK_OUT, TO_KERNEL, TO_NO_QUEUE, TO_DROP, UNMATCHED = 1, 2, 3, 4, 5, 250
QUEUE_DEPTH, LONGEST_QUEUED = 4, 128
SENDERS_MAC = bytes.fromhex("020000000001")


def frame(fate, number=0, size=60):
    ethernet = bytes.fromhex("020000000002") + SENDERS_MAC + b"\x08\x00"
    ip = struct.pack("!BBHHHBBH4B4B", 0x45, 0, size - len(ethernet), number, 0, 64, 253, 0,
                     10, 0, 1, 1, 10, 0, 0, fate)
    return (ethernet + ip).ljust(size, bytes([number % 256]))


def pcap_of(frames):
    return struct.pack("<IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, 65535, 1) + b"".join(
        struct.pack("<4I", 0, 0, len(each), len(each)) + each for each in frames)


class PortTest(ToolTest):
    def start_sorter(self, interface="p0", state="active", entries=TO_DROP, options=""):
        self.provide("sorter", "doca-flow doca-common")
        return self.start(f"softdpu run --side dpu {options} -- ./sorter {interface} {state} "
                          f"{entries}", ready="sorting")

    def attach(self, end, name="wire", options=""):
        """Returns a socket that is connected to a new `wire socket` command, and the command."""
        own = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.addCleanup(own.close)
        own.settimeout(PATIENCE_SECONDS)
        own.bind(str(self.folder / f"{name}.peer"))
        command = self.start(f"softdpu wire socket {end} {name}.sock --peer {name}.peer {options}",
                             ready="listening")
        own.connect(str(self.folder / f"{name}.sock"))
        return own, command

# SPDX-License-Identifier: Apache-2.0
"""`softdpu nvmf nbd`, as docs/guide/nvmf.md describes it."""

import ctypes
import errno
import os
import shlex
import unittest

from harness import NQN, shown_in
from targets import TargetTest

URI = "'nbd+unix:///?socket=disk.sock'"
WRITE, READ, WRITE_ZEROES = 1, 2, 8  # NVMe's opcodes
HAS_DATASET_MANAGEMENT, HAS_WRITE_ZEROES = 4, 8  # in ONCS


class Client:
    """libnbd, which unlike its commands sends no flush of its own."""

    def __init__(self, socket):
        self.library = ctypes.CDLL("libnbd.so.0")
        self.library.nbd_create.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(self.library.nbd_create())
        if self.library.nbd_connect_unix(self.handle, bytes(socket)) != 0:
            raise OSError(self.library.nbd_get_errno(), "cannot connect to the export")

    def request(self, name, offset, length):
        """Sends a `zero` or a `trim`, and gives its error number or 0."""
        call = self.library[f"nbd_{name}"]
        failed = call(self.handle, ctypes.c_uint64(length), ctypes.c_uint64(offset), 0)
        return self.library.nbd_get_errno() if failed else 0

    def close(self):
        self.library.nbd_close(self.handle)


class Nbd(TargetTest):
    def export(self):
        return self.start(f"softdpu nvmf nbd --nqn {NQN} --socket disk.sock", ready="listening")

    def connect(self):
        client = Client(self.folder / "disk.sock")
        self.addCleanup(client.close)
        return client

    def assert_in_flight(self, count, clients):
        self.fill_disk(64 * 4096)
        target = self.serve_by_other_target(held=count)
        self.export()
        copies = [self.start("nbdcopy --connections 1 --requests 64 --request-size 4096 "
                             f"--no-extents {URI} copy{number}") for number in range(clients)]
        for number, copy in enumerate(copies):
            self.assertEqual(copy.wait(), 0, copy.output)
            self.assertTrue((self.folder / f"copy{number}").read_bytes() == self.content)
        self.assertEqual(int(target.await_output(r"(\d+) in flight")[1]), count)

    def test_a_client_has_16_commands_in_flight(self):
        self.assert_in_flight(16, clients=1)

    def test_all_clients_together_have_48(self):
        self.assert_in_flight(48, clients=4)

    def test_a_command_moves_up_to_128_kib(self):
        self.fill_disk(300 << 10)
        target = self.serve_by_other_target()
        self.export()
        self.output_of(f"nbdcopy --request-size {512 << 10} {URI} copy")
        self.assertTrue((self.folder / "copy").read_bytes() == self.content)
        self.assertEqual(self.commands_run_by(target),
                         [(READ, 128 << 10), (READ, 128 << 10), (READ, 44 << 10)])

    def test_the_export_flushes_once_it_has_more_than_524288_hashes(self):
        most = 524288 * 512
        os.truncate(self.disk, most + 1024)
        target = self.serve()
        self.export()
        client = self.connect()
        for offset, length, flushes in (0, most, 0), (most, 512, 1), (most + 512, 512, 1):
            self.assertEqual(client.request("zero", offset, length), 0)
            self.assertIn(f" flushes={flushes} ", self.statistics_of(target))

    def assert_zeroes_by(self, commands, oncs):
        target = self.serve_by_other_target(oncs=oncs)
        self.export()
        self.assertEqual(self.connect().request("zero", 1024, 8192), 0)
        self.assertEqual(self.commands_run_by(target), commands)
        self.assertTrue(
            self.disk.read_bytes() == self.content[:1024] + bytes(8192) + self.content[9216:])

    def test_zero_is_a_write_if_the_target_lacks_write_zeroes(self):
        self.assert_zeroes_by([(WRITE, 8192)], oncs=0)

    def test_zero_is_a_write_if_write_zeroes_is_an_invalid_opcode(self):
        # nbdkit falls back to writing only for EOPNOTSUPP.
        self.assert_zeroes_by([(WRITE_ZEROES, 0), (WRITE, 8192)], oncs=HAS_WRITE_ZEROES)

    def test_each_status_becomes_its_error(self):
        self.fill_disk(256 * 512)
        self.serve_by_other_target(oncs=HAS_DATASET_MANAGEMENT)
        export = self.export()
        client = self.connect()
        for status, error in ((0x81, errno.ENOSPC), (0x20, errno.EPERM), (0x02, errno.EINVAL),
                              (0x80, errno.EINVAL), (0x06, errno.EIO)):
            self.assertEqual(client.request("trim", status * 512, 512), error, hex(status))
        # NBD has EOPNOTSUPP only for a fast zero, so the client hears another error.
        self.assertEqual(client.request("trim", 0x01 * 512, 512), errno.EINVAL)
        export.await_output(f"cannot discard.*{os.strerror(errno.EOPNOTSUPP)}")

    def test_nbdfuse_makes_the_namespace_a_file(self):
        # The mount ends with its namespace, however the test ends.
        unshare = "unshare --map-root-user --mount"
        self.require(self.start(f"{unshare} true").wait() == 0 and os.access("/dev/fuse", os.W_OK),
                     "nbdfuse needs user namespaces and /dev/fuse")
        self.serve()
        self.export()
        (self.folder / "folder").mkdir()
        [mount] = (line for line in shown_in("guide/nvmf.md", "sh")[1].splitlines()
                   if line.startswith("nbdfuse"))
        self.shell(f"{unshare} bash -ec " + shlex.quote(f"""
            disk={URI}
            ({mount}
            ) &
            until test -e folder/nbd; do kill -0 $!; sleep 0.01; done
            cp folder/nbd copy
            printf hello | dd of=folder/nbd bs=1 seek=1000 conv=notrunc,fsync
            umount folder
            wait $!"""))
        self.assertTrue((self.folder / "copy").read_bytes() == self.content)
        self.assertTrue(
            self.disk.read_bytes() == self.content[:1000] + b"hello" + self.content[1005:])


if __name__ == "__main__":
    unittest.main()

# SPDX-License-Identifier: Apache-2.0
"""`softdpu nvmf`, as docs/guide/nvmf.md describes it."""

import json
import os
import re
import unittest

from harness import NQN, shown_in
from targets import TargetTest


class Nvmf(TargetTest):
    def assert_served(self, flags):
        self.output_of(f"softdpu nvmf read --output copy.img {flags}")
        self.assertEqual((self.folder / "copy.img").read_bytes(), self.content)

    def assert_not_served(self, flags):
        self.output_of(f"softdpu nvmf identify {flags}", status=1)

    def bench(self, flags):
        printed = self.output_of(f"softdpu nvmf bench --json --duration 20ms {flags}")
        return json.loads(printed[printed.index("{"):])

    def test_the_manuals_opening_commands_work(self):
        self.disk.unlink()
        commands, shortened = re.subn(r"--duration \d+", "--duration 20ms",
                                      shown_in("guide/nvmf.md", "sh")[0])
        self.assertEqual(shortened, 1)
        printed = self.shell(commands + "kill $!; wait $!")
        self.assertIn("68 65 6c 6c 6f 0a", printed)
        self.assertIn("randread, 4 KiB blocks, depth 32 on 1 queue", printed)
        with self.disk.open("rb") as disk:
            self.assertEqual(disk.read(1024), bytes(1000) + b"hello\n" + bytes(18))

    def test_port_0_picks_a_free_port(self):
        self.write("other.img", bytes(4096))
        other = self.start(f"softdpu nvmf serve --nqn {NQN} --namespace other.img "
                           "--listen 127.0.0.1:0", ready="listening.*\n")
        taken, address = (target.await_output(r"listening on (\S+)")[1]
                          for target in (other, self.serve("--listen 127.0.0.1:0")))
        self.assertNotEqual(address, taken)
        self.assert_served(f"--address {address}")

    def test_fabric_chooses_who_sees_the_target(self):
        self.serve("--fabric apart")
        self.assert_served("--fabric apart")
        self.assert_not_served("")

    def test_node_chooses_whose_localhost_it_is(self):
        self.serve("--node 2")
        self.assert_served("--node 2")
        self.assert_not_served("--node 1")

    def test_profile_gives_the_devices_their_addresses(self):
        self.write("lab.yaml", """{version: 1, devices: [
            {name: mlx5_0, side: host, pci: "ca:00.0", ipv4: {1: 192.0.2.1, 2: 192.0.2.2}}]}""")
        self.serve("--profile lab.yaml --node 1 --listen 192.0.2.1")
        self.assert_served("--profile lab.yaml --node 2 --address 192.0.2.1")
        self.assert_not_served("--node 2 --address 192.0.2.1")

    def test_only_the_first_failure_with_each_status_is_reported(self):
        target = self.serve(SOFTDPU_FAULT="drive=read;drive=write,full")
        self.write("block", bytes(512))
        for block in (3, 4):
            where = f"--offset {512 * block} --length 512"
            self.output_of(f"softdpu nvmf read {where} --output copy.img", status=1)
            self.output_of(f"softdpu nvmf write {where} --input block", status=1)
        self.assertEqual(target.stop(), 0)
        self.assertEqual(re.findall(r"opcode (\w+) failed at block (\d+)", target.output),
                         [("0x02", "3"), ("0x01", "3")])
        self.assertIn("errors=4", target.output)

    def test_the_suffix_t_is_a_tebibyte(self):
        os.truncate(self.disk, (1 << 40) + 4096)
        self.serve()
        self.write("text", "far out")
        self.output_of("softdpu nvmf write --offset 1T --input text")
        with self.disk.open("rb") as disk:
            self.assertEqual(os.pread(disk.fileno(), 9, (1 << 40) - 1), b"\0far out\0")

    def test_the_suffix_m_is_a_minute(self):
        self.serve()
        # The longest time that is accepted measures the unit, with no need to wait.
        self.assert_served(f"--timeout {1000 * 60}m")
        self.assertIn("1000h",
                      self.output_of(f"softdpu nvmf identify --timeout {1000 * 60 + 1}m", status=2))

    def test_bench_counts_blocks_that_it_did_not_write_as_unchecked(self):
        self.serve()
        # The first commands are all queued at once, so even the shortest run reaches each block.
        written = self.bench("--verify --pattern write --length 4k --depth 1")
        self.assertEqual(written["unchecked_bytes"], 0)
        read = self.bench("--verify --pattern read --length 8k --depth 2")
        self.assertGreaterEqual(min(read["verified_bytes"], read["unchecked_bytes"]), 4096)
        self.assertEqual(read["verified_bytes"] + read["unchecked_bytes"], read["reads"] * 4096)
        self.assertIn("nothing to verify", self.output_of(
            "softdpu nvmf bench --verify --pattern read --offset 4k --depth 1 --duration 20ms",
            status=1))

    def test_bench_reads_4k_at_a_time_by_default(self):
        target = self.serve("--block-size 512")
        report = self.bench("")
        self.assertEqual(report["block_size"], 4096)
        self.assertEqual(target.stop(), 0)
        self.assertIn(f"read_bytes={report['reads'] * 4096} ", target.output)

    def test_bench_takes_the_namespaces_block_size_if_that_is_larger(self):
        target = self.serve_by_other_target(block_size=16384)
        report = self.bench(f"--nqn {NQN} --verify --pattern write --depth 4")
        self.assertEqual(report["block_size"], 16384)
        self.assertEqual(report["verified_bytes"], len(self.content))
        self.assertEqual({size for _, size in self.commands_run_by(target) if size}, {16384})


if __name__ == "__main__":
    unittest.main()

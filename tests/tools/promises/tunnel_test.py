# SPDX-License-Identifier: Apache-2.0
"""`softdpu tunnel`, as docs/guide/tunnel.md describes it. Every link is on the loopback."""

import os
import signal
import subprocess
import unittest
from pathlib import Path

from harness import NQN, ToolTest

BYTE_ORDER_MARK = "\ufeff"


class Tunnel(ToolTest):
    def setUp(self):
        super().setUp()
        self.key = os.urandom(16).hex()
        self.write("key", self.key)
        self.environment["UCX_TLS"] = "tcp"  # or a machine's RDMA devices would carry the links

    def listen(self, fabric="far", **variables):
        listener = self.start(f"softdpu tunnel --listen 127.0.0.1:0 --key key --fabric {fabric}",
                              **variables)
        return listener, listener.await_output(r"listening on (\S+)\n")[1]

    def connect(self, address, fabric="near", key="key", ready="connected to", **variables):
        return self.start(f"softdpu tunnel --connect {address} --key {key} --fabric {fabric}",
                          ready=ready, **variables)

    def link(self, **variables):
        listener, address = self.listen(**variables)
        caller = self.connect(address, **variables)
        listener.await_output("connected to")
        return listener, caller, address

    def serve(self, fabric, node):
        disk = self.write(f"node{node}.img", os.urandom(8192))
        self.start(f"softdpu nvmf serve --nqn {NQN} --namespace {disk} --listen 0.0.0.0 "
                   f"--node {node} --fabric {fabric}", ready="listening")

    def assert_reaches(self, fabric, node):
        self.output_of(f"softdpu wait rdma:127.64.{node}.1:4420 --fabric {fabric}")
        self.output_of(f"softdpu nvmf read --address 127.64.{node}.1 --output copy.img "
                       f"--node {100 + node} --fabric {fabric}")
        self.assertEqual((self.folder / "copy.img").read_bytes(),
                         (self.folder / f"node{node}.img").read_bytes())

    def test_a_byte_order_mark_is_ignored_only_at_the_start_of_the_key(self):
        _, address = self.listen()
        self.write("trailing", self.key + BYTE_ORDER_MARK)
        refused = self.connect(address, key="trailing", ready=None)
        self.assertEqual(refused.wait(), 1)
        self.assertIn("key", refused.output)
        self.write("leading", BYTE_ORDER_MARK + self.key)
        self.assertEqual(self.connect(address, key="leading").stop(), 0)

    def test_sigint_at_either_end_is_a_success(self):
        listener, address = self.listen()
        first = self.connect(address)
        listener.await_output("connected to")
        self.assertEqual(first.stop(signal.SIGINT), 0)
        caller = self.connect(address)
        listener.await_output("(?s)connected to.*connected to")
        self.assertEqual((listener.stop(signal.SIGINT), caller.wait()), (0, 0))

    def test_the_caller_fails_when_the_link_is_lost(self):
        listener, caller, _ = self.link()
        listener.stop(signal.SIGKILL)
        self.assertEqual(caller.wait(), 1, caller.output)

    def test_ucx_connects_to_a_port_of_ucx_tcp_port_range(self):
        # Below the ports that the kernel picks, so that none is in the range by chance.
        end = int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
        allowed = range(end - 1000, end)
        listener, _, address = self.link(UCX_TCP_PORT_RANGE=f"{allowed[0]}-{allowed[-1]}")
        sockets = self.output_of("ss --no-header --tcp --numeric --processes state established")
        ends = [line.split()[2:4] for line in sockets.splitlines()
                if f"pid={listener.pid}," in line]
        ports = [[int(each.rpartition(":")[2]) for each in pair]
                 for pair in ends if address not in pair]
        self.assertTrue(ports, ends)
        for pair in ports:
            self.assertTrue(any(port in allowed for port in pair), pair)

    def test_ucx_net_devices_replaces_the_tunnels_own_choice(self):
        _, address = self.listen(UCX_NET_DEVICES="lo")
        refused = self.connect(address, ready=None, UCX_NET_DEVICES="absent0")
        self.assertEqual(refused.wait(), 1)
        self.assertIn("UCX cannot", refused.output)
        self.connect(address, UCX_NET_DEVICES="lo")
        self.serve("far", node=1)
        self.assert_reaches("near", node=1)

    def test_a_path_has_at_most_8_links(self):
        self.serve("f0", node=1)
        self.serve("f1", node=2)
        for middle in range(1, 10, 2):  # a chain from f0 to f9
            _, address = self.listen(f"f{middle}")
            for neighbour in {middle - 1, middle + 1} - {10}:
                self.connect(address, f"f{neighbour}")
        self.assert_reaches("f8", node=1)
        self.assert_reaches("f9", node=2)
        self.assertIn("nothing served", self.output_of(
            "softdpu wait rdma:127.64.1.1:4420 --fabric f9 --timeout 500ms", status=1))

    def exchange_messages(self, name, processes, connections_each):
        """Gives how many were delivered, on connections that then stay open."""
        self.provide("connections", "libibverbs")
        ends = [self.start(f"softdpu run --verbs --fabric {own} --node {node} -- ./connections "
                           f"{connections_each} {name}{i}.{own} {name}{i}.{peer}", "made",
                           subprocess.PIPE)
                for i in range(processes)
                for node, own, peer in ((1, "near", "far"), (2, "far", "near"))]
        for awaited in ("connected", r"(\d+) received"):
            for end in ends:
                end.tell("go")
            found = [end.await_output(awaited) for end in ends]
        return sum(int(each[1]) for each in found)

    def test_a_link_carries_32768_directions(self):
        self.link()
        self.assertEqual(self.exchange_messages("fit", 32, 512), 32768)
        self.assertEqual(self.exchange_messages("excess", 1, 1), 0)


if __name__ == "__main__":
    unittest.main()

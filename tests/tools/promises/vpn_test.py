# SPDX-License-Identifier: Apache-2.0
"""A tunnel inside a VPN, by the commands of docs/reference/security.md.

The two machines are network namespaces, which have only a link to each other.
"""

import os
import shlex
import unittest
from pathlib import Path

from harness import NQN, shown_in
from replay import write_script
from targets import TargetTest

FIRST, SECOND = "192.0.2.1", "192.0.2.2"
TUNNEL_COMMANDS, SSH_COMMANDS = shown_in("reference/security.md", "sh")[-2:]
LISTEN, CONNECT = (line.partition("#")[0] for line in TUNNEL_COMMANDS.splitlines()[1:])


class Vpn(TargetTest):
    def setUp(self):
        super().setUp()
        self.require(os.geteuid() == 0 and os.access("/dev/net/tun", os.W_OK) and
                     self.start("unshare --net --mount --pid --fork true").wait() == 0,
                     "a VPN needs root, namespaces and /dev/net/tun")
        self.environment["PATH"] += ":/usr/sbin:/sbin"
        write_script(self.folder / "bin/sudo", 'exec "$@"')
        self.write("lab.key", os.urandom(32))
        self.write("hosts", f"{FIRST} first\n")
        self.write("passwd", f"root:*:0:0::{self.folder}:/bin/sh\nsshd:*:1:1::/:/bin/false\n")
        self.write("shadow", "root:*:::::::\n")  # sshd refuses an account that is locked
        self.first, self.second = self.boot("first"), self.boot("second")
        self.output_of(f"ip link add eth0 netns {self.first.pid} type veth "
                       f"peer name eth0 netns {self.second.pid}")
        for machine, address in (self.first, FIRST), (self.second, SECOND):
            self.run_on(machine, f"ip address add {address}/24 dev eth0; ip link set eth0 up")

    def boot(self, name):
        """With a PID namespace, no daemon outlives the test."""
        machine = self.start("unshare --net --mount --pid --mount-proc --kill-child sh -ec '" """
            mount -t sysfs none /sys
            mount -t tmpfs -o mode=755 none /run
            for file in hosts passwd shadow; do mount --bind $file /etc/$file; done
            ip link set lo up
            echo booted
            exec sleep infinity'""", ready="booted")
        machine.fabric = self.folder / name
        return machine

    def on(self, machine, script):
        spaces = f"/proc/{machine.pid}/ns"
        return (f"nsenter --net={spaces}/net --mount={spaces}/mnt --pid={spaces}/pid_for_children "
                f"env -C {self.folder} SOFTDPU_FABRIC={machine.fabric} "
                f"bash -ec {shlex.quote(script)}")

    def run_on(self, machine, script, status=0):
        return self.output_of(self.on(machine, script), status)

    def bytes_received(self, machine, interface):
        lines = Path(f"/proc/{machine.pid}/net/dev").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.split()[0] == f"{interface}:")

    def assert_tunnel_uses(self, interface):
        self.fill_disk(1 << 20)
        self.start(self.on(self.first, LISTEN), ready="listening on")
        self.start(self.on(self.second, CONNECT), ready="connected to")
        self.start(self.on(self.first, f"softdpu nvmf serve --nqn {NQN} --namespace disk.img "
                           "--listen 0.0.0.0 --node 1"), ready="listening")
        self.run_on(self.second, "softdpu wait rdma:127.64.1.1:4420\n"
                    "softdpu nvmf read --address 127.64.1.1 --node 2 --output copy.img")
        self.assertTrue((self.folder / "copy.img").read_bytes() == self.content)
        self.assertGreater(self.bytes_received(self.second, interface), len(self.content))

    def test_wireguard_carries_a_tunnel(self):
        self.shell("umask 077; for n in 1 2; do wg genkey | tee $n.key | wg pubkey >$n.pub; done")
        for machine, own, peer in (self.first, 1, 2), (self.second, 2, 1):
            # wireguard-go needs no kernel module.
            self.run_on(machine, f"""
                WG_I_PREFER_BUGGY_USERSPACE_TO_POLISHED_KMOD=1 wireguard-go wg0
                wg set wg0 listen-port 51820 private-key {own}.key peer $(cat {peer}.pub) \\
                  endpoint 192.0.2.{peer}:51820 allowed-ips 10.7.0.{peer}
                ip address add 10.7.0.{own}/24 dev wg0
                ip link set wg0 up""")
        self.assert_tunnel_uses("wg0")

    def start_sshd(self):
        self.shell("""
            mkdir .ssh
            for key in host_key .ssh/id_ed25519; do ssh-keygen -q -t ed25519 -N '' -f $key; done
            cp .ssh/id_ed25519.pub .ssh/authorized_keys
            echo first $(cat host_key.pub) >.ssh/known_hosts""")
        self.write("sshd_config", f"ListenAddress {FIRST}\nHostKey {self.folder}/host_key\n"
                   "AuthenticationMethods publickey\nStrictModes no\nPermitTunnel yes\n")
        command = "mkdir -m 755 /run/sshd; /usr/sbin/sshd -D -e -f sshd_config"
        self.start(self.on(self.first, command), ready="Server listening")

    def test_ssh_carries_a_tunnel_on_an_interface(self):
        self.start_sshd()
        # ssh stays in the background, and keeps its output open.
        self.start(self.on(self.second, SSH_COMMANDS + "echo done"), ready="done")
        self.run_on(self.second, "ping -c 1 -i 0.05 -w 100 10.7.0.1")  # once the far end is up
        self.assert_tunnel_uses("tun0")

    def test_forwarding_the_port_is_not_enough(self):
        self.start_sshd()
        self.start(self.on(self.first, "UCX_TLS=tcp softdpu tunnel --listen 127.0.0.1:7400 "
                           "--key lab.key"), ready="listening on")
        self.start(self.on(self.second, "ssh -L 127.0.0.1:7400:127.0.0.1:7400 first "
                           "'echo forwarding; sleep infinity'"), ready="forwarding")
        self.assertIn("UCX cannot reach", self.run_on(
            self.second, "UCX_TLS=tcp softdpu tunnel --connect 127.0.0.1:7400 --key lab.key",
            status=1))


if __name__ == "__main__":
    unittest.main()

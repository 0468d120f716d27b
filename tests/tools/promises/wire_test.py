# SPDX-License-Identifier: Apache-2.0
"""`softdpu wire`, as docs/guide/wire.md describes it."""

import json
import os
import re
import signal
import socket
import struct
import time
import unittest

from ports import (BACK_OUT, LONGEST_QUEUED, QUEUE_DEPTH, SENDERS_MAC, TO_DROP, TO_KERNEL,
                   TO_NO_QUEUE, TO_QUEUE, UNMATCHED, PortTest, frame, pcap_of)


class WireTest(PortTest):
    def send(self, frames, end="p0", options=""):
        self.write("in.pcap", pcap_of(frames))
        self.output_of(f"softdpu wire send {end} in.pcap {options}")

    def rows(self, end="p0", options=""):
        """The lines of `wire list` for an end, by the program's id."""
        titles, *lines = (re.split(" {2,}", line) for line in
                          self.output_of(f"softdpu wire list {options}").splitlines())
        rows = (dict(zip(titles, line)) for line in lines if line[0] == end)
        return {int(row["PID"]): row for row in rows}

    def holders(self):
        ends = json.loads(self.output_of("softdpu wire list --json"))["ends"]
        return {each["pid"]: each for end in ends for each in end["holders"]}

    def captured(self, size):
        records = (self.folder / "out.pcap").read_bytes()[24:]
        return [each for _, each in struct.iter_unpack(f"16s{size}s", records)]

    def require_tap(self):
        has_namespaces = self.start("unshare --map-root-user --net true").wait() == 0
        self.require(has_namespaces and os.access("/dev/net/tun", os.R_OK | os.W_OK),
                     "a tap needs user namespaces and /dev/net/tun")


class List(WireTest):
    def test_each_drop_is_counted_under_its_reason(self):
        sorter = self.start_sorter(options="--fault frame=p0,nth=1")
        self.send([frame(TO_QUEUE)] * 3 + [frame(TO_QUEUE, size=LONGEST_QUEUED + 1)] * 2 +
                  [frame(UNMATCHED)] * 3 + [frame(TO_KERNEL)] * 4 + [frame(TO_DROP)] * 5 +
                  [frame(TO_NO_QUEUE)] * 6 + [frame(BACK_OUT)] * 7)
        drops = {"fault": 1, "too-long": 2, "miss": 3, "to-kernel": 4, "drop-action": 5,
                 "no-such-queue": 6, "nothing-attached": 7}
        row = self.rows()[sorter.pid]
        self.assertEqual((row["RECEIVED"], row["SENT"], row["QUEUED"]), ("30", "7", "2"))
        self.assertCountEqual(re.findall(r"[\w-]+=\d+", row["DROPPED"]),
                              [f"{reason}={count}" for reason, count in drops.items()])
        self.assertEqual(self.holders()[sorter.pid]["drops"], drops)

    def test_a_sockets_frames_are_dropped_if_they_do_not_fit_the_wire_or_the_queue(self):
        sorter = self.start_sorter()
        wire, _ = self.attach("p0")
        longest = frame(BACK_OUT, size=16384)
        for each in [bytes(13), longest + b"x", *[frame(TO_QUEUE)] * (QUEUE_DEPTH + 2), longest]:
            wire.send(each)
        self.assertEqual(wire.recv(20000), longest)
        self.assertEqual(self.holders()[sorter.pid]["drops"],
                         {"too-short": 1, "too-long": 1, "queue-full": 2})

    def test_each_program_shows_its_state_and_the_first_in_order_gets_the_frames(self):
        states = ["active", "ready-to-swap", "standby", "unconnected"]
        sorters = {state: self.start_sorter(state=state) for state in states}
        rows, holders = self.rows(), self.holders()
        self.assertEqual([rows[each.pid]["HELD AS"] for each in sorters.values()],
                         ["device"] + [f"device, {state}" for state in states[1:]])
        self.assertEqual([holders[each.pid]["state"] for each in sorters.values()], states)
        for state in states[:-1]:
            self.send([frame(TO_QUEUE)])
            self.assertEqual([each["state"] for each in self.holders().values() if each["queued"]],
                             [state])
            sorters[state].stop()
        self.send([frame(TO_QUEUE)], options="--timeout 10ms")
        self.assertEqual(self.rows()[sorters["unconnected"].pid]["DROPPED"], "port-unconnected=1")


class Drops(WireTest):
    def assert_drops(self, reason, count):
        """Of 100 frames, with the pipes that programs/dropper.c has for the reason."""
        self.provide("dropper", "doca-flow doca-eth doca-common")
        dropper = self.start(f"softdpu run --side dpu -- ./dropper {reason}", ready="dropping")
        self.attach("p0")
        self.send([frame(0, number) for number in range(100)], options="--timeout 10ms")
        row = self.rows()[dropper.pid]
        self.assertEqual((row["RECEIVED"], row["SENT"], row["DROPPED"]),
                         ("100", str(100 - count), f"{reason}={count}"))
        self.assertEqual(self.holders()[dropper.pid]["drops"], {reason: count})

    def test_no_root_pipe(self):
        self.assert_drops("no-root-pipe", 100)

    def test_no_forward(self):
        self.assert_drops("no-forward", 100)

    def test_pipe_destroyed(self):
        self.assert_drops("pipe-destroyed", 100)

    def test_loop(self):
        self.assert_drops("loop", 100)

    def test_meter(self):
        self.assert_drops("meter", 97)

    def test_no_such_port(self):
        self.assert_drops("no-such-port", 100)

    def test_not_tunnelled(self):
        self.assert_drops("not-tunnelled", 100)

    def test_sequence_exhausted(self):
        self.assert_drops("sequence-exhausted", 98)

    def test_no_buffer(self):
        self.assert_drops("no-buffer", 100)

    def test_slow_reader_counts_what_a_stopped_command_never_gets(self):
        capture = self.start("softdpu wire capture p0 out.pcap", ready="capturing")
        sorter = self.start_sorter()
        capture.suspend()
        frames = [frame(BACK_OUT, number, size=16384) for number in range(500)]
        self.send(frames)
        drops = self.holders()[sorter.pid]["drops"]
        self.assertEqual(list(drops), ["slow-reader"])
        os.kill(capture.pid, signal.SIGCONT)
        self.assertEqual(capture.stop(), 0)
        self.assertTrue(self.captured(16384) == frames[:-drops["slow-reader"]])


class Top(WireTest):
    def assert_shows_drops(self):
        self.start_sorter()
        self.send([frame(TO_DROP)] * 3)
        self.assertIn("p0 (dropped: drop-action=3)",
                      self.output_of("softdpu top --once --interval 0.05"))

    def test_it_shows_drops_while_a_command_is_attached(self):
        self.attach("p0")
        self.assert_shows_drops()

    def test_it_shows_drops_once_the_sender_has_gone(self):
        self.assert_shows_drops()


class Send(WireTest):
    def test_it_gives_up_on_a_queue_that_stays_full_for_a_second(self):
        sorter = self.start_sorter()
        began = time.monotonic()
        self.send([frame(TO_QUEUE)] * 100)
        self.assertGreaterEqual(time.monotonic() - began, 1)
        row = self.rows()[sorter.pid]
        self.assertEqual((row["QUEUED"], row["DROPPED"]),
                         (str(QUEUE_DEPTH), f"queue-full={100 - QUEUE_DEPTH}"))


class Socket(WireTest):
    def test_it_ends_with_a_count_of_the_frames_that_nobody_took(self):
        command = self.start("softdpu wire socket p0 wire.sock", ready="listening")
        self.start_sorter()
        self.send([frame(BACK_OUT)] * 7)
        self.assertEqual(command.stop(), 0)
        self.assertIn(" 7 of the port's frames found nobody to take them", command.output)

    def test_it_ends_with_a_count_of_the_frames_that_were_not_read(self):
        wire, command = self.attach("p0")
        self.start_sorter()
        self.send([frame(BACK_OUT, size=1000)] * 1000)
        self.assertEqual(command.stop(), 0)
        unread = int(command.await_output(r"(\d+) of the port's frames were not read in time")[1])
        wire.setblocking(False)
        for _ in range(1000 - unread):
            self.assertEqual(wire.recv(2048), frame(BACK_OUT, size=1000))
        self.assertRaises(BlockingIOError, wire.recv, 2048)

    def test_16_mib_wait_for_a_slow_reader(self):
        wire, command = self.attach("p0")
        self.start_sorter()
        frames = [frame(BACK_OUT, number, size=16384) for number in range(1536)]
        self.send(frames)
        self.assertTrue([wire.recv(16384) for _ in range(1024)] == frames[:1024])
        self.send([frame(BACK_OUT)])
        more = len(list(iter(lambda: wire.recv(16384), frame(BACK_OUT))))
        self.assertLess(more, 128, "the socket and the wire hold some too, but not 2 MiB")
        self.assertEqual(command.stop(), 0)
        self.assertIn(f" {512 - more} of the port's frames were not read in time", command.output)


class Tap(WireTest):
    def setUp(self):
        super().setUp()
        self.require_tap()

    def test_the_command_keeps_its_user_but_root_becomes_1000(self):
        printed = self.output_of("softdpu wire tap p0 -- id -u")
        self.assertEqual(int(printed.splitlines()[-1]), os.geteuid() or 1000)

    def test_linux_plays_the_kernel_at_a_kernel_end(self):
        def arp(operation, to_mac, sender, target):
            return to_mac + sender[:6] + struct.pack(
                "!HHHBBH", 0x806, 1, 0x800, 6, 4, operation) + sender + target

        kernels_mac = bytes.fromhex("0200000000aa")
        asker = SENDERS_MAC + socket.inet_aton("192.0.2.1")
        kernel = kernels_mac + socket.inet_aton("192.0.2.2")
        self.start(f"softdpu wire tap p0.kernel --address 192.0.2.2/24 --mac {kernels_mac.hex(':')}"
                   " -- sleep infinity", ready="attached")
        wire, _ = self.attach("p0")
        self.start_sorter()
        wire.send(arp(1, b"\xff" * 6, asker, bytes(6) + kernel[6:]))
        while (reply := wire.recv(2048))[12:14] == b"\x86\xdd":
            pass  # Linux announces itself by IPv6 too
        self.assertEqual(reply, arp(2, SENDERS_MAC, kernel, asker))


class Ends(WireTest):
    def test_each_command_gets_the_programs_frames_and_none_of_the_other_commands(self):
        wires = [self.attach("p0", name)[0] for name in ("one", "two")]
        capture = self.start("softdpu wire capture p0 out.pcap --count 2", ready="capturing")
        self.start_sorter()
        returned = [frame(BACK_OUT, number) for number in (1, 2)]
        for sender, expected in zip(wires, returned):
            sender.send(frame(TO_DROP))
            sender.send(expected)
            self.assertEqual([wire.recv(2048) for wire in wires], [expected] * 2)
        self.assertEqual(capture.wait(), 0)
        self.assertEqual(self.captured(60), returned)

    def test_a_representor_and_its_device_have_a_kernel_end_each(self):
        devices_kernel, _ = self.attach("enp3s0f0s0.kernel", "device")
        representors_kernel, _ = self.attach("enp3s0f0s0.rep.kernel", "representor")
        self.start_sorter("enp3s0f0s0")
        self.provide("switch", "doca-flow doca-common")
        self.start("softdpu run --side dpu -- ./switch", ready="switching")
        # What one kernel sends leaves by its port, and so comes to the other's program.
        devices_kernel.send(frame(TO_KERNEL, 1))
        self.assertEqual(representors_kernel.recv(2048), frame(TO_KERNEL, 1))
        representors_kernel.send(frame(TO_KERNEL, 2))
        self.assertEqual(devices_kernel.recv(2048), frame(TO_KERNEL, 2))

    def use_profile(self):
        self.write("lab.yaml", """{version: 1, devices: [
            {name: mlx5_0, side: dpu, pci: "03:00.0", interface: lab0},
            {name: mlx5_1, side: dpu, pci: "03:00.1", interface: lab1}]}""")
        return "--profile lab.yaml"

    def test_each_command_takes_its_ends_from_the_profile(self):
        profile, sent = self.use_profile(), frame(BACK_OUT, 9)
        wire, _ = self.attach("lab0", options=profile)
        capture = self.start(f"softdpu wire capture lab0 out.pcap --count 1 {profile}",
                             ready="capturing")
        sorter = self.start_sorter("lab0", options=profile)
        self.send([sent], "lab0", profile)
        self.assertEqual(wire.recv(2048), sent)
        self.assertEqual(capture.wait(), 0)
        self.assertEqual((self.folder / "out.pcap").read_bytes()[40:], sent)
        self.assertEqual(self.rows("lab0", profile)[sorter.pid]["SENT"], "1")
        self.assertIn("pipe SORT", self.output_of(f"softdpu flow show lab0 {profile}"))
        self.assertIn("sent to lab0", self.output_of(f"softdpu flow trace lab0 in.pcap {profile}"))
        cable = self.start(f"softdpu wire cable lab0 lab1 {profile}", ready="connected")
        self.assertEqual(cable.stop(), 0)
        self.assertIn("lab0", self.output_of(f"softdpu wire send p0 in.pcap {profile}", status=1))

    def test_a_tap_takes_its_end_from_the_profile(self):
        self.require_tap()
        self.assertRegex(self.output_of(f"softdpu wire tap lab0 {self.use_profile()} -- true"),
                         "attached.*lab0")
        self.output_of("softdpu wire tap lab0 -- true", status=1)


if __name__ == "__main__":
    unittest.main()

# SPDX-License-Identifier: Apache-2.0
"""The table: what is measured, against what, and the target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Optional

from cases import Case
from flow import DpdkCase, OpenVswitch, TableCase, Testpmd
from instructions import Instructions
from lab import Probe, Sample
from peers import FiPingpong, Perftest, Ucx, UcxPerftest
from storage import Fio, NbdFio, Nvmf
from tunnel import TunnelledCase

KIB, MIB = 1 << 10, 1 << 20
SIZE_NAMES = {8: "8 B", 4 * KIB: "4 KiB", 64 * KIB: "64 KiB", MIB: "1 MiB"}


@dataclass(frozen=True)
class Unit:
    """A cost is the sample's figure times `scale`. A rate is `scale` divided by it."""

    name: str
    scale: float
    is_rate: bool = False
    figure: str = "seconds"

    def of(self, sample: Sample) -> float:
        value = sample[self.figure]
        return self.scale / value if self.is_rate else self.scale * value


ONE_WAY = Unit("µs", 0.5e6)
ROUND_TRIP = Unit("µs", 1e6)
INSTRUCTIONS = Unit("instructions", 1, figure="instructions")
CPU = Unit("%", 100, figure="cpu_share")
RESIDENT = Unit("MiB", 1 / MIB, figure="resident_bytes")
PER_ENTRY = Unit("B", 1, figure="bytes_per_entry")


def throughput(size: int) -> Unit:
    return Unit("GB/s", size / 1e9, True) if size >= 64 * KIB else Unit("M/s", 1e-6, True)


@dataclass(frozen=True)
class Goal:
    """A multiple of the peer's figure; with no peer, a figure in the row's unit.

    `references` are the builds of one peer, of which the best counts.
    """

    bound: float
    references: Sequence[Probe] = ()
    unit: Optional[Unit] = None  # the references', where it is not the row's


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    probe: Probe
    unit: Unit
    goal: Goal
    also: Sequence[Probe] = ()
    budget: Optional[float] = None  # what --check holds the figure to

    def probes(self) -> list[Probe]:
        return [self.probe, *self.goal.references, *self.also]


def all_rows(ucx: Sequence[Ucx]) -> list[Row]:
    return [*_instructions(), *_small_messages(ucx), *_large_messages(ucx), *_one_sided(),
            *_clusters(ucx), *_engines(), *_offload(ucx), *_flow(), *_load()]


def _tag(ucx: Sequence[Ucx], test: str, size: int = 8) -> list[Probe]:
    return [UcxPerftest(each, test, size) for each in ucx]


def _slug(size: int) -> str:
    return SIZE_NAMES[size].replace(" ", "")


def _instructions() -> Iterator[Row]:
    # A budget is 3% above the count with Debian 12's gcc on x86-64. Lower it when the count falls.
    for key, title, window, target, budget in (
        ("comch", "Comch", 32, 750, 1560),
        ("rdma", "RDMA send", 32, 1150, 2625),
        ("comch", "Comch", 1, 1500, 2600),
        ("rdma", "RDMA send", 1, 2300, 4045),
    ):
        yield Row(f"instructions/{key}/{window}", f"8 B, {window} in flight: {title}",
                  Instructions(f"{key}-count", window), INSTRUCTIONS, Goal(target), budget=budget)


def _small_messages(ucx: Sequence[Ucx]) -> Iterator[Row]:
    def latency(key: str, title: str, probe: Probe, bound: float) -> Row:
        return Row(f"latency/{key}", f"8 B one way: {title}", probe, ONE_WAY,
                   Goal(bound, _tag(ucx, "tag_lat")), also=[FiPingpong()])

    def rate(key: str, title: str, probe: Probe, bound: float) -> Row:
        return Row(f"rate/{key}", f"8 B rate: {title}", probe, throughput(8),
                   Goal(bound, _tag(ucx, "tag_bw")))

    yield latency("verbs", "ib_send_lat", Perftest("ib_send_lat"), 1.5)
    yield latency("comch", "Comch", Case("comch-ping"), 1.5)
    yield latency("rdma", "RDMA send", Case("rdma-ping"), 1.8)
    yield rate("verbs", "ib_send_bw", Perftest("ib_send_bw"), 1.0)
    yield rate("comch", "Comch", Case("comch-stream"), 0.9)
    yield rate("rdma", "RDMA send", Case("rdma-stream"), 0.55)
    batched = ("--flush-every", "16")
    yield rate("comch-batched", "Comch, 16 to a flush", Case("comch-stream", options=batched), 1.2)
    yield rate("rdma-batched", "RDMA send, 16 to a flush", Case("rdma-stream", options=batched),
               0.8)


def _large_messages(ucx: Sequence[Ucx]) -> Iterator[Row]:
    for size in (64 * KIB, MIB):
        for key, title, case in (("comch", "Comch", "comch-stream"),
                                 ("rdma-send", "RDMA send", "rdma-stream"),
                                 ("rdma-write", "RDMA write", "rdma-write-polling")):
            yield Row(f"bandwidth/{key}/{_slug(size)}",
                      f"{SIZE_NAMES[size]} to a poller: {title}", Case(case, size),
                      throughput(size), Goal(1.5, _tag(ucx, "tag_bw", size)),
                      also=[Case("bare-ring", size)])


def _one_sided() -> Iterator[Row]:
    for size in (8, MIB):
        for key, title, case in (("dma", "DMA", "dma-sleeping"),
                                 ("rdma-write", "RDMA write", "rdma-write-sleeping")):
            yield Row(f"sleeping/{key}/{_slug(size)}", f"{SIZE_NAMES[size]} to a sleeper: {title}",
                      Case(case, size), throughput(size), Goal(0.9, [Case("bare-writev", size)]))
    yield Row("local/dma", "1 MiB local DMA", Case("dma-local", MIB), throughput(MIB),
              Goal(0.9, [Case("bare-memcpy", MIB)]))


def _clusters(ucx: Sequence[Ucx]) -> Iterator[Row]:
    def over_tcp(size: int, *tests: str) -> list[Probe]:
        return [UcxPerftest(each, test, size, True) for each in ucx for test in tests]

    apart, writes = ("--two-nodes",), "rdma-write-polling"
    yield Row("nodes/latency", "8 B one way, between nodes", Case("rdma-ping", options=apart),
              ONE_WAY, Goal(1.1, [Case("rdma-ping")]))
    yield Row("nodes/write", "1 MiB RDMA write, between nodes", Case(writes, MIB, apart),
              throughput(MIB), Goal(0.9, [Case(writes, MIB)]))
    yield Row("tunnel/latency", "8 B one way, through a tunnel", TunnelledCase("rdma-ping"),
              ONE_WAY, Goal(2, over_tcp(8, "tag_lat")))
    yield Row("tunnel/write", "1 MiB RDMA write, through a tunnel",
              TunnelledCase("rdma-write-sleeping", MIB), throughput(MIB),
              Goal(0.7, over_tcp(MIB, "tag_bw", "ucp_put_bw")))


def _engines() -> Iterator[Row]:
    for case, title in (("deflate", "deflate"), ("inflate", "inflate"), ("lz4", "LZ4 decoding"),
                        ("sha256", "SHA-256"), ("aes-gcm", "AES-256-GCM"), ("ec", "10 + 4 coding")):
        for size, bound in ((4 * KIB, 0.7), (64 * KIB, 0.9), (MIB, 0.9)):
            yield Row(f"engines/{case}/{_slug(size)}", f"{SIZE_NAMES[size]}: {title}",
                      Case(case, size), throughput(size), Goal(bound, [Case(f"bare-{case}", size)]))
    yield Row("engines/two-cores", "1 MiB: deflate on two cores, asleep",
              Case("deflate-sleeping", MIB, ("--share-cores",)), throughput(MIB),
              Goal(1.6, [Case("bare-deflate", MIB)]))


def _offload(ucx: Sequence[Ucx]) -> Iterator[Row]:
    hand_off = [Case("bare-cache-line")]
    yield Row("dpa/message", "DPA to DPA, one way", Case("dpa-ping", options=("--share-cores",)),
              ONE_WAY, Goal(10, hand_off))
    yield Row("dpa/message-pinned", "DPA to DPA, a core to each process", Case("dpa-ping"),
              ONE_WAY, Goal(10, hand_off))
    yield Row("dpa/rpc", "DPA RPC round trip", Case("dpa-rpc"), ROUND_TRIP,
              Goal(10, hand_off, ONE_WAY))
    yield Row("dpa/launch-burst", "Launch of 256 ranks, in a burst of 20",
              Case("dpa-launch-burst", options=("--window", "20")), ROUND_TRIP,
              Goal(1, [Case("bare-threads", options=("--window", "1"))]))
    yield Row("nvmf/read", "NVMe-oF 4 KiB random read", Nvmf(), throughput(4 * KIB),
              Goal(0.7, [Fio()]))
    yield Row("nvmf/nbd", "NBD export, 4 KiB random read", NbdFio(True), throughput(4 * KIB),
              Goal(0.7, [NbdFio(False)]))
    yield Row("urom/command", "UROM command round trip", Case("urom-ping"), ROUND_TRIP,
              Goal(3, _tag(ucx, "tag_lat")))


def _flow() -> Iterator[Row]:
    rate = throughput(64)
    exact, million = (TableCase("flow-exact", entries=count) for count in (100_000, 1_000_000))
    yield Row("flow/forward", "Flow: forwarding with one entry", TableCase("flow-forward"), rate,
              Goal(0.5, [Testpmd()]))
    yield Row("flow/exact", "Flow: 100,000 5-tuples, rewritten and counted", exact, rate,
              Goal(1, [OpenVswitch(entries=100_000, signature_cache=on) for on in (False, True)]))
    yield Row("flow/million/rate", "Flow: 1,000,000 5-tuples", million, rate, Goal(0.5, [exact]))
    yield Row("flow/million/memory", "Flow: resident, for each of 1,000,000", million, PER_ENTRY,
              Goal(256))
    tracked = TableCase("flow-ct", entries=1_000_000)
    yield Row("flow/ct/rate", "Flow: 1,000,000 connections", tracked, rate, Goal(0.5, [exact]))
    yield Row("flow/ct/memory", "Flow: resident, for each connection", tracked, PER_ENTRY,
              Goal(256))
    yield Row("flow/esp", "Flow: ESP, 1,400 bytes", TableCase("flow-esp", 1400), throughput(1400),
              Goal(0.6, [Case("bare-aes-gcm", 1400)]))
    yield Row("flow/add", "Flow: adding 100,000 entries in batches",
              TableCase("flow-add", entries=100_000), rate,
              Goal(0.3, [TableCase("bare-insert", entries=100_000)]))
    for key, title, count in (("lpm", "LPM of 500,000 prefixes", 500_000),
                              ("acl", "ACL of 10,000 rules", 10_000)):
        yield Row(f"flow/{key}", f"Flow: {title}", TableCase(f"flow-{key}", entries=count), rate,
                  Goal(0.3, [DpdkCase(f"memif-rte-{key}", entries=count)]),
                  also=[DpdkCase(f"bare-rte-{key}", entries=count)])
    yield Row("flow/idle", "Idle Flow program: share of a core",
              TableCase("flow-idle", entries=100_000), CPU, Goal(0.5))


def _load() -> Iterator[Row]:
    transports = (("comch", "Comch"), ("rdma", "RDMA send"))
    for key, title in transports:
        yield Row(f"crowd/{key}", f"One way, among 1,000 idle: {title}",
                  Case(f"{key}-ping", options=("--idle", "1000")), ONE_WAY,
                  Goal(1.2, [Case(f"{key}-ping")]))
    few, many = (Case("rdma-register", options=("--idle", idle)) for idle in ("9", "9999"))
    yield Row("crowd/register", "Register and deregister, among 10,000", many, ROUND_TRIP,
              Goal(1.2, [few]))
    yield Row("idle/cpu", "Idle process: share of a core", Case("idle"), CPU, Goal(0.5))
    yield Row("idle/memory", "Idle process: resident", Case("idle"), RESIDENT, Goal(16))
    for key, title in transports:
        yield Row(f"one-core/{key}", f"Round trip on one core: {title}",
                  Case(f"{key}-ping", one_core=True), ROUND_TRIP, Goal(20))

# SPDX-License-Identifier: Apache-2.0
"""The driver's arithmetic and output, on made-up samples."""

import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import chart
import report
from cases import Case
from lab import Lab, Skipped
from peers import FiPingpong, Perftest, Ucx, UcxPerftest
from results import Record, judge, over_budget
from rows import MIB, all_rows

OLD, NEW = Ucx("old", "1"), Ucx("new", "2")
ROWS = {row.key: row for row in all_rows([OLD, NEW])}


def outcome(key, seconds):
    """`seconds` has each probe's time for one operation, in each round. The rest skipped."""
    records = {probe: Record(status="skipped", reason="absent") for probe in ROWS[key].probes()}
    for probe, times in seconds.items():
        records[probe] = Record([{"seconds": time} for time in times])
    return judge(ROWS[key], records)


def bandwidth(ours, ucx, ring):
    return outcome("bandwidth/comch/1MiB", {
        Case("comch-stream", MIB): [MIB / ours / 1e9],
        UcxPerftest(OLD, "tag_bw", MIB): [MIB / ucx / 1e9],
        UcxPerftest(NEW, "tag_bw", MIB): [1],
        Case("bare-ring", MIB): [MIB / ring / 1e9],
    })


class Judging(unittest.TestCase):
    def test_latency_is_one_way_and_against_the_faster_ucx(self):
        row = outcome("latency/comch", {
            Case("comch-ping"): [2e-6, 10e-6, 4e-6],
            UcxPerftest(OLD, "tag_lat"): [4e-6],
            UcxPerftest(NEW, "tag_lat"): [2e-6],
        })

        self.assertAlmostEqual(row.softdpu.median, 2)
        self.assertAlmostEqual(row.softdpu.spread, 2)
        self.assertAlmostEqual(row.ratio, 2)
        self.assertEqual((row.reference.name, row.met), ("UCX 2 tag_lat", False))

    def test_an_rpc_round_trip_is_compared_with_one_hand_off(self):
        row = outcome("dpa/rpc", {Case("dpa-rpc"): [1e-6], Case("bare-cache-line"): [1e-6]})

        self.assertAlmostEqual(row.ratio, 2)

    def test_a_row_keeps_its_peer_and_its_target_when_it_misses(self):
        row = bandwidth(ours=14, ucx=10, ring=11)

        self.assertAlmostEqual(row.softdpu.median, 14)
        self.assertEqual((row.reference.name[:5], row.target, row.met), ("UCX 1", 1.5, False))

    def test_a_count_is_held_to_its_budget(self):
        row = ROWS["instructions/comch/32"]

        def excesses(record):
            return over_budget([row], [judge(row, {row.probe: record})])

        self.assertEqual(excesses(Record([{"instructions": row.budget}])), [])
        self.assertIn(f"is {row.budget + 1}", *excesses(Record([{"instructions": row.budget + 1}])))
        self.assertIn("is skipped", *excesses(Record(status="skipped", reason="absent")))

    def test_there_is_no_verdict_without_the_peer(self):
        row = outcome("rate/comch", {Case("comch-stream"): [1e-9]})

        self.assertEqual((row.ratio, row.met), (None, None))


class OutsideTools(unittest.TestCase):
    def test_figures_become_seconds_for_a_round_trip_or_a_message(self):
        ucx = "iterations,50.0_percentile_lat,overall_lat,overall_mr\n 300,0.1,0.5,4000000\n"
        for tool, output, seconds in (
            (UcxPerftest(OLD, "tag_lat"), ucx, 1e-6),
            (UcxPerftest(OLD, "tag_bw"), ucx, 0.25e-6),
            (FiPingpong(), "bytes usec/xfer Mxfers/sec\n8 0.50 2.00\n", 1e-6),
            (Perftest("ib_send_lat"), "0.50\n", 1e-6),
            (Perftest("ib_send_bw"), "4.0\n", 0.25e-6),
        ):
            self.assertAlmostEqual(tool.seconds_each(output) / seconds, 1, msg=tool.name)

    def test_none_starts_without_a_network_namespace(self):
        lab = Lab(Path(), (0, 0), 1, False, Path(), network_refusal="refused")
        for tool in (UcxPerftest(OLD, "tag_lat"), FiPingpong(), Perftest("ib_send_bw")):
            with mock.patch("shutil.which"), mock.patch("subprocess.Popen") as start:
                self.assertRaisesRegex(Skipped, "refused", tool.prepare, lab)
                start.assert_not_called()


class Docs(unittest.TestCase):
    rows = [bandwidth(ours=30, ucx=10, ring=50), outcome("latency/comch", {})]

    def test_only_the_figures_of_the_page_are_replaced(self):
        page = (Path(__file__).parents[2] / "docs/reference/performance.md").read_text("utf-8")
        figures = report.as_markdown(report.Report(1, "a machine", (0, 1), 1, 1, self.rows, []))

        written = report.with_figures(page, figures)

        self.assertIn("| 30.0 GB/s | UCX 1 tag_bw -s 1048576 | 10.0 GB/s | 3.00 × |", written)
        self.assertIn("- comch-ping skipped: absent", written)
        self.assertEqual(report.with_figures(written, ""), report.with_figures(page, ""))
        self.assertRaises(ValueError, report.with_figures, "no markers", figures)

    def test_a_bar_grows_by_one_step_for_each_doubling(self):
        bars = ElementTree.fromstring(chart.as_svg(self.rows)).findall("{*}rect[@x]")

        self.assertEqual([(float(bar.get("x")), float(bar.get("width"))) for bar in bars],
                         [(chart.CENTRE, chart.DOUBLING)])


if __name__ == "__main__":
    unittest.main()

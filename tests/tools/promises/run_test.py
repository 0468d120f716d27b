# SPDX-License-Identifier: Apache-2.0
"""`softdpu run`, as docs/reference/settings.md and the pages that it links to describe it."""

import os
import re
import shlex
import unittest

from harness import ToolTest, shown_in
from ports import BACK_OUT, PortTest, frame

VERSIONS = {"3.0": "3.0.0058", "3.1": "3.1.0105", "3.2": "3.2.0118", "3.3": "3.3.0109"}
PRINTS_VERSION = """#include <doca_version.h>
#include <stdio.h>
int main(void) { printf("built for %s, runs on %s\\n", doca_version(), doca_version_runtime()); }
"""


class Options(ToolTest):
    def test_each_card_lacks_what_only_the_other_has(self):
        def supported(options, **variables):
            printed = self.output_of(f"softdpu run {options} -- doca_caps", **variables)
            answers = re.findall(r"^    (\w+)\n +\w+ +(\w+)$", printed, re.MULTILINE)
            return {name for name, answer in answers if answer == "supported"} & {"sha", "aes_gcm"}

        self.assertEqual(supported(""), {"sha", "aes_gcm"})
        self.assertEqual(supported("--card bf2"), {"sha"})
        self.assertEqual(supported("--card bf3", SOFTDPU_CARD="bf2"), {"aes_gcm"})
        self.assertIn("bf4", self.output_of("softdpu run --card bf4 -- true", status=2))

    def test_the_rank_comes_from_the_first_variable_that_is_set(self):
        command = "softdpu run --node rank -- softdpu devices"
        ranks = {"OMPI_COMM_WORLD_RANK": "4", "PMIX_RANK": "3", "PMI_RANK": "2",
                 "SLURM_PROCID": "1"}
        for name in list(ranks):
            self.assertIn(f" 127.64.{ranks[name]}.1 ", self.output_of(command, **ranks), name)
            del ranks[name]
        self.assertIn(" 127.0.0.1 ", self.output_of(command))

    def test_others_may_append_to_the_findings_file_but_not_read_or_list_it(self):
        look = 'stat -c %a "$SOFTDPU_REPORT_COPY_1" "${SOFTDPU_REPORT_COPY_1%/*}"'
        modes = self.shell(f"umask 077; softdpu run --strict -- sh -c {shlex.quote(look)}")
        self.assertEqual(modes.split(), ["622", "711"])

    def test_the_dpu_side_reads_and_writes_a_sleeping_hosts_memory(self):
        self.provide("dma", "doca-dma doca-common")
        text = os.urandom(2000).hex()
        exporter = self.start(f"softdpu run --side host -- ./dma export {text}", ready="exported")
        self.assertIn(f"DPU has <{text}>", self.output_of("softdpu run --side dpu -- ./dma copy"))
        self.assertEqual(exporter.stop(), 0)
        self.assertIn(f"host has <{text.upper()}>", exporter.output)


class Releases(ToolTest):
    def test_the_manuals_meson_loop_builds_and_tests_each_release(self):
        self.write("version.c", PRINTS_VERSION)
        self.write("meson.build", """project('version', 'c')
            test('version', executable('version', 'version.c',
                                       dependencies: dependency('doca-common')))""")
        self.shell(shown_in("guide/releases.md", "sh")[0])
        for release, version in VERSIONS.items():
            log = (self.folder / f"build-{release}/meson-logs/testlog.txt").read_text()
            self.assertIn(f"built for {version}, runs on {version}\n", log)

    def build_with_cmake(self):
        """Only the first step is under `softdpu run`."""
        self.write("version.c", PRINTS_VERSION)
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
            project(version C)
            find_package(softdpu REQUIRED)
            message(STATUS "DOCA is ${softdpu_DOCA_VERSION}")
            add_executable(version version.c)
            target_link_libraries(version PRIVATE softdpu::softdpu)""")
        cmake = shlex.quote(os.environ.get("CMAKE", "cmake"))
        self.assertIn(f"DOCA is {VERSIONS['3.1']}\n", self.output_of(
            f"softdpu run --doca-version 3.1 -- {cmake} -G Ninja -S . -B build"))
        self.output_of(f"{cmake} --build build")

    def test_a_cmake_build_folder_keeps_the_release_that_it_was_made_with(self):
        self.build_with_cmake()
        self.assertIn(f"built for {VERSIONS['3.1']},",
                      self.output_of("softdpu run -- build/version"))

    def test_a_program_that_cmake_built_remembers_where_the_library_is(self):
        self.build_with_cmake()
        self.assertIn("built for", self.output_of("build/version"))


class Faults(PortTest):
    def test_lose_drops_only_the_frame_that_it_names(self):
        self.start_sorter(options="--fault frame=p0,nth=3,lose")
        wire, _ = self.attach("p0")
        frames = [frame(BACK_OUT, number) for number in range(1, 6)]
        for each in frames:
            wire.send(each)
        self.assertEqual([wire.recv(2048) for _ in range(4)], frames[:2] + frames[3:])


if __name__ == "__main__":
    unittest.main()

# SPDX-License-Identifier: Apache-2.0
"""dpacc, as docs/libraries/dpacc.md describes it."""

import unittest

from harness import ToolTest, shown_in

# The host prints what the kernel's add(2, 3) returns.
KERNEL, HOST = shown_in("libraries/dpa.md", "c")[:2]
DPACC = "softdpu run -- dpacc kernels.c -o out/kernels.a --app-name=my_app"


class Dpacc(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("kernels.c", KERNEL)
        self.write("host.c", HOST)
        (self.folder / "out").mkdir()

    def write_kernel(self, body, include="stdint.h"):
        self.write("kernels.c", f"#include <doca_dpa_dev.h>\n#include <{include}>\n"
                                f"__dpa_rpc__ uint64_t add(uint64_t a, uint64_t b) {{ {body} }}\n")

    def link(self, flags=""):
        self.build(self.folder / "host.c", "doca-dpa doca-common", f"out/kernels.a {flags}")

    def test_the_device_code_is_saved_where_the_variable_says(self):
        self.output_of(f"{DPACC} --keep-dir kept")
        self.link()
        self.assertEqual(self.output_of("./host", SOFTDPU_DPA_IMAGES="images"), "5\n")
        [saved], [built] = (self.folder / "images").iterdir(), self.folder.glob("kept/*.so")
        self.assertEqual(saved.read_bytes(), built.read_bytes())
        self.assertIn("kernels.c", self.output_of(f"readelf --debug-dump=decodedline {saved}"))

    def test_isystem_finds_a_header_that_mmd_leaves_out_of_the_depfile(self):
        self.write("own/own.h", "#include <vendor.h>\n")
        self.write("system/vendor.h", "#define BONUS 100\n")
        self.write_kernel("return a + b + BONUS;", include="own.h")
        self.output_of(f"{DPACC} -I own -isystem system --devicecc-options=-MMD")
        self.link()
        self.assertEqual(self.output_of("./host"), "105\n")
        rule = (self.folder / "out/kernels.d").read_text()
        self.assertRegex(rule, r"(?s)^out/kernels\.a: kernels\.c .*own/own\.h")
        self.assertNotIn("vendor.h", rule)

    def test_a_partial_build_is_refused(self):
        for flag in ("-c", "-E", "--gen-libs"):
            self.assertIn(f"unknown option '{flag}'", self.output_of(f"{DPACC} {flag}", status=1))
        self.assertEqual(list((self.folder / "out").iterdir()), [])

    def test_ubsan_sees_a_signed_overflow_only_with_fno_wrapv(self):
        def outcome(flags):
            self.output_of(DPACC, SOFTDPU_DPACC_FLAGS=f"-fsanitize=undefined {flags}")
            self.link("-fsanitize=undefined")
            return self.output_of("./host")

        self.write_kernel("int sum = INT32_MAX; sum += (int)a; return sum;")
        self.assertEqual(outcome(""), f"{-2**31 + 1}\n")
        self.assertRegex(outcome("-fno-wrapv"),
                         r"kernels\.c:3:\d+: runtime error: signed integer overflow")

    def test_the_manuals_b_sanitize_recipe_finds_a_kernels_overflow(self):
        self.write_kernel("char room[5] = {0}; return room[a + b];")
        self.write("meson.build", """project('app', 'c')
            archive = meson.current_build_dir() / 'kernels.a'
            run_command('dpacc', files('kernels.c'), '-o', archive, '--app-name=my_app',
                        check: true)
            executable('host', 'host.c', c_args: '-DDOCA_ALLOW_EXPERIMENTAL_API',
                       link_args: archive,
                       dependencies: [dependency('doca-dpa'), dependency('doca-common')])""")
        [recipe] = [line for line in "".join(shown_in("libraries/dpacc.md", "sh")).splitlines()
                    if "-Db_sanitize" in line]
        self.shell(f'eval "$(softdpu env)"; {recipe}; ninja -C build')
        self.assertRegex(self.output_of("build/host", status=1),
                         r"AddressSanitizer: stack-buffer-overflow \S*kernels\.c:3\S* in add")


if __name__ == "__main__":
    unittest.main()

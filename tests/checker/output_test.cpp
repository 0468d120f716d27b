// SPDX-License-Identifier: Apache-2.0
// What a finding says, of programs built in the ways that users build them.

#include "programs.hpp"

namespace softdpu::test {
namespace {

const std::string through_a_header = R"(static inline int take(void) {
  return doca_buf_inventory_buf_get_by_addr(NULL, NULL, NULL, 0, NULL);
}
int main(void) {
  return take() == 0;
})";

TEST(Place, IsTheUsersLineWhateverIsInlined) {
  for (const char* compile : {"gcc -g", "gcc -g -O2", "gcc -gdwarf-4 -O2", "clang -g -O2"}) {
    const Outcome outcome = run({build_program("app", through_a_header, compile)});
    EXPECT_THAT(outcome.err,
                ContainsRegex("is NULL\n  at take \\([^ ]*app.c:2\\)\n"
                              "    from main \\([^ ]*app.c:5\\)\n  rule argument.null"))
        << compile;
  }
}

TEST(Place, ComesFromASeparateDebugFileOrElseFromTheSymbolsOrElseIsAnOffset) {
  const std::string app = build_program("app", through_a_header);
  ASSERT_EQ(shell("objcopy --only-keep-debug app app.debug;"
                  "objcopy -g --add-gnu-debuglink=app.debug app")
                .status,
            0);
  EXPECT_THAT(run({app}).err, HasSubstr("app.c:2)\n"));
  ASSERT_EQ(shell("mv app.debug kept").status, 0);
  EXPECT_THAT(run({app}).err, ContainsRegex("  at take \\(app\\+0x[0-9a-f]+\\)\n    from main "));
  const Outcome stripped = shell(R"sh(strip app; offset=$(./app 2>&1 | sed -n 's/^  at app+//p')
                                      addr2line -i -e kept "$offset")sh");
  EXPECT_THAT(stripped.out, HasSubstr("app.c:2"));
}

TEST(Place, IsFoundInCodeThatWasLoadedLaterOnASmallStack) {
  build_program("plugin", "\n\nvoid* work(void* unused) { doca_pe_destroy(NULL); return 0; }",
                "gcc -g", "-shared");
  const std::string app = build_program("app", R"(#include <pthread.h>
int main(int argc, char** argv) {
  doca_pe_progress(NULL);
  pthread_attr_t small;
  pthread_t thread;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  pthread_create(&thread, &small, dlsym(dlopen(argv[1], RTLD_NOW), "work"), NULL);
  return pthread_join(thread, NULL);
})");
  const Outcome outcome = run({app, scratch() / "plugin"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, ContainsRegex("  at work \\([^ ]*plugin.c:3\\)\n  rule"));
}

TEST(Repeats, AreCountedForEachLineAndSummarizedAtExit) {
  const std::string app = build_program("app", R"(int main(void) {
  for (int i = 0; i < 100000; ++i) doca_pe_progress(NULL);
  doca_pe_progress(NULL); doca_pe_progress(NULL);
  doca_pe_progress(NULL);
})");
  const std::string report = scratch() / "report";
  const Outcome outcome = run({app}, {"SOFTDPU_REPEATS=", "SOFTDPU_REPORT=" + report});
  EXPECT_EQ(occurrences(outcome.err, "\n  rule handle.null"), 3);
  EXPECT_THAT(outcome.err,
              ContainsRegex("\n  100000 times: handle.null in doca_pe_progress at main "
                            "\\([^ ]*app.c:2\\)\n  2 times: [^\n]*app.c:3\\)\n$"));
  EXPECT_EQ(query_report(report, "f['type'], f['place']['line'], f.get('count')"),
            "finding 2 None\nfinding 3 None\nfinding 4 None\nrepeats 2 100000\nrepeats 3 2\n");
}

/// main() returns while a thread's finding is on its way to stderr. The finding goes on once the
/// main thread sleeps, or with an argument never.
const std::string exits_during_a_finding = R"c(#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
static atomic_int printing, leaving, stuck;
static int main_sleeps(void) {
  char stat[100] = "";
  const int file = open("/proc/self/stat", O_RDONLY);
  read(file, stat, sizeof stat - 1);
  close(file);
  return strstr(stat, ") S ") != NULL;
}
size_t fwrite(const void* text, size_t size, size_t count, void* stream) {
  printing = 1;
  while (stuck) pause();
  while (!leaving || !main_sleeps()) sched_yield();
  return write(2, text, count);
}
static void* make_a_mistake(void* unused) { doca_pe_progress(NULL); return NULL; }
int main(int argc, char** argv) {
  pthread_t thread;
  stuck = argc > 1;
  pthread_create(&thread, NULL, make_a_mistake, NULL);
  pthread_detach(thread);
  while (!printing) sched_yield();
  leaving = 1;
})c";

TEST(Exit, WaitsForAFindingThatAnotherThreadIsPrinting) {
  const Outcome outcome = run({build_program("app", exits_during_a_finding)});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("\n  rule handle.null"));
}

TEST(Exit, IsNotHeldForEverByAFindingThatCannotBePrinted) {
  const std::string report = scratch() / "stuck.jsonl";
  const Outcome outcome =
      run({build_program("app", exits_during_a_finding), "stuck"}, {"SOFTDPU_REPORT=" + report});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(query_report(report, "f['rule']"), "handle.null\n");
}

TEST(UsersText, StaysTextOnTheTerminalAndInTheReport) {
  const std::string app = build_program("app", R"(int main(int argc, char** argv) {
  struct doca_devinfo** list;
  uint32_t count;
  uint8_t equal;
  doca_devinfo_create_list(&list, &count);
  doca_devinfo_is_equal_pci_addr(list[0], argv[1], &equal);
  return doca_devinfo_destroy_list(list);
})");
  const std::string report = scratch() / "report";
  const Words reporting{"SOFTDPU_REPORT=" + report};
  EXPECT_THAT(run({app, "\x1b[2J\n\"\\ é \xc2\x9b \xff\xed\xa0\x80"}, reporting).err,
              HasSubstr(R"("\x1b[2J\x0a"\ é \xc2\x9b \xff\xed\xa0\x80" is no PCI address)"));
  EXPECT_EQ(query_report(report, "f['message']"),
            "\"\x1b[2J\n\"\\ é \xc2\x9b \\xff\\xed\\xa0\\x80\" is no PCI address\n");

  std::string every_byte;
  for (int byte = 1; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  EXPECT_THAT(run({app, every_byte}, reporting).err, testing::MatchesRegex("[ -~\n]*"));
  EXPECT_EQ(query_report(report, "f['version'], f['severity'], f['code'], f['program']"),
            "1 error DOCA_ERROR_INVALID_VALUE app\n1 error DOCA_ERROR_INVALID_VALUE app\n");
}

TEST(Leaks, AreNeitherWhatExitHandlersDestroyNorWhatAChildInherits) {
  const std::string app = build_program("app", R"(static struct doca_pe *first, *second, *own;
static pid_t parent;
static void at_exit(void) { if (getpid() == parent) doca_pe_destroy(first); }
__attribute__((destructor)) static void at_end(void) { if (getpid() == parent) doca_pe_destroy(second); }
int main(int argc, char** argv) {
  parent = getpid();
  atexit(at_exit);
  doca_pe_create(&first);
  doca_pe_create(&second);
  if (fork() != 0) return wait(NULL) < 0;
  if (argc > 1) doca_pe_create(&own);
})");
  EXPECT_EQ(run({app}).err, "");
  EXPECT_THAT(run({app, "leak"}).err,
              AllOf(HasSubstr("1 object was never destroyed"), HasSubstr("app.c:11)\n  rule")));
}

}  // namespace
}  // namespace softdpu::test

// SPDX-License-Identifier: Apache-2.0
// exit() from a signal handler, which finds our locks held.

#include <sys/syscall.h>

#include <csignal>

#include "doca/dma/copier.hpp"
#include "support/command.hpp"
#include "support/peer.hpp"
#include "support/system_calls.hpp"

namespace softdpu::test {
namespace {

[[maybe_unused]] constexpr int handlers_status = 42;

[[maybe_unused]] void exit_on(int signal) {
  std::signal(signal, [](int) { std::exit(handlers_status); });
}

#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)  // whose own exits allocate
SOFTDPU_PEER(is_interrupted_while_copying) {
  Copier copier;
  Bytes memory(16);
  const Mmap mmap = started_mmap(copier.dev.get(), memory);
  copier.log.endings.reserve(1);
  const auto copy = [&] { copier.copy(copier.source(mmap, 0, 8), copier.room(mmap, 8, 8)); };
  copy();
  exit_on(SIGALRM);
  ualarm(parent.receive<useconds_t>(), 0);
  for (;;) copy();
}

TEST(ExitInAHandler, EndsAProcessThatIsBusyAndTraced) {
  for (useconds_t delay = 200; delay < 2000; delay += 97) {
    Peer program(is_interrupted_while_copying,
                 {"SOFTDPU_TRACE=" + (scratch() / "trace.json").string()});
    program.send(delay);
    ASSERT_EQ(program.join(), handlers_status);
  }
}
#endif

#ifndef __SANITIZE_THREAD__  // whose own exit closes files
SOFTDPU_PEER(is_interrupted_while_closing_a_descriptor) {
  const Dev dev = open_device();
  std::optional<Engine> engine(std::in_place);
  engine->handle();
  exit_on(SIGSYS);
  filter_calls({SYS_close}, SECCOMP_RET_TRAP);
  engine.reset();
}

TEST(ExitInAHandler, EndsAProcessThatHoldsOneOfOurLocks) {
  EXPECT_EQ(Peer(is_interrupted_while_closing_a_descriptor, {"ASAN_OPTIONS=detect_leaks=0"}).join(),
            handlers_status);
}
#endif

}  // namespace
}  // namespace softdpu::test

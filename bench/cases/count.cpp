// SPDX-License-Identifier: Apache-2.0
// Both ends of a link in one process and on one thread, so that a message always takes the same
// instructions. The driver counts them with callgrind.

#include <sys/socket.h>

#include <memory>
#include <thread>

#include "cases.hpp"
#include "doca/comch_link.hpp"
#include "doca/rdma_link.hpp"

namespace softdpu::bench {
namespace {

/// No poll is wasted: each end runs until it has done its part of a window.
void pass_windows(Link& from, const Device& receiving, Link& to, size_t window, uint64_t count) {
  for (uint64_t sent = 0; sent < count; sent += window) {
    from.sender.send(window);
    while (to.receiver.received() < from.sender.wanted()) receiving.poll();
    receiving.poll();  // which acknowledges a single message
    from.sender.drain();
  }
}

/// callgrind knows it by this name.
extern "C" [[gnu::noinline]] void counted_block(const std::function<void()>& block) { block(); }

template <class Transport>
void count_over(Run& run) {
  const auto area = std::make_unique<SharedArea>();
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    fail_with_errno("make a socket pair");
  Run leader(run.settings, Role::leader, sockets[0], *area);
  Run follower(run.settings, Role::follower, sockets[1], *area);
  const Device sending(Side::host, Sees::both_sides), receiving(Side::dpu, Sees::both_sides);

  // The ends wait for one another as they are made and destroyed, which takes a second thread.
  std::unique_ptr<Transport> to;
  std::thread maker(
      [&] { to = std::make_unique<Transport>(follower, receiving, Traffic::leader_to_follower); });
  auto from = std::make_unique<Transport>(leader, sending, Traffic::leader_to_follower);
  maker.join();

  constexpr uint64_t messages = 1024;
  const size_t window = run.settings.window;
  for (size_t block = 0; block < run.settings.batches; ++block)
    counted_block([&] { pass_windows(*from, receiving, *to, window, messages); });
  run.figures() = follower.figures();
  run.figures().operations = to->receiver.received();

  std::thread destroyer([&] { to.reset(); });
  from.reset();
  destroyer.join();
}

}  // namespace

void comch_count(Run& run) { count_over<ComchLink>(run); }
void rdma_count(Run& run) { count_over<RdmaLink>(run); }

}  // namespace softdpu::bench

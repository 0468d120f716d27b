// SPDX-License-Identifier: Apache-2.0
// What `softdpu tunnel` becomes, once it has read its options.

#include <fmt/format.h>
#include <sys/signalfd.h>

#include <csignal>
#include <list>
#include <thread>

#include "base/check/report.hpp"
#include "base/os/thread.hpp"
#include "base/util/immortal.hpp"
#include "fabric/process/local_process.hpp"
#include "tunnel/tunnel.hpp"

namespace softdpu::tunnel {
namespace {

Fd catch_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM}) sigaddset(&signals, number);
  if (!is_ignored(SIGHUP)) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  signal(SIGPIPE, SIG_IGN);
  return Fd::open("catch signals", [&] { return signalfd(-1, &signals, SFD_CLOEXEC); });
}

class Program {
 public:
  explicit Program(const std::string& key_file) : key_(key_file) {}

  int listen_at(const std::string& where) {
    constexpr size_t most_callers = 256;
    const Socket listener = Socket::listen(where);
    announce("listening on " + listener.own_address());
    for (std::array<pollfd, 2> own{{{stop_.get(), POLLIN, 0}, {listener.fd(), POLLIN, 0}}};
         own[0].revents == 0;) {
      tunnel_->serve(own);
      const size_t meetings = count_meetings();
      if (own[1].revents == 0) continue;
      Socket caller = listener.accept();
      if (caller.fd() < 0 || meetings >= most_callers) continue;
      const std::string failure = "refused the caller at " + caller.far_address();
      start_meeting(failure, true,
                    [caller = std::move(caller)]() mutable { return std::move(caller); });
    }
    return finish(true);
  }

  int connect_to(const std::string& where) {
    start_meeting("cannot make a tunnel to " + where, false,
                  [where] { return Socket::connect(where); });
    for (pollfd own{stop_.get(), POLLIN, 0};
         own.revents == 0 && (count_meetings() != 0 || tunnel_->has_links());)
      tunnel_->serve({&own, 1});
    return finish(!a_meeting_failed_.load() && !tunnel_->has_lost_a_link());
  }

 private:
  struct Meeting {
    std::thread thread;
    std::atomic<bool> is_over{false};  // its thread sets it, after all else that it does
  };

  /// On a thread of its own, so that a slow caller or a stranger holds up no link.
  template <class Open>
  void start_meeting(const std::string& failure, bool has_listened, Open open) {
    Meeting& meeting = meetings_.emplace_back();
    meeting.thread =
        start_thread("softdpu-meeting", [=, this, &meeting, open = std::move(open)]() mutable {
          try {
            tunnel_->add(meet(open(), key_, has_listened));
          } catch (const std::exception& error) {
            print_note(fmt::format("{}: {}", failure, error.what()));
            a_meeting_failed_.store(true);
          }
          meeting.is_over.store(true);
        });
  }

  /// Also joins the threads of those that are over, which gives their stacks back.
  size_t count_meetings() {
    meetings_.remove_if([](Meeting& meeting) {
      if (!meeting.is_over.load()) return false;
      meeting.thread.join();
      return true;
    });
    return meetings_.size();
  }

  int finish(bool succeeded) {
    tunnel_->close();
    if (count_meetings() == 0) return succeeded ? 0 : 1;
    // UCX's and OpenSSL's exit handlers must not run under a meeting.
    fabric::LocalProcess::get().directory().leave();
    _exit(succeeded ? 0 : 1);
  }

  const Key key_;
  const Fd stop_ = catch_stop_signals();
  const std::shared_ptr<Tunnel> tunnel_ = std::make_shared<Tunnel>();
  std::list<Meeting> meetings_;
  std::atomic<bool> a_meeting_failed_{false};
};

}  // namespace
}  // namespace softdpu::tunnel

int main(int argc, char** argv) try {
  using namespace softdpu;
  if (argc != 4) throw std::runtime_error("this program is run by `softdpu tunnel`");
  static Immortal<tunnel::Program> program(argv[3]);
  return std::string_view(argv[1]) == "listen" ? program->listen_at(argv[2])
                                               : program->connect_to(argv[2]);
} catch (const std::exception& error) {
  softdpu::print_note(error.what());
  return 1;
}

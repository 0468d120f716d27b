// SPDX-License-Identifier: Apache-2.0
#include "base/trace/trace_writer.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/api/settings.hpp"
#include "base/check/report.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/os/signals.hpp"
#include "base/os/wait.hpp"
#include "base/util/text.hpp"

namespace softdpu::trace {
namespace {

constexpr auto gathering_time = std::chrono::milliseconds(20);
constexpr size_t most_gathered_bytes = size_t{256} << 20;

std::string naming_event(const char* what, std::string_view name) {
  return fmt::format(R"("ph":"M","name":"{}","args":{{"name":{}}})", what, json_string(name));
}

}  // namespace

Writer& Writer::get() {
  Writer* writer = PerProcess<Writer>::current();
  return writer ? *writer : PerProcess<Writer>::start("softdpu-trace", settings().trace);
}

Writer::Writer(const std::string& path) : process_(getpid()), file_(path) {
  const NodeNumber node = settings().node;
  add_locked(process_,
             naming_event("process_name",
                          fmt::format("{} ({}{})", program_invocation_short_name,
                                      node == NodeNumber{0} ? "" : fmt::format("node {}, ", node),
                                      side_name(settings().side))));
}

void Writer::add(std::string_view members) {
  thread_local const Writer* named_in = nullptr;
  thread_local int thread = 0;
  const Lock lock(mutex_);
  if (std::exchange(named_in, this) != this) {
    thread = gettid();
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    add_locked(thread, naming_event("thread_name", name.data()));
  }
  add_locked(thread, members);
}

void Writer::add_locked(int thread, std::string_view members) {
  if (events_.size() > most_gathered_bytes) return void(++dropped_);
  if (events_.empty()) has_events_.notify_one();
  const std::string event =
      fmt::format(",\n{{\"pid\":{},\"tid\":{},{}}}", process_, thread, members);
  if (events_.size() + event.size() > events_.capacity()) {
    // Growing holds malloc's lock, which an exit() in a signal handler may need.
    const AsyncSignalsBlocked blocked;
    events_.reserve(2 * (events_.size() + event.size()));
  }
  events_ += event;
  ++added_;
}

void Writer::serve() {
  for (;;) {
    {
      Lock lock(mutex_);
      has_events_.wait(lock, [this]() SOFTDPU_REQUIRES(mutex_) { return !events_.empty(); });
    }
    do {
      std::this_thread::sleep_for(gathering_time);
    } while (!try_flush());
  }
}

/// False if another process holds the file.
bool Writer::try_flush() {
  const Lock file_lock(file_mutex_);
  uint64_t taken = 0;
  for (int batch = 0; batch < 2; ++batch) {  // what an earlier try left, then what is new
    try {
      if (!unwritten_.empty() && !failed_ && !file_.try_add(unwritten_)) return false;
    } catch (const std::exception& error) {
      failed_ = true;
      print_note(fmt::format("{}; the rest of this process is not traced", error.what()));
    }
    unwritten_.clear();
    const Lock lock(mutex_);
    if (batch == 1) break;
    unwritten_.swap(events_);
    taken = added_;
  }
  flushed_ = taken;
  return true;
}

/// Leaves the last events to the writer's thread, and gives up if the thread that a signal has
/// interrupted holds what that one needs.
void Writer::await_flush() const {
  const uint64_t wanted = added_;
  const auto give_up = Clock::now() + 10 * gathering_time;
  for (Backoff backoff; flushed_ < wanted && Clock::now() < give_up;) backoff.pause();
}

void Writer::flush_at_exit() {
  Writer* writer = PerProcess<Writer>::current();
  if (!writer) return;
  if (in_signal_handler()) return writer->await_flush();
  // The process that holds the file may be stopped in a debugger.
  const auto give_up = Clock::now() + std::chrono::seconds(5);
  for (Backoff backoff; !writer->try_flush(); backoff.pause()) {
    if (Clock::now() < give_up) continue;
    return print_note("the trace lacks this process's last events: another holds the file");
  }
  const Lock lock(writer->mutex_);
  if (writer->dropped_ == 0) return;
  print_note(fmt::format("the trace lacks {} events, which came faster than the file took them",
                         writer->dropped_));
}

}  // namespace softdpu::trace

// SPDX-License-Identifier: Apache-2.0
#include "base/check/findings.hpp"

#include <pthread.h>

#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "base/check/check_settings.hpp"
#include "base/check/finding.hpp"
#include "base/check/finding_output.hpp"
#include "base/check/report_listener.hpp"
#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"
#include "base/util/text.hpp"

namespace softdpu {
namespace {

std::atomic<ReportListener> report_listener{nullptr};
std::atomic<pid_t> process_with_findings{0};

/// Tells a repeat without reading debug information: the rule's id, a hash of the call, two
/// addresses.
using Sighting = std::tuple<const char*, size_t, CodeAddress, CodeAddress>;
/// One source line may have many addresses. The id, the hash, the place as text.
using SourceSighting = std::tuple<std::string, size_t, std::string>;

struct Tally {
  Finding first;
  uint64_t count = 0;
};

struct FindingLog {
  FindingLog();
  Mutex mutex;
  std::deque<Tally> tallies SOFTDPU_GUARDED_BY(mutex);
  std::map<Sighting, Tally*> by_address SOFTDPU_GUARDED_BY(mutex);
  std::map<SourceSighting, Tally*> by_line SOFTDPU_GUARDED_BY(mutex);
  /// The threads that are describing or printing a finding.
  unsigned writers SOFTDPU_GUARDED_BY(mutex) = 0;
  std::condition_variable writer_left;
};

FindingLog& finding_log() {
  static Immortal<FindingLog> instance;
  return *instance;
}

FindingLog::FindingLog() {
  pthread_atfork([] { finding_log().mutex.lock(); }, [] { finding_log().mutex.unlock(); },
                 [] {  // a child answers for its own findings only
                   FindingLog& log = finding_log();
                   log.mutex.assume_held();
                   log.by_address.clear();
                   log.by_line.clear();
                   log.tallies.clear();
                   log.writers = 0;
                   log.mutex.unlock();
                 });
}

/// While one lives, wait_for_writers() waits.
class Writer {
 public:
  Writer() {
    const Lock lock(log_.mutex);
    ++log_.writers;
  }
  ~Writer() {
    const Lock lock(log_.mutex);
    --log_.writers;
    log_.writer_left.notify_all();
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

 private:
  FindingLog& log_ = finding_log();
};

/// "send task #3" and "send task #4" are the same call.
size_t hash_of_call(std::string_view call) {
  return std::hash<std::string_view>{}(call.substr(0, call.find('#')));
}

/// The second address tells apart the callers of a header's function that was not inlined.
Sighting sighting_of(Call where, const Stack* given, const Rule& rule) {
  Stack nearest;
  if (given) {
    for (const CodeAddress address : given->addresses()) {
      if (is_programs(address)) nearest.push(address);
    }
  } else {
    nearest = is_programs(where.caller) ? Stack(where.caller) : Stack::of_program(2);
  }
  const auto at = [&](size_t depth) {
    return depth < nearest.addresses().size() ? nearest.addresses()[depth] : CodeAddress::none;
  };
  return {rule.id, hash_of_call(where.function), at(0), at(1)};
}

bool count_repeat(const Sighting& sighting) {
  FindingLog& log = finding_log();
  const Lock lock(log.mutex);
  const auto known = log.by_address.find(sighting);
  if (known != log.by_address.end()) ++known->second->count;
  return known != log.by_address.end();
}

/// Returns whether it is the first at its source line.
bool count_new(const Sighting& sighting, const Finding& finding) {
  FindingLog& log = finding_log();
  const std::string place = finding.frames.empty() ? "" : finding.frames.front().text();
  const Lock lock(log.mutex);
  Tally*& tally = log.by_line[{finding.rule.id, hash_of_call(finding.call), place}];
  if (!tally) tally = &log.tallies.emplace_back(Tally{finding});
  log.by_address.emplace(sighting, tally);
  process_with_findings.store(getpid());
  return ++tally->count == 1;
}

/// Better a finding without its lines than none.
std::vector<Frame> frames_if_possible(const Stack& stack) try {
  return program_frames(stack);
} catch (const std::exception&) {
  return {};
}

}  // namespace

void set_report_listener(ReportListener listener) { report_listener.store(listener); }

void findings::add(Call where, const Stack* stack, const char* outcome,
                   const Status::Breach& breach) {
  const CheckSettings& settings = check_settings();
  const Rule& rule = breach.rule;
  if (std::ranges::count(settings.allowed, std::string_view(rule.id)) != 0) return;
  const Sighting sighting = sighting_of(where, stack, rule);
  if (!settings.prints_repeats && count_repeat(sighting)) return;

  std::optional<Writer> writer(std::in_place);
  if (!outcome) outcome = rule.code == DOCA_SUCCESS ? "warning" : error_name(rule.code);
  Finding finding{rule, where.function, outcome, breach.found,
                  frames_if_possible(stack ? *stack : Stack::of_program(Stack::capacity))};
  for (const Status::Note& note : breach.notes) {
    finding.related.push_back({note.what, frames_if_possible(Stack(note.place))});
  }
  if (!count_new(sighting, finding) && !settings.prints_repeats) return;

  // The files come first: whoever kills the process on seeing the text must not lose the finding.
  append_to_reports(finding.json());
  write_to_stderr(finding.text());
  writer.reset();  // the listener runs the program's code, which may call exit()
  if (const ReportListener listener = report_listener.load()) {
    listener(printable(finding.call).c_str(), rule, printable(finding.message).c_str());
  }
}

void findings::wait_for_writers() {
  // A writer may be stuck on a full pipe, or on a lock that the exiting thread holds.
  constexpr std::chrono::seconds limit{2};
  FindingLog& log = finding_log();
  Lock lock(log.mutex);
  log.writer_left.wait_for(lock, limit, [&] {
    log.mutex.assume_held();
    return log.writers == 0;
  });
}

bool findings::any() { return process_with_findings.load() == getpid(); }

void findings::summarize() {
  FindingLog& log = finding_log();
  std::string text, json;
  {
    const Lock lock(log.mutex);
    for (const auto& [finding, count] : log.tallies) {
      if (count < 2 || check_settings().prints_repeats) continue;
      text += finding.repeats_text(count);
      json += finding.repeats_json(count);
    }
  }
  if (!text.empty()) {
    append_to_reports(json);
    write_to_stderr("softdpu: these findings were printed once, but repeated:\n" + text);
  }
}

}  // namespace softdpu

#include "base/finding.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/check_settings.hpp"
#include "base/fd.hpp"
#include "base/scarcity.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"

namespace softdpu {
namespace {

constexpr int report_version = 1;
constexpr size_t printed_frames = 6;

std::string string_or_null(const std::string& text) {
  return text.empty() ? "null" : json_string(text);
}

std::string frame_json(const Frame& frame) {
  return fmt::format(R"({{"function":{},"file":{},"line":{},"module":{},"offset":"{:#x}"}})",
                     string_or_null(frame.function), string_or_null(frame.file),
                     frame.file.empty() ? "null" : std::to_string(frame.line),
                     string_or_null(frame.module), frame.offset);
}

std::string place_json(const std::vector<Frame>& frames) {
  return frames.empty() ? "null" : frame_json(frames.front());
}

std::string related_json(const Finding::Related& related) {
  return fmt::format(R"({{"what":{},"place":{}}})", json_string(related.what),
                     place_json(related.frames));
}

template <class Item>
std::string array_json(const std::vector<Item>& items, std::string (*item_json)(const Item&)) {
  std::string out = "[";
  for (const Item& item : items) out += (out.size() > 1 ? "," : "") + item_json(item);
  return out + "]";
}

std::string common_json(const char* type, const Finding& finding) {
  const bool warning = finding.rule.code == DOCA_SUCCESS;
  return fmt::format(
      R"("version":{},"type":"{}","rule":{},"severity":"{}","call":{},"place":{},"pid":{},"program":{})",
      report_version, type, json_string(finding.rule.id), warning ? "warning" : "error",
      json_string(finding.call), place_json(finding.frames), getpid(),
      json_string(program_invocation_short_name));
}

std::string at_place(const std::vector<Frame>& frames) {
  return frames.empty() ? "" : " at " + printable(frames.front().text());
}

/// A pipe without a reader is refused; a full one is waited for.
int open_report(const std::string& path, int flags) {
  const int fd =
      open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags, 0666);
  if (fd >= 0) fcntl(fd, F_SETFL, O_APPEND);
  return fd;
}

/// Half a line would spoil the next one too. It stays if another process has added since.
void take_back(int fd, off_t length) {
  const off_t end = lseek(fd, 0, SEEK_CUR);
  if (length == 0 || end < length || end != lseek(fd, 0, SEEK_END)) return;
  [[maybe_unused]] const int refused = ftruncate(fd, end - length);
}

/// These return 0 or an error number.
int write_lines(int fd, std::string_view lines) {
  if (fd < 0) return errno;
  for (size_t done = 0; done < lines.size();) {
    const ssize_t written = write(fd, &lines[done], lines.size() - done);
    if (written > 0) done += written;
    if (written >= 0 || errno == EINTR) continue;
    const int error = errno;
    take_back(fd, static_cast<off_t>(done));
    return error;
  }
  return 0;
}

/// The file is opened each time, since programs close descriptors that they do not know. Running
/// out of them is a finding too.
int append_to(const std::string& path, int flags, std::string_view lines) {
  const Fd file = Fd::try_open([&] { return open_report(path, flags); });
  int error = write_lines(file.get(), lines);
  if (error == EMFILE) {
    with_a_spare_descriptor([&] { error = write_lines(open_report(path, flags), lines); });
  }
  return error;
}

bool append_or_complain(const std::string& path, int flags, const std::string& lines) {
  static std::atomic<bool> complained{false};
  const int error = append_to(path, flags, lines);
  if (error != 0 && !complained.exchange(true)) {
    write_to_stderr(fmt::format("softdpu: cannot add findings to {}: {}{}\n", printable(path),
                                std::generic_category().message(error), limits_behind(error)));
  }
  return error == 0;
}

std::atomic<pid_t> process_that_lost_a_copy{0};

}  // namespace

std::string Finding::text() const {
  std::string out =
      fmt::format("softdpu: {}: {}: {}\n", printable(call), outcome, printable(message));
  for (size_t depth = 0; depth < std::min(frames.size(), printed_frames); ++depth) {
    out += fmt::format("  {} {}\n", depth == 0 ? "at" : "  from", printable(frames[depth].text()));
  }
  for (const Related& other : related) {
    out += fmt::format("  - {}{}\n", printable(other.what), at_place(other.frames));
  }
  return out + fmt::format("  rule {}: {}\n", rule.id, rule.advice);
}

std::string Finding::json() const {
  return fmt::format(R"({{{},"code":{},"message":{},"advice":{},"stack":{},"related":{}}})"
                     "\n",
                     common_json("finding", *this),
                     outcome == "warning" ? "null" : json_string(outcome), json_string(message),
                     json_string(rule.advice), array_json(frames, frame_json),
                     array_json(related, related_json));
}

std::string Finding::repeats_text(uint64_t count) const {
  return fmt::format("  {} times: {} in {}{}\n", count, rule.id, printable(call), at_place(frames));
}

std::string Finding::repeats_json(uint64_t count) const {
  return fmt::format("{{{},\"count\":{}}}\n", common_json("repeats", *this), count);
}

void write_to_stderr(const std::string& lines) {
  const WriteSignalGuard may_be_closed_or_full;
  std::fwrite(lines.data(), 1, lines.size(), stderr);
}

void append_to_reports(const std::string& lines) {
  const WriteSignalGuard may_be_closed_or_full;
  const CheckSettings& settings = check_settings();
  for (const std::string& copy : settings.report_copies) {
    if (!append_or_complain(copy, 0, lines)) process_that_lost_a_copy.store(getpid());
  }
  if (!settings.report.empty()) append_or_complain(settings.report, O_CREAT, lines);
}

bool launcher_missed_a_finding() { return process_that_lost_a_copy.load() == getpid(); }

}  // namespace softdpu

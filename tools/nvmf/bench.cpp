// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/bench.hpp"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "nvme/host/discovery.hpp"
#include "units.hpp"

namespace softdpu::nvmf::tool {
namespace {

constexpr std::array percentiles{50.0, 90.0, 99.0, 99.9, 99.99};

std::atomic<bool> interrupted;  // set by the signal handler

/// The first signal ends the run with its results; the second ends the process.
void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

double seconds_in(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

double rate(uint64_t count, Clock::duration time) {
  return time.count() > 0 ? static_cast<double>(count) / seconds_in(time) : 0;
}

/// A line that is rewritten on a terminal. Elsewhere there is a line for each second.
class Progress {
 public:
  explicit Progress(const host::Workload& workload) : workload_(workload) {}
  Progress(const Progress&) = delete;
  ~Progress() {
    if (is_terminal_) std::fputs("\r\x1b[K", stderr);
  }

  void show(const host::Tally& tally) {
    const Clock::duration passed = tally.elapsed - shown_.elapsed;
    if (passed < std::chrono::milliseconds(is_terminal_ ? 250 : 1000)) return;
    const double iops = rate(tally.commands() - shown_.commands(), passed);
    const std::string line =
        fmt::format("{:5.1f} of {:g} s  {:9.0f} IOPS  {}/s", seconds_in(tally.elapsed),
                    seconds_in(workload_.duration), iops, size_text(iops * workload_.block_size));
    std::fputs((is_terminal_ ? "\r" + line + "\x1b[K" : line + '\n').c_str(), stderr);
    shown_ = tally;
  }

 private:
  const host::Workload& workload_;
  const bool is_terminal_ = isatty(STDERR_FILENO);
  host::Tally shown_;
};

std::string as_json(const host::Workload& workload, const Pattern& pattern,
                    const host::Measurement& result) {
  const auto microseconds = [](std::chrono::nanoseconds time) {
    return static_cast<double>(time.count()) / 1e3;
  };
  nlohmann::ordered_json latency{{"min", microseconds(result.latencies.least())},
                                 {"mean", microseconds(result.latencies.mean())}};
  for (const double percent : percentiles) {
    latency[fmt::format("p{:g}", percent)] = microseconds(result.latencies.percentile(percent));
  }
  latency["max"] = microseconds(result.latencies.most());
  const double iops = rate(result.tally.commands(), result.tally.elapsed);
  const nlohmann::ordered_json report{{"pattern", pattern.name},
                                      {"read_percent", workload.read_percent},
                                      {"block_size", workload.block_size},
                                      {"depth", workload.depth},
                                      {"queues", workload.queues},
                                      {"offset", workload.extent.offset},
                                      {"length", workload.extent.length},
                                      {"seconds", seconds_in(result.tally.elapsed)},
                                      {"reads", result.tally.reads},
                                      {"writes", result.tally.writes},
                                      {"iops", iops},
                                      {"bytes_per_second", iops * workload.block_size},
                                      {"latency_us", latency},
                                      {"verify", workload.verify},
                                      {"verified_bytes", result.verified_bytes},
                                      {"unchecked_bytes", result.unchecked_bytes}};
  return report.dump(2) + '\n';
}

std::string as_text(const host::Workload& workload, const Pattern& pattern,
                    const host::Measurement& result) {
  const double iops = rate(result.tally.commands(), result.tally.elapsed);
  std::string text = fmt::format(
      "{}, {} blocks, depth {} on {} queue{}, {:.2f} s\n"
      "  IOPS        {:.0f}\n"
      "  throughput  {}/s\n"
      "  commands    {} reads, {} writes\n"
      "  latency     min {}, mean {}, max {}\n",
      pattern.name, size_text(workload.block_size), workload.depth, workload.queues,
      workload.queues == 1 ? "" : "s", seconds_in(result.tally.elapsed), iops,
      size_text(iops * workload.block_size), result.tally.reads, result.tally.writes,
      latency_text(result.latencies.least()), latency_text(result.latencies.mean()),
      latency_text(result.latencies.most()));
  for (const double percent : percentiles) {
    text +=
        fmt::format("    p{:<9g}{}\n", percent, latency_text(result.latencies.percentile(percent)));
  }
  if (workload.verify) {
    text += fmt::format("  verified    {}, all correct\n",
                        size_text(static_cast<double>(result.verified_bytes)));
  }
  if (result.unchecked_bytes > 0) {
    text += fmt::format("  unchecked   {}, read from blocks that had not been written\n",
                        size_text(static_cast<double>(result.unchecked_bytes)));
  }
  return text;
}

}  // namespace

void bench(const HostOptions& options, const BenchOptions& shape) {
  host::Controller controller(host::with_subsystem(options.destination));
  const host::Namespace space = controller.choose_namespace(options.nsid);
  const Pattern& pattern = shape.pattern;
  const uint32_t usual_percent = !pattern.writes ? 100 : pattern.reads ? 50 : 0;
  const host::Workload workload{
      .random = pattern.random,
      .read_percent = shape.read_percent.value_or(usual_percent),
      .block_size = shape.block_size.value_or(std::max(space.block_size, page_size)),
      .depth = shape.depth,
      .queues = shape.queues,
      .duration = shape.duration,
      .verify = shape.verify,
      .extent = host::Extent::within(space, options.offset, options.length)};
  host::check_workload(workload, controller, space);
  if (workload.writes()) {
    fmt::print(stderr, "warning: {} destroys the data in bytes {} to {} of namespace {} of {}\n",
               pattern.name, workload.extent.offset, workload.extent.end() - 1, space.id,
               printable(controller.destination().subsystem_nqn));
  }

  catch_interrupts();
  const host::Measurement result = [&] {
    Progress progress(workload);
    return host::bench(controller, space, workload, [&](const host::Tally& tally) {
      progress.show(tally);
      return !interrupted;
    });
  }();
  print((options.json ? as_json : as_text)(workload, pattern, result));
}

}  // namespace softdpu::nvmf::tool

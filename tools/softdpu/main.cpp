// The softdpu command.

#include <doca_version.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstring>

#include "base/check_settings.hpp"
#include "base/status.hpp"
#include "base/text.hpp"
#include "checker_options.hpp"
#include "device_table.hpp"
#include "environment.hpp"
#include "link_sdk.hpp"
#include "nvmf.hpp"
#include "strict_run.hpp"
#include "top.hpp"

namespace softdpu::command {
namespace {

// The last two are the shell's.
enum ExitStatus { failed = 1, bad_usage = 2, cannot_execute = 126, not_found = 127 };

constexpr const char* examples = R"text(Examples:
  softdpu run -- meson setup build && softdpu run -- ninja -C build
  softdpu run --side dpu -- ./server -p 03:00.0 -r b1:00.0 &
  softdpu run -- ./client -p b1:00.0
  softdpu run --verbs -- ibv_devinfo
  softdpu run --strict --report findings.jsonl -- ctest
  eval "$(softdpu env --side dpu)")text";

std::string is_path(const std::string& path) {
  return path.empty() || path == "--" ? "a path is needed" : "";
}

void add_fabric_option(CLI::App& app, Options& options) {
  app.add_option("--fabric", options.fabric,
                 "Processes that share it see each other (SOFTDPU_FABRIC). Default: one per user")
      ->check(is_path)
      ->type_name("DIR");
}

void add_shared_options(CLI::App& app, Options& options) {
  app.add_option("--side", options.side,
                 "Whose devices a program sees, and which side a build is for (SOFTDPU_SIDE). "
                 "Default: host")
      ->check(CLI::IsMember({"host", "dpu", "both"}).description(""))
      ->type_name("host|dpu|both");
  add_fabric_option(app, options);
  app.add_option("--profile", options.profile,
                 "Device names, PCI addresses and limits (SOFTDPU_PROFILE)")
      ->check(is_path)
      ->type_name("FILE");
  CLI::Option* verbs =
      app.add_flag("--verbs", options.verbs,
                   "Show softdpu's devices to the program's own verbs and rdma_cm calls");
  app.add_flag("--system-rdma", options.system_rdma,
               "Use this machine's RDMA devices for DOCA RDMA (SOFTDPU_RDMA=system)")
      ->excludes(verbs);
}

void add_checker_options(CLI::App& app, CheckerOptions& options) {
  app.add_flag("--strict", options.strict,
               "Make the costly checks too, and fail on any finding (SOFTDPU_STRICT=1)");
  app.add_option("--report", options.report,
                 "Write the findings of all processes as JSON lines (SOFTDPU_REPORT)")
      ->check(is_path)
      ->type_name("FILE");
  app.add_option("--allow", options.allowed, "Silence a rule; may be repeated (SOFTDPU_ALLOW)")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(rule_id_problem)
      ->type_name("RULE");
  app.add_option("--stall-after", options.stall_after,
                 "When a wait is a stall; 0 for never (SOFTDPU_STALL_AFTER). Default: 5")
      ->check(stall_delay_problem)
      ->type_name("SECONDS");
}

void add_debugging_options(CLI::App& app, Options& options) {
  app.add_option("--fault", options.faults,
                 "Make something fail, as in call=doca_mmap_start,nth=2,code=NO_MEMORY or "
                 "task=doca_dma_task_memcpy,delay=10ms or send=rdma,nth=100; may be repeated "
                 "(SOFTDPU_FAULT)")
      ->allow_extra_args(false)
      ->type_name("RULE");
  app.add_option("--chaos", options.chaos,
                 "Make the least convenient choices that are legal (SOFTDPU_CHAOS)")
      ->type_name("SEED");
  app.add_option("--trace", options.trace,
                 "Write one trace of all processes, for Perfetto (SOFTDPU_TRACE)")
      ->check(is_path)
      ->type_name("FILE");
}

CLI::App* add_top(CLI::App& app, Options& options, TopOptions& top_options) {
  CLI::App* top = app.add_subcommand("top", "Show the fabric's processes, queues and rates");
  add_fabric_option(*top, options);
  top->add_flag("--once", top_options.once, "Print once, and exit");
  top->add_flag("--json", top_options.json, "Print a line of JSON for each refresh");
  top->add_option("--interval", top_options.interval_seconds,
                  "The time between refreshes, over which rates are measured. Default: 1")
      ->check(CLI::Range(0.01, 3600.0).description(""))
      ->type_name("SECONDS");
  top->footer("Example:\n  softdpu top --once --json");
  return top;
}

/// How many words are ours. The rest is the command to run, and must not be interpreted at all.
int count_own_words(const CLI::App& run, int argc, char** argv) {
  if (argc < 2 || argv[1] != run.get_name()) return argc;
  int next = 2;
  while (next < argc && argv[next][0] == '-' && std::strcmp(argv[next], "--") != 0) {
    const CLI::Option* option = run.get_option_no_throw(argv[next++]);
    if (option && option->get_expected_min() > 0 && next < argc) ++next;
  }
  return next;
}

/// Becomes the program, which so gets our signals and gives our exit status.
int become(char** command) {
  execvp(command[0], command);
  const int error = errno;
  fmt::print(stderr, "softdpu: cannot run {}: {}\n", printable(command[0]), std::strerror(error));
  return error == ENOENT ? not_found : cannot_execute;
}

int print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw_errno("write the output");
  return 0;
}

int dispatch(int argc, char** argv) {
  Options options;
  CheckerOptions checker_options;
  TopOptions top_options;
  CLI::App app("A BlueField DPU in software: builds and runs DOCA programs with no card.",
               "softdpu");
  app.set_version_flag("--version",
                       "softdpu " SOFTDPU_VERSION " (DOCA API " DOCA_VERSION_STRING ")");
  app.require_subcommand(0, 1);
  CLI::App* run =
      app.add_subcommand("run", "Run a program or a build: softdpu run [OPTIONS] -- COMMAND...");
  CLI::App* env = app.add_subcommand("env", "Print the environment that `run` sets, for eval");
  CLI::App* devices = app.add_subcommand("devices", "List each side's devices, and how they pair");
  CLI::App* link = app.add_subcommand(
      "link-sdk", "Point /opt/mellanox/doca at this install; never replaces a real SDK");
  CLI::App* top = add_top(app, options, top_options);
  CLI::App* nvmf = app.add_subcommand("nvmf", "Serve files over NVMe-oF, or act as its host");
  for (CLI::App* subcommand : {run, env, devices}) add_shared_options(*subcommand, options);
  for (CLI::App* subcommand : {run, env}) {
    add_checker_options(*subcommand, checker_options);
    add_debugging_options(*subcommand, options);
  }
  app.footer(examples);
  run->footer(examples);

  if (argc > 1 && argv[1] == nvmf->get_name()) {
    std::string program = prepare_nvmf({argv + 2, argv + argc});
    argv[1] = program.data();
    return become(argv + 1);
  }

  const int own_words = count_own_words(*run, argc, argv);
  char** command = argv + own_words;
  if (*command && std::strcmp(*command, "--") == 0) ++command;
  try {
    app.parse(own_words, argv);
    if (*run && !*command) throw CLI::RequiredError("A command to run, after --,");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }

  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return bad_usage;
  }
  if (*link) return print(link_sdk(sdk_folder()));
  if (*top) {
    enter_environment(options);
    show_top(top_options);
    return 0;
  }
  Environment environment =
      *devices ? Environment{} : enter_checker(checker_options, run->parsed());
  environment.merge(enter_environment(options));
  if (*run && check_settings().fails_at_exit) return run_strictly([&] { return become(command); });
  if (*run) return become(command);
  return print(*env ? as_shell_commands(environment)
                    : device_table(fabric::profile(), settings().side));
}

}  // namespace
}  // namespace softdpu::command

int main(int argc, char** argv) try {
  return softdpu::command::dispatch(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "softdpu: %s\n", softdpu::printable(error.what()).c_str());
  return softdpu::command::failed;
}

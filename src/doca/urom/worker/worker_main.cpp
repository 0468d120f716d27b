// SPDX-License-Identifier: Apache-2.0
// The daemon starts doca_urom_worker with `--probe PATH`, or with WorkerArguments.

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "doca/urom/log.hpp"
#include "doca/urom/programs.hpp"
#include "doca/urom/worker/dispatcher.hpp"
#include "doca/urom/worker/exit_reporter.hpp"
#include "doca/urom/worker_arguments.hpp"

namespace softdpu::urom {
namespace {

/// Ends without running the file's destructors: it was never opened.
[[noreturn]] void probe_plugin(const std::string& path) {
  try {
    exit_report::write(exit_report::Kind::version, std::to_string(PluginFile::load(path).version));
  } catch (const std::exception& error) {
    exit_report::write(exit_report::Kind::failure, error.what());
  }
  _exit(EXIT_SUCCESS);
}

void serve_hosts(const WorkerArguments& arguments) {
  // A wrapper's child would not die with the daemon otherwise.
  if (arguments.wrapped) prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C reaches the daemon too, which lets its workers close their plugins.
  std::signal(SIGINT, SIG_IGN);
  doca_log_backend_create_standard();
  doca_log_level_set_global_lower_limit(arguments.log_level);
  doca_log_level_set_global_sdk_limit(arguments.sdk_log_level);

  Dispatcher dispatcher(arguments.id);
  for (const auto& [path, id] : arguments.plugins) {
    PluginFile file = PluginFile::load(path);
    if (!arguments.wrapped)
      exit_report::record_crashes();  // a debugger or valgrind tells of them itself
    dispatcher.open(std::move(file), id);
  }
  dispatcher.serve(arguments.ticket);
}

}  // namespace
}  // namespace softdpu::urom

int softdpu_urom_worker_main(int argc, char** argv) {
  using namespace softdpu::urom;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool daemon_reads = exit_report::open();
  if (words.size() == 2 && words[0] == "--probe") probe_plugin(words[1]);
  const auto arguments = WorkerArguments::parse(words);
  if (!arguments) {
    std::fputs("doca_urom_worker: this is for doca_urom_daemon to run\n", stderr);
    return 2;
  }
  try {
    serve_hosts(*arguments);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    if (!daemon_reads) UROM_LOG(ERROR, "{}", error.what());
    exit_report::write(exit_report::Kind::failure, error.what());
    return EXIT_FAILURE;
  }
}

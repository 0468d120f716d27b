// The daemon starts doca_urom_worker in one of two ways:
//
//   --probe PATH
//   --serve[-wrapped] TICKET ID LOG_LEVEL SDK_LOG_LEVEL PATH:PLUGIN_ID...

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "doca/urom/log.hpp"
#include "doca/urom/programs.hpp"
#include "doca/urom/worker/dispatcher.hpp"
#include "doca/urom/worker/last_words.hpp"

namespace softdpu::urom {
namespace {

constexpr size_t first_plugin_argument = 6;

/// Ends without running the file's destructors: it was never opened.
[[noreturn]] void probe_plugin(const std::string& path) {
  try {
    testament::write(testament::Kind::version, std::to_string(PluginFile::load(path).version));
  } catch (const std::exception& error) {
    testament::write(testament::Kind::failure, error.what());
  }
  _exit(EXIT_SUCCESS);
}

void serve_hosts(const std::vector<std::string>& arguments, bool wrapped) {
  // A wrapper's child would not die with the daemon otherwise.
  if (wrapped) prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C reaches the daemon too, which lets its workers close their plugins.
  std::signal(SIGINT, SIG_IGN);
  doca_log_backend_create_standard();
  doca_log_level_set_global_lower_limit(std::stoul(arguments[4]));
  doca_log_level_set_global_sdk_limit(std::stoul(arguments[5]));

  Dispatcher dispatcher(std::stoull(arguments[3]));
  for (size_t index = first_plugin_argument; index < arguments.size(); ++index) {
    const size_t colon = arguments[index].rfind(':');
    PluginFile file = PluginFile::load(arguments[index].substr(0, colon));
    if (!wrapped) testament::record_crashes();  // a debugger or valgrind tells of them itself
    dispatcher.open(std::move(file), std::stoull(arguments[index].substr(colon + 1)));
  }
  dispatcher.serve(std::stoull(arguments[2]));
}

}  // namespace
}  // namespace softdpu::urom

int softdpu_urom_worker_main(int argc, char** argv) {
  using namespace softdpu::urom;
  const std::vector<std::string> arguments(argv, argv + argc);
  const std::string mode = argc > 1 ? argv[1] : "";
  const bool daemon_reads = testament::open();
  if (mode == "--probe" && argc == 3) probe_plugin(arguments[2]);
  if (!mode.starts_with("--serve") || arguments.size() <= first_plugin_argument) {
    std::fputs("doca_urom_worker: this is for doca_urom_daemon to run\n", stderr);
    return 2;
  }
  try {
    serve_hosts(arguments, mode == "--serve-wrapped");
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    if (!daemon_reads) UROM_LOG(ERROR, "{}", error.what());
    testament::write(testament::Kind::failure, error.what());
    return EXIT_FAILURE;
  }
}

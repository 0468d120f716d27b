// SPDX-License-Identifier: Apache-2.0
// The softdpu command: does what its command line asks.

#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/check/check_settings.hpp"
#include "command_line.hpp"
#include "device_table.hpp"
#include "doctor.hpp"
#include "duration.hpp"
#include "install.hpp"
#include "link_sdk.hpp"
#include "nvmf.hpp"
#include "output.hpp"
#include "private_link.hpp"
#include "programs.hpp"
#include "strict_run.hpp"
#include "up/up.hpp"
#include "wait.hpp"
#include "wire/commands.hpp"

namespace softdpu::command {
namespace {

/// Becomes the program, which so gets our signals and gives our exit status.
int become(char* const* command) {
  setenv("SOFTDPU_RUN_PID", std::to_string(getpid()).c_str(), 1);
  return execute(command);
}

Environment enter_settings(const Request& request) {
  Environment environment = enter_checker(request.checker, request.verb != Verb::env);
  environment.merge(enter_environment(request.environment));
  return environment;
}

int run_program(const Request& request, char* const* command) {
  enter_settings(request);
  if (request.link_sdk) link_sdk_privately();
  if (!check_settings().fails_at_exit) return become(command);
  return run_strictly([&] { return become(command); });
}

int run_demo(const Request& request) {
  return run_program(request, as_argv({demo_program()}).data());
}

int run_nvmf(char** arguments) {
  char** end = arguments;
  while (*end) ++end;
  std::vector<std::string> words{prepare_nvmf({arguments, end})};
  words.insert(words.end(), arguments, end);
  return become(as_argv(words).data());
}

int run_cluster(const Request& request) {
  up::Plan plan = up::Plan::load(request.file);
  plan.timeout = parse_duration(request.timeout).value_or(plan.timeout);
  enter_settings(request);
  const auto run = [&] { return up::run_plan(plan, !request.environment.fabric.empty()); };
  // In a new process, which has none of the children that a shell may have left to this one.
  return (check_settings().fails_at_exit ? run_strictly : run_as_child)(run);
}

int run_tunnel(const Request& request) {
  setenv("SOFTDPU_NODE", "0", 1);  // it serves them all, and tunnels publish their names there
  enter_environment(request.environment);
  leave_verbs_preload();  // or UCX would take the software device for a way to the other machine
  // UCX reads these as it is loaded. It would print among the lines that scripts wait for.
  setenv("UCX_LOG_LEVEL", "error", 0);
  setenv("UCX_LOG_FILE", "stderr", 0);
  setenv("UCX_DEBUG_SIGNO", "0", 0);  // or it would take SIGHUP for itself
  // TCP needs no hooks on the allocator, and they crash under ThreadSanitizer.
  setenv("UCX_MEM_EVENTS", "no", 0);
  const auto& [listen, connect, key] = request.tunnel;
  const std::vector<std::string> words{sdk_folder() + "/libexec/softdpu-tunnel",
                                       listen.empty() ? "connect" : "listen", listen + connect,
                                       key};
  if (!std::filesystem::exists(words[0]))
    throw std::runtime_error(
        "this softdpu has no tunnel, as it was built without UCX (Debian: libucx-dev)");
  return become(as_argv(words).data());
}

int run_on_wire(const Request& request) {
  enter_environment(request.environment);
  switch (request.wire.verb) {
    case WireVerb::list: list_ends(request.wire); break;
    case WireVerb::send: send_file(request.wire); break;
    case WireVerb::capture: capture_to_file(request.wire); break;
    case WireVerb::socket: attach_socket(request.wire); break;
    case WireVerb::tap: return run_with_tap(request.wire, request.words);
    case WireVerb::cable: join_ends(request.wire); break;
    case WireVerb::flow_show: show_pipes(request.wire); break;
    case WireVerb::flow_trace: trace_file(request.wire); break;
  }
  return succeeded;
}

int fulfil(const Request& request) {
  switch (request.verb) {
    case Verb::run: return run_program(request, request.words);
    case Verb::demo: return run_demo(request);
    case Verb::doctor: return examine_machine(request.environment) ? succeeded : failed;
    case Verb::nvmf: return run_nvmf(request.words);
    case Verb::up: return run_cluster(request);
    case Verb::tunnel: return run_tunnel(request);
    case Verb::wire: return run_on_wire(request);
    case Verb::wait:
      enter_environment(request.environment);
      await_service(request.service,
                    parse_duration(request.timeout).value_or(std::chrono::minutes(1)));
      break;
    case Verb::env: print(as_shell_commands(enter_settings(request))); break;
    case Verb::link_sdk: print(link_sdk(request.samples)); break;
    case Verb::devices:
      enter_environment(request.environment);
      print(device_table(profile(), settings().side));
      break;
    case Verb::top:
      enter_environment(request.environment);
      show_top(request.top);
      break;
  }
  return succeeded;
}

}  // namespace
}  // namespace softdpu::command

int main(int argc, char** argv) try {
  using namespace softdpu::command;
  const auto read = read_command_line(argc, argv);
  const Request* request = std::get_if<Request>(&read);
  return request ? fulfil(*request) : std::get<ExitStatus>(read);
} catch (const std::exception& error) {
  std::fprintf(stderr, "softdpu: %s", softdpu::command::explanation_of(error).c_str());
  return softdpu::command::failed;
}

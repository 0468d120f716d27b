// SPDX-License-Identifier: Apache-2.0
#include "command_line.hpp"
#include "base/api/node.hpp"
#include "duration.hpp"
#include "wait.hpp"

#include <doca_version.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstring>

namespace softdpu::command {
namespace {

constexpr const char* version = "softdpu " SOFTDPU_VERSION " (DOCA API " DOCA_VERSION_STRING ")";

std::string path_problem(const std::string& path) {
  return path.empty() || path == "--" ? "a path is needed" : "";
}

void add_path_option(CLI::App& app, const char* name, const char* kind, std::string& path,
                     const char* help) {
  app.add_option(name, path, help)->check(path_problem)->type_name(kind);
}

void add_fabric_option(CLI::App& app, EnvironmentOptions& options) {
  add_path_option(app, "--fabric", "DIR", options.fabric,
                  "Processes that share it see each other (SOFTDPU_FABRIC). Default: one per user");
}

void add_node_option(CLI::App& app, EnvironmentOptions& options) {
  const auto problem = [](const std::string& text) {
    return is_node_setting(text) ? "" : "'" + text + "' must be " + node_setting_forms;
  };
  app.add_option("--node", options.node,
                 "Which server of a cluster, from 0 to 255; `rank` or `rank/2+1` follows the MPI "
                 "rank (SOFTDPU_NODE). Default: 0")
      ->check(problem)
      ->type_name("K");
}

void add_profile_option(CLI::App& app, EnvironmentOptions& options) {
  add_path_option(app, "--profile", "FILE", options.profile,
                  "Device names, PCI addresses and limits (SOFTDPU_PROFILE)");
}

void add_device_options(CLI::App& app, EnvironmentOptions& options) {
  app.add_option("--side", options.side,
                 "Whose devices a program sees, and which side a build is for (SOFTDPU_SIDE). "
                 "Default: host")
      ->check(CLI::IsMember({"host", "dpu", "both"}).description(""))
      ->type_name("host|dpu|both");
  app.add_option(
         "--card", options.card,
         "Offer no more than this BlueField does (SOFTDPU_CARD). Default: all that either has")
      ->check(CLI::IsMember({"bf2", "bf3"}).description(""))
      ->type_name("bf2|bf3");
  app.add_option("--doca-version", options.doca_version,
                 "The release of DOCA that builds see (SOFTDPU_DOCA_VERSION). Default: 3.3")
      ->check(CLI::IsMember({"3.0", "3.1", "3.2", "3.3"}).description(""))
      ->type_name("3.0|3.1|3.2|3.3");
  add_node_option(app, options);
  add_fabric_option(app, options);
  add_profile_option(app, options);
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
  add_path_option(app, "--report", "FILE", options.report,
                  "Write the findings of all processes as JSON lines (SOFTDPU_REPORT)");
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

void add_debugging_options(CLI::App& app, EnvironmentOptions& options) {
  app.add_option("--fault", options.faults,
                 "Make something fail, as in call=doca_mmap_start,nth=2,code=NO_MEMORY or "
                 "task=doca_dma_task_memcpy,delay=10ms or send=rdma,nth=100 or link=1-2 or "
                 "drive=read,lba=8; may be repeated "
                 "(SOFTDPU_FAULT)")
      ->allow_extra_args(false)
      ->type_name("RULE");
  app.add_option("--chaos", options.chaos,
                 "Make the least convenient choices that are legal (SOFTDPU_CHAOS)")
      ->type_name("SEED");
  add_path_option(app, "--trace", "FILE", options.trace,
                  "Write one trace of all processes, for Perfetto (SOFTDPU_TRACE)");
}

void add_program_options(CLI::App& app, Request& request) {
  add_device_options(app, request.environment);
  add_checker_options(app, request.checker);
  add_debugging_options(app, request.environment);
  app.add_option("--cpus", request.environment.cpus,
                 "Where softdpu's own threads run, as in 0-3,8 (SOFTDPU_CPUS). Default: the CPUs "
                 "that the program starts with")
      ->type_name("LIST");
  app.add_option("--with-module", request.environment.modules,
                 "Offer an empty pkg-config module, to a build that asks for a library and does "
                 "not call it; may be repeated (SOFTDPU_WITH_MODULE)")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->type_name("NAME");
}

void add_top_options(CLI::App& app, Request& request) {
  add_fabric_option(app, request.environment);
  app.add_flag("--once", request.top.once, "Print once, and exit");
  app.add_flag("--json", request.top.json, "Print a line of JSON for each refresh");
  app.add_option("--interval", request.top.interval_seconds,
                 "The time between refreshes, over which rates are measured. Default: 1")
      ->check(CLI::Range(0.01, 3600.0).description(""))
      ->type_name("SECONDS");
}

void add_timeout_option(CLI::App& app, Request& request, const char* help) {
  app.add_option("--timeout", request.timeout, help)->check(duration_problem)->type_name("TIME");
}

void add_wait_options(CLI::App& app, Request& request) {
  app.add_option("SERVICE", request.service, "comch:NAME, rdma:ADDR:PORT, urom or flow:END")
      ->required()
      ->check(service_problem)
      ->type_name("");
  add_timeout_option(app, request, "When to give up, as in 500ms or 2m; 0 for never. Default: 60s");
  add_node_option(app, request.environment);
  add_fabric_option(app, request.environment);
  add_profile_option(app, request.environment);
}

void add_up_options(CLI::App& app, Request& request) {
  add_path_option(app, "FILE", "", request.file,
                  "The processes, in YAML: see docs/guide/clusters.md");
  app.get_option("FILE")->required();
  add_timeout_option(app, request,
                     "When to stop them all; 0 for never. Default: the file's, or 5m");
  add_program_options(app, request);
}

void add_tunnel_options(CLI::App& app, Request& request) {
  app.add_option("--listen", request.tunnel.listen,
                 "Take any number of tunnels here; port 0 picks a free one")
      ->type_name("ADDR:PORT");
  app.add_option("--connect", request.tunnel.connect, "Call the tunnel that listens there")
      ->type_name("ADDR:PORT")
      ->excludes("--listen");
  add_path_option(app, "--key", "FILE", request.tunnel.key,
                  "Any 16 bytes or more, the same at both ends");
  app.get_option("--key")->required();
  add_fabric_option(app, request.environment);
}

CLI::App& add_wire_verb(CLI::App& parent, Request& request, WireVerb verb, const char* name,
                        const char* purpose, const std::string& example) {
  CLI::App& command = *parent.add_subcommand(name, purpose);
  command.set_version_flag("--version", version);
  command.footer("Example:\n  " + example);
  command.callback([&request, verb] { request.wire.verb = verb; });
  add_node_option(command, request.environment);
  add_fabric_option(command, request.environment);
  add_profile_option(command, request.environment);
  return command;
}

CLI::Option* add_end(CLI::App& app, std::string& end, const char* name = "END") {
  return app.add_option(name, end, "An end's name, as in p0; K/p0 is that of node K")
      ->required()
      ->type_name("");
}

void add_end_and_path(CLI::App& app, WireOptions& options, const char* name, const char* help) {
  add_end(app, options.end);
  add_path_option(app, name, "", options.path, help);
  app.get_option(name)->required();
}

void add_count_option(CLI::App& app, const char* name, uint64_t& count, int64_t least,
                      const char* help) {
  app.add_option(name, count, help)
      ->check(CLI::Range(least, int64_t{UINT32_MAX}).description(""))
      ->type_name("N");
}

constexpr const char* frames_help = "Ethernet frames, as pcap or pcapng; - is the standard input";

void add_wire_verbs(CLI::App& wire, Request& request) {
  WireOptions& options = request.wire;
  wire.require_subcommand(1);
  add_wire_verb(wire, request, WireVerb::list, "list",
                "Show the ends, what holds each, and their counters", "softdpu wire list --json")
      .add_flag("--json", options.json, "Print a line of JSON");

  CLI::App& send = add_wire_verb(wire, request, WireVerb::send, "send",
                                 "Deliver a file's frames to a port, in order and without loss",
                                 "softdpu wire send p0 in.pcap");
  add_end_and_path(send, options, "FILE", frames_help);
  send.add_option("--timeout", options.timeout,
                  "How long to wait for a program that is ready; 0 for ever. Default: 10s")
      ->check(duration_problem)
      ->type_name("TIME");
  add_count_option(send, "--repeat", options.repeat, 1, "Send the file this many times");

  CLI::App& capture = add_wire_verb(wire, request, WireVerb::capture, "capture",
                                    "Record what a port sends, until interrupted",
                                    "softdpu wire capture p1 out.pcap");
  add_end_and_path(capture, options, "FILE", "The pcap file to write; - is the standard output");
  add_count_option(capture, "--count", options.count, 1, "Stop after this many frames");

  CLI::App& socket = add_wire_verb(wire, request, WireVerb::socket, "socket",
                                   "Attach an end to a Unix socket, for scapy or QEMU",
                                   "softdpu wire socket p0 p0.sock");
  add_end_and_path(socket, options, "PATH", "The socket to make; each datagram is a frame");
  socket.add_flag("--stream", options.stream,
                  "Make a stream socket, with a 4-byte big-endian length before each frame");
  add_path_option(socket, "--peer", "PATH", options.peer,
                  "The datagram socket that gets the port's frames. Default: the last sender");
  socket.get_option("--peer")->excludes("--stream");

  CLI::App& tap =
      add_wire_verb(wire, request, WireVerb::tap, "tap",
                    "Give the command after -- an end as its network interface; needs no root",
                    "softdpu wire tap p0 --address 10.0.0.1/24 -- ping 10.0.0.2");
  add_end(tap, options.end);
  tap.add_option("--address", options.addresses,
                 "An IPv4 or IPv6 address, as in 10.0.0.1/24; may be repeated")
      ->allow_extra_args(false)
      ->type_name("CIDR");
  tap.add_option("--mac", options.mac, "As in 02:00:00:00:00:01. Default: a random one")
      ->type_name("MAC");

  CLI::App& cable =
      add_wire_verb(wire, request, WireVerb::cable, "cable", "Join two ends, until interrupted",
                    "softdpu wire cable 1/p0 2/p0");
  add_end(cable, options.end);
  add_end(cable, options.other_end, "OTHER_END");
}

void add_flow_verbs(CLI::App& flow, Request& request) {
  WireOptions& options = request.wire;
  flow.require_subcommand(1);
  CLI::App& show = add_wire_verb(flow, request, WireVerb::flow_show, "show",
                                 "Print the ports, pipes, entries and counters of running programs",
                                 "softdpu flow show --dot | dot -Tsvg >pipes.svg");
  add_end(show, options.end)->required(false);
  show.add_flag("--json", options.json, "Print JSON");
  show.add_flag("--dot", options.dot, "Print a graph for Graphviz")->excludes("--json");
  add_count_option(show, "--entries", options.entries, 0,
                   "Show at most this many of each pipe. Default: 20");

  add_end_and_path(add_wire_verb(flow, request, WireVerb::flow_trace, "trace",
                                 "Tell the way that each frame would take through the pipes",
                                 "softdpu flow trace p0 in.pcap"),
                   options, "FILE", frames_help);
}

void add_verbs(CLI::App& app, Request& request) {
  const auto add = [&](Verb verb, const char* name, const char* purpose,
                       const char* footer) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, purpose);
    command.set_version_flag("--version", version);
    command.footer(footer);
    command.callback([&request, verb] { request.verb = verb; });
    return command;
  };
  CLI::App& demo = add(Verb::demo, "demo", "Run an example: DPA kernels exchange RDMA messages",
                       "Examples:\n"
                       "  softdpu demo\n"
                       "  softdpu demo --trace demo.json");
  add_program_options(demo, request);

  add_device_options(
      add(Verb::doctor, "doctor", "Check this machine, and say what to do about each problem",
          "The status is 1 if softdpu cannot work, and 0 if something is only slower or "
          "optional.\n\n"
          "Examples:\n"
          "  softdpu doctor\n"
          "  softdpu doctor --system-rdma --profile lab.yaml"),
      request.environment);

  CLI::App& run =
      add(Verb::run, "run", "Run a program or a build: softdpu run [OPTIONS] -- COMMAND...",
          "Examples:\n"
          "  softdpu run -- meson setup build && softdpu run -- ninja -C build\n"
          "  softdpu run --link-sdk -- make\n"
          "  softdpu run --side dpu -- ./server -p 03:00.0 -r b1:00.0 &\n"
          "  softdpu run -- ./client -p b1:00.0\n"
          "  softdpu run --verbs -- ibv_devinfo\n"
          "  softdpu run --strict --report findings.jsonl -- ctest");
  run.add_flag("--link-sdk", request.link_sdk,
               "Show this install at /opt/mellanox/doca to this command alone; needs no root");
  add_program_options(run, request);

  add_program_options(add(Verb::env, "env", "Print the environment that `run` sets, for eval",
                          "Example:\n  eval \"$(softdpu env --side dpu)\""),
                      request);
  CLI::App& link = add(Verb::link_sdk, "link-sdk",
                       "Point /opt/mellanox/doca at this install; never replaces a real SDK",
                       "Examples:\n"
                       "  sudo ~/softdpu/bin/softdpu link-sdk\n"
                       "  sudo ~/softdpu/bin/softdpu link-sdk --samples ~/doca-samples");
  add_path_option(link, "--samples", "DIR", request.samples,
                  "Also show this checkout of doca-samples as samples/ and applications/");
  add_device_options(add(Verb::devices, "devices", "List each side's devices, and how they pair",
                         "Example:\n  softdpu devices --profile lab.yaml"),
                     request.environment);
  add_top_options(add(Verb::top, "top", "Show the fabric's processes, queues and rates",
                      "Example:\n  softdpu top --once --json"),
                  request);
  add_wait_options(add(Verb::wait, "wait", "Return once a server is ready",
                       "Examples:\n"
                       "  softdpu wait comch:my_service --node 1\n"
                       "  softdpu wait rdma:127.64.2.3:7000 --timeout 10s"),
                   request);
  add_up_options(add(Verb::up, "up", "Run a file's processes as one test, in a fabric of their own",
                     "The status is that of the first failure, or 124 for the timeout.\n\n"
                     "Example:\n  softdpu up --strict cluster.yaml"),
                 request);
  add_tunnel_options(
      add(Verb::tunnel, "tunnel", "Join two fabrics, so that RDMA reaches the other's nodes",
          "The traffic is not encrypted: see docs/reference/security.md.\n\n"
          "Examples:\n"
          "  softdpu tunnel --listen 10.0.0.1:7400 --key lab.key\n"
          "  softdpu tunnel --connect 10.0.0.1:7400 --key lab.key"),
      request);
  add_wire_verbs(add(Verb::wire, "wire", "Send frames to a program's ports, and get theirs",
                     "Examples:\n"
                     "  softdpu wire capture p1 out.pcap &\n"
                     "  softdpu wire send p0 in.pcap"),
                 request);
  add_flow_verbs(add(Verb::wire, "flow", "Look into a running DOCA Flow program",
                     "Examples:\n"
                     "  softdpu flow show\n"
                     "  softdpu flow trace p0 in.pcap"),
                 request);
  // Only to be listed: it is a program of its own, which reads its own options.
  app.add_subcommand("nvmf", "Serve files over NVMe-oF, or act as its host");
}

/// How many words are ours. The rest is the command to run, and must not be interpreted at all.
int count_own_words(const CLI::App& run, int argc, char** argv) {
  if (argc > 2 && std::strcmp(argv[1], "wire") == 0 && std::strcmp(argv[2], "tap") == 0)
    return static_cast<int>(std::find(argv, argv + argc, std::string_view("--")) - argv);
  if (argc < 2 || argv[1] != run.get_name()) return argc;
  int next = 2;
  while (next < argc && argv[next][0] == '-' && std::strcmp(argv[next], "--") != 0) {
    const CLI::Option* option = run.get_option_no_throw(argv[next++]);
    if (option && option->get_expected_min() > 0 && next < argc) ++next;
  }
  return next;
}

}  // namespace

EnvironmentOptions read_run_options(std::vector<std::string> options) {
  Request request;
  CLI::App run;
  run.set_help_flag();
  add_program_options(run, request);
  std::ranges::reverse(options);  // as CLI11 takes them
  run.parse(options);
  return request.environment;
}

std::variant<Request, ExitStatus> read_command_line(int argc, char** argv) {
  if (argc > 1 && std::strcmp(argv[1], "nvmf") == 0) {
    return Request{.verb = Verb::nvmf, .words = argv + 2};
  }
  Request request;
  CLI::App app("A BlueField DPU in software: builds and runs DOCA programs with no card.",
               "softdpu");
  app.set_version_flag("--version", version);
  app.require_subcommand(0, 1);
  add_verbs(app, request);
  app.footer(
      "Each subcommand has its own --help.\n\n"
      "Examples:\n"
      "  softdpu doctor && softdpu demo\n"
      "  softdpu run -- meson setup build && softdpu run -- ninja -C build\n"
      "  softdpu run --side dpu -- ./server -p 03:00.0 -r b1:00.0 &\n"
      "  softdpu run -- ./client -p b1:00.0");

  const CLI::App& run = *app.get_subcommand("run");
  const int own_words = count_own_words(run, argc, argv);
  request.words = argv + own_words;
  if (*request.words && std::strcmp(*request.words, "--") == 0) ++request.words;
  try {
    app.parse(own_words, argv);
    const bool needs_command = run || request.wire.verb == WireVerb::tap;
    if (needs_command && !*request.words) throw CLI::RequiredError("A command to run, after --,");
    if (request.verb == Verb::tunnel && (request.tunnel.listen + request.tunnel.connect).empty())
      throw CLI::RequiredError("--listen or --connect");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? succeeded : bad_usage;
  }
  if (!app.get_subcommands().empty()) return request;
  std::fputs(app.help().c_str(), stderr);
  return bad_usage;
}

}  // namespace softdpu::command

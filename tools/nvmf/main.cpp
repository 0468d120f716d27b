// SPDX-License-Identifier: Apache-2.0
// The options of `softdpu nvmf`. The softdpu command chooses the RDMA devices, and then runs this.

#include <doca_version.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "units.hpp"

namespace softdpu::nvmf::tool {
namespace {

enum ExitStatus { failed = 1, bad_usage = 2 };

/// An option whose value goes to `take`, which throws std::invalid_argument to refuse it.
CLI::Option* add(CLI::App& app, const std::string& names, const std::string& value,
                 const std::string& help, const std::function<void(const std::string&)>& take) {
  const auto take_all = [take,
                         name = names.substr(0, names.find(','))](const CLI::results_t& texts) {
    try {
      for (const std::string& text : texts) take(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(name, error.what());
    }
    return true;
  };
  return app.add_option(names, take_all, help)->type_name(value);
}

std::string checked_nqn(const std::string& nqn, std::string (*fault)(std::string_view)) {
  if (const std::string why = fault(nqn); !why.empty()) throw std::invalid_argument(why);
  return nqn;
}

/// The softdpu command has acted on these already; they are here to be accepted and explained.
void add_common_options(CLI::App& app) {
  const std::string group = "Devices, as for `softdpu run`";
  app.set_version_flag("--version",
                       "softdpu " SOFTDPU_VERSION " (DOCA API " DOCA_VERSION_STRING ")");
  app.add_flag("--system-rdma")
      ->description("Use this machine's RDMA devices, not softdpu's")
      ->group(group)
      ->disable_flag_override();
  const auto ignore = [](const std::string&) {};
  add(app, "--side", "host|dpu|both", "Whose devices to use. Default: host", ignore)->group(group);
  add(app, "--node", "K", "Which server of a cluster. Default: 0", ignore)->group(group);
  add(app, "--fabric", "DIR", "Processes that share it see each other", ignore)->group(group);
  add(app, "--profile", "FILE", "Device names, addresses and limits", ignore)->group(group);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      const std::string& examples) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.footer(examples);
  add_common_options(command);
  return command;
}

std::string parse_subsystem_nqn(const std::string& nqn) {
  if (nqn == NVME_DISC_SUBSYS_NAME) throw std::invalid_argument("that NQN is discovery's own");
  return checked_nqn(nqn, malformed_nqn);
}

uint32_t parse_block_size(const std::string& text) {
  const uint64_t size = parse_size(text);
  if (size > UINT32_MAX || !doca_sta_is_logical_block_size_supported(size)) {
    throw std::invalid_argument(fmt::format("{} is not 512, 1024, 2048 or 4096", size));
  }
  return size;
}

void add_serve(CLI::App& app, target::Settings& settings) {
  CLI::App& command =
      add_command(app, "serve", "Serve files as an NVMe-oF target, until SIGINT or SIGTERM",
                  "SIGUSR1 prints the statistics.\n\n"
                  "Example:\n"
                  "  truncate -s 1G disk.img\n"
                  "  softdpu nvmf serve --nqn nqn.2025-01.com.example:disk --namespace disk.img");
  add(command, "--listen", "ADDR[:PORT]", "IPv4, or IPv6 in brackets. Default: 127.0.0.1:4420",
      [&](auto& text) { settings.address = Address::parse(text); });
  add(command, "--nqn", "NQN", "The subsystem's name, as in nqn.2025-01.com.example:disk",
      [&](auto& text) { settings.nqn = parse_subsystem_nqn(text); })
      ->required();
  add(command, "--namespace", "FILE", "A file or block device; repeat it for NSIDs 2, 3 and so on",
      [&](auto& text) { settings.files.push_back(text); })
      ->required()
      ->take_all();
  add(command, "--block-size", "SIZE",
      "512, 1k, 2k or 4k, for every namespace. Default: a device's sector size, or 512",
      [&](auto& text) { settings.block_size = parse_block_size(text); });
  add(command, "--allow-host", "NQN", "Serve only this host; repeat it for more. Default: all",
      [&](auto& text) { settings.allowed_hosts.push_back(checked_nqn(text, malformed_nqn)); })
      ->take_all();
  const CLI::Option* verbose =
      command.add_flag("--verbose")->description("Print a line as each host comes and goes");
  command.callback([&settings, verbose] { serve(settings, verbose->count() > 0); });
}

void add_destination_options(CLI::App& app, host::Destination& destination) {
  add(app, "--address,--connect", "ADDR[:PORT]", "The target. Default: 127.0.0.1:4420",
      [&](auto& text) { destination.address = Address::parse(text); });
  add(app, "--nqn", "NQN", "The subsystem. Default: found by discovery",
      [&](auto& text) { destination.subsystem_nqn = checked_nqn(text, unusable_nqn); });
  add(app, "--host-nqn", "NQN", "This host's name. Default: made from the machine's name",
      [&](auto& text) { destination.host_nqn = checked_nqn(text, malformed_nqn); });
  add(app, "--timeout", "TIME", "How long a silent target is waited for. Default: 30s",
      [&](auto& text) { destination.timeout = parse_duration(text); });
}

void add_namespace_options(CLI::App& app, HostOptions& options) {
  add_destination_options(app, options.destination);
  add(app, "--nsid", "N", "The namespace. Default: the only one",
      [&](auto& text) { options.nsid = parse_count(text, 1, NVME_NSID_ALL - 1); });
}

void add_extent_options(CLI::App& app, HostOptions& options, const std::string& usual_length) {
  add_namespace_options(app, options);
  add(app, "--offset", "SIZE", "Where to begin, in bytes, as in 100, 4k or 1G. Default: 0",
      [&](auto& text) { options.offset = parse_size(text); });
  add(app, "--length", "SIZE", "How many bytes. Default: " + usual_length,
      [&](auto& text) { options.length = parse_size(text); });
}

void add_identify(CLI::App& app, HostOptions& options) {
  CLI::App& command = add_command(app, "identify", "Describe a target's subsystems and namespaces",
                                  "Example:\n  softdpu nvmf identify --address 127.0.0.1:4420");
  add_destination_options(command, options.destination);
  command.add_flag("--json", options.json, "Print JSON");
  command.callback([&] { identify(options); });
}

void add_read(CLI::App& app, HostOptions& options) {
  CLI::App& command = add_command(app, "read", "Copy bytes from a namespace to a file or pipe",
                                  "Examples:\n"
                                  "  softdpu nvmf read --output backup.img\n"
                                  "  softdpu nvmf read --offset 1k --length 100 | hexdump -C");
  add_extent_options(command, options, "to the namespace's end");
  add(command, "--output,-o", "FILE", "The file to create or replace. Default: standard output",
      [&](auto& text) { options.file = text; });
  command.callback([&] { read_namespace(options); });
}

void add_write(CLI::App& app, HostOptions& options) {
  CLI::App& command =
      add_command(app, "write", "Copy a file or pipe over some of a namespace's bytes, and flush",
                  "Examples:\n"
                  "  softdpu nvmf write --input backup.img\n"
                  "  echo hello | softdpu nvmf write --offset 1000");
  add_extent_options(command, options, "all of the input");
  add(command, "--input,-i", "FILE", "The data. Default: standard input",
      [&](auto& text) { options.file = text; });
  command.callback([&] { write_namespace(options); });
}

void add_nbd(CLI::App& app, HostOptions& options, ExportOptions& how) {
  CLI::App& command =
      add_command(app, "nbd", "Offer a namespace to NBD clients, until SIGINT or SIGTERM",
                  "Example:\n"
                  "  softdpu nvmf nbd --socket disk.sock &\n"
                  "  qemu-img info 'nbd+unix:///?socket=disk.sock'");
  add(command, "--socket", "PATH", "The Unix socket to make", [&](auto& text) {
    how.socket = text;
  })->required();
  command.add_flag("--read-only,--readonly,-r", how.read_only, "Refuse writes");
  add_namespace_options(command, options);
  command.callback([&] {
    if (!export_by_nbd(options, how)) throw CLI::RuntimeError(failed);
  });
}

Pattern parse_pattern(const std::string& name) {
  std::string names;
  for (const Pattern& pattern : patterns) {
    if (pattern.name == name) return pattern;
    names += fmt::format(" {}", pattern.name);
  }
  throw std::invalid_argument(fmt::format("'{}' is not one of:{}", printable(name), names));
}

uint32_t parse_transfer_size(const std::string& text) {
  const uint64_t size = parse_size(text);
  if (size == 0 || size % 512 != 0 || size > 1 << 30) {
    throw std::invalid_argument(fmt::format("{} is not a multiple of 512, up to 1G", size));
  }
  return size;
}

void add_bench(CLI::App& app, HostOptions& options, BenchOptions& shape) {
  CLI::App& command = add_command(
      app, "bench", "Measure IOPS and latency, and verify data",
      "Examples:\n"
      "  softdpu nvmf bench --pattern randread --block-size 4k --depth 32 --duration 10\n"
      "  softdpu nvmf bench --pattern randrw --verify --queues 4    # destroys the data");
  add(command, "--pattern", "NAME",
      "randread (the default) or read, which write nothing; or randwrite, write, randrw or rw, "
      "which DESTROY THE DATA in the range",
      [&](auto& text) { shape.pattern = parse_pattern(text); });
  add(command, "--read-percent", "N", "The share of reads in randrw and rw. Default: 50",
      [&](auto& text) { shape.read_percent = parse_count(text, 0, 100); });
  add(command, "--block-size,--bs", "SIZE", "The bytes in each command. Default: 4k",
      [&](auto& text) { shape.block_size = parse_transfer_size(text); });
  add(command, "--depth", "N", "The commands in flight on each queue. Default: 32",
      [&](auto& text) { shape.depth = parse_count(text, 1, 65534); });
  add(command, "--queues", "N", "The I/O queues, which one thread drives. Default: 1",
      [&](auto& text) { shape.queues = parse_count(text, 1, 65535); });
  add(command, "--duration", "TIME", "As in 10, 500ms or 2m; Ctrl-C ends it early. Default: 10s",
      [&](auto& text) { shape.duration = parse_duration(text); });
  command.add_flag("--verify", shape.verify,
                   "Check each read, and read back all that was written. A pattern that only reads "
                   "checks what an earlier verifying run wrote");
  command.add_flag("--json", options.json, "Print the results as JSON");
  add_extent_options(command, options, "to the namespace's end");
  command.callback([&] {
    if (shape.read_percent && !(shape.pattern.reads && shape.pattern.writes)) {
      throw CLI::ValidationError("--read-percent", "it goes with --pattern randrw or rw");
    }
    bench(options, shape);
  });
}

int dispatch(int argc, char** argv) {
  CLI::App app(
      "NVMe over Fabrics, on RDMA: a target that serves files through DOCA STA, and a host.",
      "softdpu nvmf");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);
  add_common_options(app);
  target::Settings settings;
  HostOptions options;
  BenchOptions shape;
  add_serve(app, settings);
  ExportOptions how;
  add_nbd(app, options, how);
  add_identify(app, options);
  add_read(app, options);
  add_write(app, options);
  add_bench(app, options, shape);
  app.footer(
      "Example:\n"
      "  truncate -s 1G disk.img\n"
      "  softdpu nvmf serve --nqn nqn.2025-01.com.example:disk --namespace disk.img &\n"
      "  softdpu nvmf identify\n"
      "  softdpu nvmf bench --duration 5");
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& error) {
    return error.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::fputs(app.help().c_str(), stderr);
  return bad_usage;
}

}  // namespace

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw_system_error("write the output");
  }
}

}  // namespace softdpu::nvmf::tool

int main(int argc, char** argv) try {
  return softdpu::nvmf::tool::dispatch(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "softdpu nvmf: %s\n", error.what());
  return softdpu::nvmf::tool::failed;
}

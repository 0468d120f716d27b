// SPDX-License-Identifier: Apache-2.0
// `read` and `write`.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "commands.hpp"
#include "nvme/host/discovery.hpp"
#include "nvme/host/transfer.hpp"

namespace softdpu::nvmf::tool {
namespace {

Descriptor open_input(const std::string& path) {
  if (path != "-") return {open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + printable(path)};
  if (isatty(STDIN_FILENO)) throw std::runtime_error("give the data with --input FILE, or a pipe");
  return {dup(STDIN_FILENO), "use the standard input"};
}

Descriptor open_output(const std::string& path) {
  if (path == "-") return {dup(STDOUT_FILENO), "use the standard output"};
  const std::string name = printable(path);
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666), "create " + name);
  struct stat facts {};
  if (fstat(file.get(), &facts) != 0) throw_system_error("examine " + name);
  if (!S_ISREG(facts.st_mode) && !S_ISBLK(facts.st_mode)) return file;
  // A slip of the hand could name the namespace's own file, which emptying would destroy.
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw std::runtime_error(name + " is locked, as by a target that serves it; it was left alone");
  }
  if (S_ISREG(facts.st_mode) && ftruncate(file.get(), 0) != 0) throw_system_error("empty " + name);
  return file;
}

}  // namespace

void read_namespace(const HostOptions& options) {
  if (options.file == "-" && isatty(STDOUT_FILENO)) {
    throw std::runtime_error(
        "raw data is not for a terminal: use --output FILE, or `| hexdump -C`");
  }
  host::Controller controller(host::with_subsystem(options.destination));
  const host::Namespace space = controller.choose_namespace(options.nsid);
  const auto extent = host::Extent::within(space, options.offset, options.length);
  host::read_into(controller, space, extent, open_output(options.file).get());
}

void write_namespace(const HostOptions& options) {
  const Descriptor input = open_input(options.file);
  host::Controller controller(host::with_subsystem(options.destination));
  const host::Namespace space = controller.choose_namespace(options.nsid);
  const uint64_t written =
      host::write_from(controller, space, options.offset, options.length, input.get());
  print(fmt::format("wrote {} bytes at offset {} of namespace {}\n", written, options.offset,
                    space.id));
}

}  // namespace softdpu::nvmf::tool

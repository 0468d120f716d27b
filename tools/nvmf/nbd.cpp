// SPDX-License-Identifier: Apache-2.0
// Runs nbdkit with our plugin, on a socket that we make and remove.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "commands.hpp"

namespace softdpu::nvmf::tool {
namespace {

/// A listening socket that only this user can connect to.
class PrivateSocket {
 public:
  explicit PrivateSocket(const std::string& path) : path_(path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.empty() || path.size() >= sizeof address.sun_path) {
      throw std::runtime_error(
          fmt::format("a socket's path must have from 1 to {} bytes, and this has {}",
                      sizeof address.sun_path - 1, path.size()));
    }
    path.copy(address.sun_path, path.size());
    const auto* const name = reinterpret_cast<const sockaddr*>(&address);
    if (struct stat facts{}; lstat(path.c_str(), &facts) == 0) {
      if (!S_ISSOCK(facts.st_mode))
        throw std::runtime_error(printable(path) + " exists, and is not a socket");
      if (connect(open_socket(SOCK_NONBLOCK).get(), name, sizeof address) == 0 ||
          errno != ECONNREFUSED)
        throw std::runtime_error(printable(path) + " is in use");
      unlink(path.c_str());  // its server was killed
    }
    const mode_t usual = umask(0177);
    const int error =
        bind(fd(), name, sizeof address) == 0 && listen(fd(), SOMAXCONN) == 0 ? 0 : errno;
    umask(usual);
    if (error != 0) throw_system_error("listen on " + printable(path), error);
  }
  ~PrivateSocket() { unlink(path_.c_str()); }
  PrivateSocket(const PrivateSocket&) = delete;
  PrivateSocket& operator=(const PrivateSocket&) = delete;

  int fd() const { return socket_.get(); }

 private:
  static Descriptor open_socket(int flags = 0) {
    return {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "create a socket"};
  }

  const std::string path_;
  const Descriptor socket_ = open_socket();
};

std::vector<std::string> nbdkit_command(const HostOptions& options, const ExportOptions& how) {
  const std::string plugin =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "lib/nbdkit-softdpu-plugin.so";
  if (!std::filesystem::exists(plugin))
    throw std::runtime_error(
        "this softdpu was built without nbdkit's headers (Debian: nbdkit-plugin-dev)");
  const host::Destination& to = options.destination;
  std::vector<std::string> words{"nbdkit",
                                 "--foreground",
                                 "--log=stderr",
                                 plugin,
                                 "socket=" + how.socket,
                                 "address=" + to.address.text(),
                                 "nqn=" + to.subsystem_nqn,
                                 "host-nqn=" + to.host_nqn,
                                 fmt::format("timeout={}", to.timeout.count()),
                                 fmt::format("nsid={}", options.nsid.value_or(0))};
  if (how.read_only) words.insert(words.begin() + 1, "--readonly");
  return words;
}

/// Hands over the socket as systemd would.
[[noreturn]] void become_nbdkit(std::vector<std::string> words, int socket) {
  constexpr int first_passed = 3;
  socket == first_passed ? fcntl(socket, F_SETFD, 0) : dup2(socket, first_passed);
  setenv("LISTEN_FDS", "1", 1);
  setenv("LISTEN_PID", std::to_string(getpid()).c_str(), 1);
  std::vector<char*> command(words.size() + 1);
  std::ranges::transform(words, command.begin(), [](std::string& word) { return word.data(); });
  execvp(command[0], command.data());
  std::perror("softdpu nvmf: cannot run nbdkit (Debian: nbdkit)");
  _exit(EXIT_FAILURE);
}

}  // namespace

bool export_by_nbd(const HostOptions& options, const ExportOptions& how) {
  const std::vector<std::string> command = nbdkit_command(options, how);
  sigset_t awaited, usual;
  sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &usual);
  std::signal(SIGCHLD, SIG_DFL);
  const PrivateSocket socket(how.socket);

  const pid_t parent = getpid(), server = fork();
  if (server < 0) throw_system_error("start nbdkit");
  if (server == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    become_nbdkit(command, socket.fd());
  }

  int status = 0;
  bool is_stopping = false;
  while (waitpid(server, &status, WNOHANG) != server) {
    // nbdkit waits for its clients to leave, which an idle one never does.
    const timespec patience{is_stopping ? 1 : 3600, 0};
    const int signal = sigtimedwait(&awaited, nullptr, &patience);
    if (signal == SIGCHLD || (signal < 0 && !is_stopping)) continue;
    kill(server, std::exchange(is_stopping, true) ? SIGKILL : SIGTERM);
  }
  if (WIFEXITED(status)) return WEXITSTATUS(status) == 0;
  if (!is_stopping)
    throw std::runtime_error(fmt::format("nbdkit was killed by signal {}", WTERMSIG(status)));
  return true;
}

}  // namespace softdpu::nvmf::tool

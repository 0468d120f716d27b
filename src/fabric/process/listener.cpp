#include "fabric/process/listener.hpp"

#include <algorithm>

#include "fabric/process/local_process.hpp"

namespace softdpu::fabric {

std::unique_ptr<Listener> Listener::open(std::string port, Accept accept) {
  LocalProcess& process = LocalProcess::get();
  if (!process.add_port(port, std::move(accept))) return nullptr;
  try {
    return std::unique_ptr<Listener>(new Listener(process, std::move(port)));
  } catch (...) {
    process.remove_port(port);  // NOLINT(bugprone-use-after-move): only the allocation throws
    throw;
  }
}

std::unique_ptr<Listener> Listener::publish(std::string port, Accept accept) {
  auto listener = open(std::move(port), std::move(accept));
  if (!listener || !listener->process_.publish(listener->port_)) return nullptr;
  listener->published_ = true;
  return listener;
}

Listener::~Listener() {
  if (process_.inherited()) return;
  if (published_) process_.directory().unpublish(port_);
  process_.remove_port(port_);
}

std::optional<Address> find_published(std::string_view port) {
  return LocalProcess::get().mended_directory().find(port);
}

std::optional<Address> await_published(std::string_view port) {
  for (Backoff backoff;; backoff.pause()) {
    const bool may_come_back = LocalProcess::get().mended_directory().is_new();
    if (const auto owner = find_published(port); owner || !may_come_back) return owner;
  }
}

std::vector<std::string> list_published(std::string_view prefix) {
  std::vector<std::string> ports = LocalProcess::get().mended_directory().ports();
  std::erase_if(ports, [prefix](const std::string& port) { return !port.starts_with(prefix); });
  std::ranges::sort(ports);
  return ports;
}

std::optional<Address> find_process(ProcessNumber process) {
  return LocalProcess::get().mended_directory().find(process);
}

}  // namespace softdpu::fabric

// SPDX-License-Identifier: Apache-2.0
#include "support/tunnels.hpp"

#include <stdexcept>

#include "support/eventually.hpp"

namespace softdpu::test {

std::string fabric_named(const std::string& name) { return scratch() / name; }

Words on_node(int node, const std::string& fabric) {
  return {"SOFTDPU_NODE=" + std::to_string(node), "SOFTDPU_FABRIC=" + fabric_named(fabric)};
}

std::string tunnel_key() {
  const std::filesystem::path path = scratch() / "tunnel.key";
  return exists(path) ? path.string() : write_file(path, "sixteen bytes or more, of any kind");
}

Words Tunnel::command(const std::string& role, const std::string& where, const std::string& fabric,
                      const std::string& key) {
  const std::string softdpu = SOFTDPU_SDK_DIR "/bin/softdpu";
  return {softdpu, "tunnel", role, where, "--key", key, "--fabric", fabric_named(fabric)};
}

bool Tunnel::says(const std::string& text, size_t times) const {
  return patiently([&] { return occurrences(output(), text) >= times; });
}

std::unique_ptr<Tunnel> Tunnel::listening(const std::string& fabric, const std::string& where) {
  std::unique_ptr<Tunnel> tunnel(new Tunnel(command("--listen", where, fabric), {"UCX_TLS=tcp"}));
  const std::string opening = "listening on ";
  const std::string said = tunnel->says("\n") ? tunnel->output() : "";
  if (!said.starts_with(opening)) throw std::runtime_error("no tunnel listens: " + said);
  tunnel->address_ = said.substr(opening.size(), said.find('\n') - opening.size());
  return tunnel;
}

std::unique_ptr<Tunnel> Tunnel::called_from(const std::string& fabric) const {
  const size_t earlier = occurrences(output(), "connected to");
  std::unique_ptr<Tunnel> tunnel(
      new Tunnel(command("--connect", address_, fabric), {"UCX_TLS=tcp"}));
  if (!tunnel->says("\n") || !tunnel->output().starts_with("connected to") ||
      !says("connected to", earlier + 1)) {
    throw std::runtime_error("no tunnel was made: " + tunnel->output() + output());
  }
  return tunnel;
}

}  // namespace softdpu::test

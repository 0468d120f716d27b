// SPDX-License-Identifier: Apache-2.0
#include "wait.hpp"

#include <arpa/inet.h>
#include <fmt/ranges.h>
#include <rdma/rdma_cma.h>

#include <algorithm>
#include <functional>
#include <thread>

#include "base/util/parse.hpp"
#include "doca/comch/port_names.hpp"
#include "doca/urom/port_names.hpp"
#include "fabric/process/listener.hpp"
#include "verbs/network/dial.hpp"
#include "wire/client.hpp"
#include "wire/ends.hpp"

namespace softdpu::command {
namespace {

using verbs::rdmacm::IpAddress;

constexpr std::string_view comch_kind = "comch:", rdma_kind = "rdma:", flow_kind = "flow:";

std::optional<IpAddress> parse_address_and_port(const std::string& text) {
  const size_t colon = text.rfind(':');
  const uint64_t port = parse_number(text.substr(colon + 1)).value_or(0);
  if (colon == std::string::npos || port == 0 || port > UINT16_MAX) return std::nullopt;
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host == "localhost" || host == "0.0.0.0") host = "127.0.0.1";
  IpAddress address{.port = static_cast<uint16_t>(port)};
  const std::string as_ipv6 = host.find(':') == std::string::npos ? "::ffff:" + host : host;
  return inet_pton(AF_INET6, as_ipv6.c_str(), address.bytes.data()) == 1 ? std::optional(address)
                                                                         : std::nullopt;
}

/// Asks a port, which may be beyond a tunnel, whether it listens. Its program hears nothing.
class ListenerProbe {
 public:
  explicit ListenerProbe(const IpAddress& address) {
    const std::optional<NodeNumber> node = address.node();
    if (!node)
      throw std::runtime_error(address.text() +
                               " is no device's address; `softdpu devices` shows them");
    request_ = {
        .destination = address.canonical(), .space = RDMA_PS_TCP, .to_node = *node, .is_probe = 1};
  }

  bool is_answered() {
    if (channel_ && !channel_->ended()) return false;
    if (channel_ && channel_->peer_register(verbs::rdmacm::listens_register) != 0) return true;
    channel_ = verbs::network::dial(request_).channel;
    return false;
  }

 private:
  verbs::rdmacm::Request request_{};
  std::unique_ptr<fabric::Channel> channel_;
};

bool has_comch_server(const std::string& name, NodeNumber node) {
  return std::ranges::any_of(
      fabric::list_published(comch::server_port_prefix, node),
      [&](const std::string& port) { return comch::parse_server_port(port).name == name; });
}

/// Completes a sentence about a service that is on `is_on(node)`, but not on this one.
std::string other_nodes(const std::function<bool(NodeNumber)>& is_on) {
  std::vector<unsigned> nodes;
  for (unsigned node = 0; node < node_count; ++node) {
    if (is_on(static_cast<NodeNumber>(node))) nodes.push_back(node);
  }
  return nodes.empty() ? ""
                       : fmt::format("; it is served on node {}, which --node chooses",
                                     fmt::join(nodes, " and "));
}

void await_port(const wire::End& end, std::chrono::nanoseconds limit) {
  HubWatch watch;
  WireClient client(watch, end);
  if (client.await_ready_program(deadline_after(limit))) return;
  throw std::runtime_error(fmt::format("nothing served flow:{} within {:g} s: {}", name_of(end),
                                       std::chrono::duration<double>(limit).count(),
                                       client.get(&wire::Plug::has_program)
                                           ? "a program has the port, but is not ready for frames"
                                           : no_program_has(end)));
}

}  // namespace

std::string service_problem(const std::string& service) {
  const bool is_valid =
      service == "urom" || (service.starts_with(comch_kind) && service != comch_kind) ||
      (service.starts_with(flow_kind) && service != flow_kind) ||
      (service.starts_with(rdma_kind) && parse_address_and_port(service.substr(rdma_kind.size())));
  return is_valid ? ""
                  : "'" + service +
                        "' is none of comch:NAME, rdma:ADDR:PORT (with a numeric address), urom "
                        "and flow:END";
}

void await_service(const std::string& service, std::chrono::nanoseconds limit) {
  const std::string detail = service.substr(service.find(':') + 1);
  if (service.starts_with(flow_kind)) return await_port(find_end(detail), limit);
  std::optional<ListenerProbe> probe;
  if (const auto address = parse_address_and_port(detail);
      address && service.starts_with(rdma_kind))
    probe.emplace(*address);
  const auto is_on = [&](NodeNumber node) {
    return service == "urom" ? fabric::find_published(urom::daemon_port, node).has_value()
                             : has_comch_server(detail, node);
  };
  for (const auto began = Clock::now(); !(probe ? probe->is_answered() : is_on(settings().node));) {
    if (limit.count() != 0 && Clock::now() - began > limit) {
      throw std::runtime_error(
          fmt::format("nothing served {} within {:g} s, for node {} of the fabric {}{}", service,
                      std::chrono::duration<double>(limit).count(), settings().node,
                      settings().fabric, probe ? "" : other_nodes(is_on)));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace softdpu::command

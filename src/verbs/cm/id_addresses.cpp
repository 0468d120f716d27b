// SPDX-License-Identifier: Apache-2.0
// An id's options, addresses and route.

#include <cerrno>
#include <cstring>

#include "base/check/report.hpp"
#include "profile/profile.hpp"
#include "verbs/cm/id.hpp"
#include "verbs/cm/rules.hpp"
#include "verbs/device/port.hpp"
#include "verbs/provider.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

constexpr uint16_t default_pkey = 0xffff;

template <class Value>
std::optional<Value> option_value(std::span<const std::byte> bytes) {
  if (bytes.size() != sizeof(Value)) return std::nullopt;
  Value value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

void warn_of_address(const char* function, const IpAddress& address) {
  const NodeNumber own = settings().node;
  const std::optional<NodeNumber> node = address.node();
  const std::string problem =
      node ? fmt::format("is an address of node {}, and this is node {}", *node, own)
      : own == NodeNumber{0} ? "is not an address of this machine"
                             : "is no device's address, on any node";
  report(function, misuse(rules::cm_address_is_local, "{} {}", address.text(), problem));
}

/// An address by which other nodes know this process, of the same kind as `like`.
IpAddress seen_from_outside(IpAddress like) {
  const DeviceInfo& device = visible_devices().at(0);
  like.bytes = device.gid(like.gid_index());
  if (like.is_localhost()) like.bytes = IpAddress::ipv4(device.cluster_address()).bytes;
  return like;
}

/// The address of the device that stands for `address`, written in the same family.
IpAddress on_device(IpAddress address) {
  const DeviceInfo& device = visible_devices().at(address.device_index());
  if (address.is_ipv4()) {
    address.bytes = device.gid(address.gid_index());
  } else {
    std::memcpy(address.bytes.data(), &in6addr_loopback, address.bytes.size());
  }
  return address;
}

}  // namespace

int Id::set_option(int level, int name, std::span<const std::byte> value) {
  if (level != RDMA_OPTION_ID) return ENOSYS;
  const auto byte = option_value<uint8_t>(value);
  const auto flag = option_value<int>(value);
  switch (name) {
    case RDMA_OPTION_ID_TOS:
      if (!byte) return EINVAL;
      type_of_service_ = *byte;
      return 0;
    case RDMA_OPTION_ID_ACK_TIMEOUT:
      if (!byte) return EINVAL;
      ack_timeout_ = *byte;
      return 0;
    case RDMA_OPTION_ID_REUSEADDR:
      if (!flag || phase_ == Phase::listening || (*flag == 0 && phase_ != Phase::idle)) {
        return EINVAL;
      }
      reuse_address_ = *flag != 0;
      return 0;
    case RDMA_OPTION_ID_AFONLY:
      if (!flag || phase_ > Phase::bound) return EINVAL;
      ipv6_only_ = *flag != 0;
      return port_ ? claim_port(source_) : 0;
    default: return ENOSYS;
  }
}

int Id::bind(const sockaddr& address) {
  const auto parsed = IpAddress::from(address);
  return parsed ? bind(*parsed) : EAFNOSUPPORT;
}

int Id::bind(IpAddress address) {
  if (phase_ != Phase::idle) return EINVAL;
  if (!address.is_wildcard() && !address.is_local()) {
    warn_of_address("rdma_bind_addr", address);
    return EADDRNOTAVAIL;
  }
  const bool shared = reuse_address_ && address.port != 0;
  if (const int error = claim_port(address)) return error;
  if (shared) port_.reset();  // only listen() needs it to itself
  source_ = address;
  source_.store(route.addr.src_storage);
  if (!address.is_wildcard()) use_device(address.device_index());
  phase_ = Phase::bound;
  return 0;
}

int Id::claim_port(IpAddress& address) {
  port_.reset();
  auto port = std::make_unique<Port>();
  Port::Name name{ps, address, ipv6_only_};
  if (const int error = port->claim(name)) return error;
  address = name.address;
  port_ = std::move(port);
  return 0;
}

int Id::listen() {
  if (phase_ == Phase::idle) {
    if (const int error = bind(IpAddress::ipv4({}))) return error;
  }
  if (phase_ != Phase::bound) return EINVAL;
  if (const int error = port_ ? 0 : claim_port(source_)) return error;
  if (const int error = port_->listen(mailbox_)) return error;
  phase_ = Phase::listening;
  return 0;
}

int Id::resolve_address(const sockaddr* from, const sockaddr& to) {
  std::optional<IpAddress> destination = IpAddress::from(to);
  if (!destination) return EAFNOSUPPORT;
  if (phase_ > Phase::bound) return EINVAL;

  IpAddress source = source_;
  if (phase_ == Phase::idle && from && from->sa_family != AF_UNSPEC) {
    if (from->sa_family != to.sa_family) return EINVAL;
    source = IpAddress::from(*from).value_or(source);
    // An end that only connects needs no claim on a port that it did not choose.
    if (source.port != 0 || !(source.is_wildcard() || source.is_local())) {
      if (const int error = bind(source)) return error;
    }
  } else if (phase_ == Phase::bound && source_.family != to.sa_family) {
    return EINVAL;
  }

  if (destination->is_wildcard()) destination = on_device(*destination);
  if (!destination->node() && !(is_for_datagrams() && destination->is_multicast())) {
    warn_of_address("rdma_resolve_addr", *destination);
    mailbox_->post(RDMA_CM_EVENT_ADDR_ERROR, -EHOSTUNREACH);
    return complete();
  }
  const uint16_t number = source.port != 0 ? source.port : Port::ephemeral_number();
  if (source.is_wildcard()) {
    source = !destination->is_local()     ? seen_from_outside(*destination)
             : destination->is_loopback() ? on_device(*destination)
                                          : *destination;
  }
  source.port = number;
  set_ends(source, *destination);
  phase_ = Phase::address_resolved;
  mailbox_->post(RDMA_CM_EVENT_ADDR_RESOLVED);
  return complete();
}

int Id::resolve_route() {
  if (phase_ != Phase::address_resolved) return EINVAL;
  set_path();
  phase_ = Phase::route_resolved;
  mailbox_->post(RDMA_CM_EVENT_ROUTE_RESOLVED);
  return complete();
}

void Id::use_device(size_t index) {
  device_ = shared_device(index);
  verbs = device_.context;
  pd = device_.pd;
  port_num = only_port;
  rdma_ib_addr& link_layer = route.addr.addr.ibaddr;
  software_verbs().query_gid(verbs, only_port, source_.gid_index(), &link_layer.sgid);
  link_layer.pkey = default_pkey;
}

void Id::set_ends(const IpAddress& source, const IpAddress& destination) {
  source_ = source;
  destination_ = destination;
  source.store(route.addr.src_storage);
  destination.store(route.addr.dst_storage);
  use_device(source.device_index());
  std::memcpy(route.addr.addr.ibaddr.dgid.raw, destination.bytes.data(), sizeof(ibv_gid));
}

void Id::set_path() {
  constexpr uint8_t exactly = 2, hop_limit = 64;
  const rdma_ib_addr& link_layer = route.addr.addr.ibaddr;
  path_ = {.dgid = link_layer.dgid,
           .sgid = link_layer.sgid,
           .hop_limit = hop_limit,
           .traffic_class = type_of_service_,
           .reversible = 1,
           .numb_path = 1,
           .pkey = default_pkey,
           .mtu_selector = exactly,
           .mtu = static_cast<uint8_t>(device_.mtu),
           .rate_selector = exactly,
           .rate = device::path_rate,
           .packet_life_time_selector = exactly,
           .packet_life_time = static_cast<uint8_t>(ack_timeout_ > 0 ? ack_timeout_ - 1 : 0)};
  route.path_rec = &path_;
  route.num_paths = 1;
}

}  // namespace softdpu::verbs::rdmacm

// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/pipes/connections.hpp"

#include <arpa/inet.h>

namespace softdpu::flow {

std::string FiveTuple::text() const {
  const auto end = [this](size_t which) {
    std::array<char, INET6_ADDRSTRLEN> address{};
    inet_ntop(is_ipv6 ? AF_INET6 : AF_INET,
              reinterpret_cast<const uint8_t*>(addresses.data()) + which * (is_ipv6 ? 16 : 4),
              address.data(), address.size());
    return fmt::format("{}{}{}:{}", is_ipv6 ? "[" : "", address.data(), is_ipv6 ? "]" : "",
                       ntohl(ports) >> (which == 0 ? 16 : 0) & 0xffff);
  };
  return fmt::format("protocol {} from {} to {}{}", protocol, end(0), end(1),
                     zone == 0 ? "" : fmt::format(" in zone {:#x}", ntohl(zone)));
}

FiveTuple ConnectionTable::completed(FiveTuple tuple, bool is_reply) const {
  tuple.view = is_reply ? view_count_ - 1 : 0;
  tuple.zone &= views_[tuple.view].zone_mask;
  return tuple;
}

FiveTuple ConnectionTable::tuple_of(const Direction& direction) const {
  return completed({direction.is_ipv6 ? ipv6_addresses_[direction.addresses]
                                      : FiveTuple::Addresses{direction.addresses},
                    direction.ports, direction.zone, direction.protocol, direction.is_ipv6},
                   direction.is_reply);
}

FiveTuple ConnectionTable::tuple_of(const Packet& packet, uint8_t view) const {
  const auto& [layer, zone_word, zone_mask] = views_[view];
  FiveTuple tuple{
      {packet.word(in(layer, Header::ipv4), 12)}, 0,
      htonl(packet.meta(zone_word)) & zone_mask,  *packet.at(in(layer, Header::ip_protocol)),
      packet.has(in(layer, Header::ipv6)),        view};
  std::memcpy(&tuple.ports, packet.at(in(layer, Header::ports)), sizeof tuple.ports);
  if (tuple.is_ipv6)
    std::memcpy(tuple.addresses.data(), packet.at(in(layer, Header::ipv6)) + 8,
                sizeof tuple.addresses);
  return tuple;
}

Direction* ConnectionTable::find(const FiveTuple& tuple, uint32_t hash) const {
  Direction* found = nullptr;
  table_.find(hash, [&](Direction& each) {
    if (each.ports != tuple.ports || each.zone != tuple.zone || each.protocol != tuple.protocol ||
        each.is_ipv6 != tuple.is_ipv6 || (view_count_ == 2 && each.is_reply != tuple.view) ||
        (tuple.is_ipv6 ? ipv6_addresses_[each.addresses] != tuple.addresses
                       : each.addresses != tuple.addresses[0]))
      return false;
    found = &each;
    return true;
  });
  return found;
}

void ConnectionTable::give(Direction& direction, const FiveTuple& tuple) {
  direction.addresses = tuple.is_ipv6 ? ipv6_addresses_.add(tuple.addresses) : tuple.addresses[0];
  direction.ports = tuple.ports;
  direction.zone = tuple.zone;
  direction.protocol = tuple.protocol;
  direction.is_ipv6 = tuple.is_ipv6;
  direction.hash = tuple.hash();
  direction.exists = true;
  file(direction);
}

bool ConnectionTable::file(Direction& direction) {
  if (!direction.is_filed && !find(tuple_of(direction), direction.hash)) {
    table_.insert(direction);
    direction.is_filed = true;
  }
  return direction.is_filed;
}

void ConnectionTable::set_action(Direction& direction, uint32_t action) {
  release_action(std::exchange(direction.action, action));
}

void ConnectionTable::release_action(uint32_t action) {
  if (action != Direction::no_action && --actions[action].users == 0) actions.erase(action);
}

const Direction* ConnectionTable::install(Connection& connection) {
  for (Direction* direction : connection.directions()) {
    // What had its tuple may have been removed since it was given.
    if (!direction->exists || file(*direction)) continue;
    // Or a connection that failed would keep its other tuple from all later ones.
    for (Direction* each : connection.directions()) {
      if (!each->is_live) forget(*each);
    }
    return direction;
  }
  for (Direction* direction : connection.directions()) direction->is_live = direction->exists;
  connection.is_installed = true;
  return nullptr;
}

void ConnectionTable::forget(Direction& direction) {
  if (direction.is_filed) table_.erase(direction);
  direction.is_filed = direction.is_live = false;
}

void ConnectionTable::uninstall(Connection& connection) {
  for (Direction* direction : connection.directions()) forget(*direction);
  connection.is_installed = false;
}

void ConnectionTable::destroy(Connection& connection) {
  uninstall(connection);
  for (const Direction* direction : connection.directions()) {
    if (direction->is_ipv6) ipv6_addresses_.erase(direction->addresses);
    release_action(direction->action);
  }
  connections_.erase(connection);
}

}  // namespace softdpu::flow

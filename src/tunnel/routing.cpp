// SPDX-License-Identifier: Apache-2.0
#include "tunnel/routing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "fabric/process/local_process.hpp"
#include "fabric/process/routes.hpp"
#include "tunnel/frames.hpp"

namespace softdpu::tunnel {
namespace {

std::span<const uint64_t> path_of(const Advert& advert) {
  return std::span(advert.fabrics).first(advert.length);
}

uint64_t own_fabric() { return fabric::LocalProcess::get().directory().identity(); }

/// The shortest sorts first, and of those the newest, since an older tunnel may be stuck.
std::string published_name(const Advert& advert) {
  return fmt::format("{}{} {:016x} {:x}",
                     fabric::route_prefix(static_cast<NodeNumber>(advert.node)), advert.length,
                     UINT64_MAX - Clock::now().time_since_epoch().count(),
                     fmt::join(path_of(advert), " "));
}

/// With this fabric in front. Empty if that makes the path too long.
std::optional<Advert> onward_advert(uint32_t node, const std::string& after_prefix, uint64_t own) {
  Advert advert{node, 1, {own}};
  std::istringstream fields(after_prefix);
  uint64_t length = 0, age = 0;
  fields >> length >> std::hex >> age;
  if (length >= Advert::longest_path) return std::nullopt;
  while (advert.length <= length) fields >> advert.fabrics[advert.length++];
  return advert;
}

}  // namespace

Adverts read_adverts(ConstBytes payload) {
  if (payload.size() % sizeof(Advert) != 0) throw ProtocolError("a route is cut short");
  Adverts adverts;
  for (; !payload.empty(); payload = payload.subspan(sizeof(Advert))) {
    const auto advert = payload_as<Advert>(payload.first(sizeof(Advert)));
    const bool is_in_order = adverts.empty() || adverts.back().node < advert.node;
    if (!is_in_order || advert.node >= node_count || advert.length == 0 ||
        advert.length > Advert::longest_path)
      throw ProtocolError("a route is impossible");
    adverts.push_back(advert);
  }
  return adverts;
}

Adverts own_adverts() {
  const fabric::Directory& directory = fabric::LocalProcess::get().mended_directory();
  const uint64_t own = own_fabric();
  const std::vector<fabric::TunnelName> routes = fabric::tunnel_names(fabric::routes_prefix);
  Adverts adverts;
  for (uint32_t node = 0; node < node_count; ++node) {
    const std::string prefix = fabric::route_prefix(static_cast<NodeNumber>(node));
    const auto best = std::ranges::lower_bound(routes, prefix, {}, &fabric::TunnelName::name);
    if (directory.has_members(static_cast<NodeNumber>(node))) {
      adverts.push_back({node, 1, {own}});
    } else if (best != routes.end() && best->name.starts_with(prefix)) {
      if (const auto advert = onward_advert(node, best->name.substr(prefix.size()), own))
        adverts.push_back(*advert);
    }
  }
  return adverts;
}

std::vector<uint32_t> clashes_between(const Adverts& ours, const Adverts& theirs) {
  std::vector<uint32_t> nodes;
  for (const Advert& far : theirs) {
    const auto near = std::ranges::find(ours, far.node, &Advert::node);
    // Either may only be an echo of what the other said before the node moved.
    if (near != ours.end() && near->origin() != far.origin() &&
        std::ranges::count(path_of(*near), far.fabrics[0]) == 0 &&
        std::ranges::count(path_of(far), near->fabrics[0]) == 0)
      nodes.push_back(far.node);
  }
  return nodes;
}

LinkRoutes::Change LinkRoutes::update(const Adverts& ours, const Adverts& theirs) {
  Change change;
  const std::vector<uint32_t> clashes = clashes_between(ours, theirs);
  std::ranges::set_difference(clashes, clashes_, std::back_inserter(change.new_clashes));
  clashes_ = clashes;

  const uint64_t own = own_fabric();
  std::map<uint32_t, Published> next;
  for (const Advert& advert : theirs) {
    if (std::ranges::count(path_of(advert), own) != 0 ||
        std::ranges::count(clashes, advert.node) != 0)
      continue;
    if (const auto known = routes_.find(advert.node);
        known != routes_.end() && known->second.advert == advert) {
      next.insert(routes_.extract(known));
    } else {
      next[advert.node] = {advert,
                           fabric::Listener::publish(published_name(advert), [](auto, auto) {})};
      change.is_published = true;
    }
  }
  change.is_published |= !routes_.empty();
  routes_ = std::move(next);
  return change;
}

std::optional<uint32_t> LinkRoutes::distance(NodeNumber node) const {
  const auto found = routes_.find(format_as(node));
  return found == routes_.end() ? std::nullopt : std::optional(found->second.advert.length);
}

}  // namespace softdpu::tunnel

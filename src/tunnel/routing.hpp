// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/api/node.hpp"
#include "base/util/bytes.hpp"
#include "fabric/process/listener.hpp"

/// Path-vector routing between fabrics. Each end of a link tells the other of every node that it
/// reaches, and through which fabrics. A fabric ignores a path that it is on, so links may form
/// any graph. The tunnels of one fabric share what they learn through the names that they publish.
namespace softdpu::tunnel {

struct Advert {
  static constexpr uint32_t longest_path = 8;

  uint32_t node = 0;
  uint32_t length = 0;
  std::array<uint64_t, longest_path> fabrics{};  // the nearest first; the last has the node

  uint64_t origin() const { return fabrics[length - 1]; }
  bool operator==(const Advert&) const = default;
};

using Adverts = std::vector<Advert>;

/// Throws ProtocolError.
Adverts read_adverts(ConstBytes payload);

/// The best way to each node that this fabric has or reaches, with this fabric in front.
Adverts own_adverts();

/// The nodes that the two place on different fabrics.
std::vector<uint32_t> clashes_between(const Adverts& ours, const Adverts& theirs);

/// What lies beyond one link. The fabric's programs can use it for as long as this exists.
class LinkRoutes {
 public:
  struct Change {
    bool is_published = false;          // something that other tunnels should hear of
    std::vector<uint32_t> new_clashes;  // these get no route
  };
  Change update(const Adverts& ours, const Adverts& theirs);

  /// How many links away `node` is; empty if it is not this way.
  std::optional<uint32_t> distance(NodeNumber node) const;

 private:
  struct Published {
    Advert advert;
    std::unique_ptr<fabric::Listener> name;
  };
  std::map<uint32_t, Published> routes_;
  std::vector<uint32_t> clashes_;
};

}  // namespace softdpu::tunnel

#pragma once

#include <list>

#include "doca/comch/link.hpp"
#include "doca/comch/route.hpp"

namespace softdpu::comch {

/// A started producer's lanes, one for each consumer that it has sent to.
class Lanes {
 public:
  void open(Link& link, uint32_t producer_id, std::shared_ptr<fabric::PollSet> pollers,
            std::function<void()> on_news);

  /// No send may be in flight.
  void clear() { lanes_.clear(); }

  /// The lane to a running consumer. Fails as Link::route_to() does.
  Result<Lane*> to(uint32_t consumer_id) {
    for (Lane& lane : lanes_) {
      if (lane.route->consumer_id() == consumer_id && !lane.route->closed()) return &lane;
    }
    return add(consumer_id);
  }

  auto begin() { return lanes_.begin(); }
  auto end() { return lanes_.end(); }

 private:
  Result<Lane*> add(uint32_t consumer_id);

  Link* link_ = nullptr;
  uint32_t producer_id_ = 0;
  std::shared_ptr<fabric::PollSet> pollers_;
  std::function<void()> on_news_;
  std::list<Lane> lanes_;
};

}  // namespace softdpu::comch

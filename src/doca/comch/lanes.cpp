#include "doca/comch/lanes.hpp"

namespace softdpu::comch {

void Lanes::open(Link& link, std::shared_ptr<fabric::PollSet> pollers) {
  link_ = &link;
  pollers_ = std::move(pollers);
}

void Lanes::clear() {
  for (const std::shared_ptr<Route>& route : routes_) route->stop_serving(pollers_);
  routes_.clear();
  last_ = nullptr;
}

void Lanes::flush() const {
  for (const std::shared_ptr<Route>& route : routes_) route->flush();
}

Status Lanes::turn_to(uint32_t consumer_id) {
  for (const std::shared_ptr<Route>& route : routes_) {
    last_ = route.get();
    if (route->consumer_id() == consumer_id && !route->closed()) return {};
  }
  last_ = nullptr;
  std::erase_if(routes_, [this](const std::shared_ptr<Route>& route) {
    if (!route->closed()) return false;
    route->run();  // which finishes its sends, so that none needs it any more
    route->stop_serving(pollers_);
    return true;
  });
  Result<std::shared_ptr<Route>> route = link_->route_to(consumer_id);
  SOFTDPU_TRY(route);
  routes_.reserve(routes_.size() + 1);
  (*route)->serve(pollers_);
  last_ = routes_.emplace_back(std::move(*route)).get();
  return {};
}

}  // namespace softdpu::comch

#include "doca/comch/lanes.hpp"

namespace softdpu::comch {

void Lanes::open(Link& link, uint32_t producer_id, std::shared_ptr<fabric::PollSet> pollers,
                 std::function<void()> on_news) {
  link_ = &link;
  producer_id_ = producer_id;
  pollers_ = std::move(pollers);
  on_news_ = std::move(on_news);
}

[[gnu::noinline]] Result<Lane*> Lanes::add(uint32_t consumer_id) {
  lanes_.remove_if([](const Lane& lane) { return lane.in_flight == 0 && lane.route->closed(); });
  Result<std::shared_ptr<Route>> route = link_->route_to(consumer_id);
  SOFTDPU_TRY(route);
  Lane& lane = lanes_.emplace_back();
  lane.route = std::move(*route);
  lane.producer_id = producer_id_;
  lane.on_news = on_news_;
  lane.route->serve(pollers_);
  lane.pollers = pollers_;
  return &lane;
}

}  // namespace softdpu::comch

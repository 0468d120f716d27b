#pragma once

#include <vector>

#include "doca/comch/link.hpp"
#include "doca/comch/route.hpp"

namespace softdpu::comch {

/// The routes that a started producer has sent on. Its pollers run them.
class Lanes {
 public:
  ~Lanes() { clear(); }

  void open(Link& link, std::shared_ptr<fabric::PollSet> pollers);
  /// No send may be in flight.
  void clear();

  /// The route to a running consumer. Fails as Link::route_to() does.
  Result<Route*> to(uint32_t consumer_id) {
    if (last_ && last_->consumer_id() == consumer_id && !last_->closed()) [[likely]]
      return last_;
    SOFTDPU_TRY(turn_to(consumer_id));
    return last_;
  }
  void flush() const;

 private:
  [[gnu::noinline]] Status turn_to(uint32_t consumer_id);

  Link* link_ = nullptr;
  std::shared_ptr<fabric::PollSet> pollers_;
  std::vector<std::shared_ptr<Route>> routes_;
  Route* last_ = nullptr;  // the one that to() gave last
};

}  // namespace softdpu::comch

// SPDX-License-Identifier: Apache-2.0
#include "inside/wire_ends.hpp"

#include <future>

#include "wire/plug.hpp"

namespace softdpu::bench {
namespace {

/// The service thread does the work while the caller sleeps, so that one thread has the core.
template <class Traffic>
class WireEnds final : wire::Hub::Member {
 public:
  WireEnds()
      : source_({"p0"}, wire::Role::speaker, [](wire::Kind, wire::Octets, wire::Plug::Link&) {}),
        sink_({"p1"}, wire::Role::listener,
              [this](wire::Kind, wire::Octets frame, wire::Plug::Link&) {
                if (!generator_) fail("a frame came when none was due");
                generator_->take(frame);
              }) {
    const Lock lock(hub_.mutex());
    hub_.add(*this);
  }
  ~WireEnds() {
    const Lock lock(hub_.mutex());
    hub_.remove(*this);
  }

  void carry(Traffic& generator) {
    Lock lock(hub_.mutex());
    generator_ = &generator;
    done_ = {};
    const std::future<void> done = done_.get_future();
    lock.unlock();
    hub_.wake();
    done.wait();
  }

 private:
  bool progress() override {
    if (!generator_) return false;
    if (generator_->is_done()) {
      generator_ = nullptr;
      done_.set_value();
      return true;
    }
    is_connected_ = is_connected_ || (sink_.is_known() && source_.is_program_ready());
    while (is_connected_) {
      const auto frames = generator_->due();
      if (frames.empty()) break;
      for (const auto& frame : frames) {
        if (source_.send(wire::Kind::frame, frame.bytes) != wire::Plug::Sent::yes)
          fail("the wire refused a frame");
      }
      generator_->count_sent(frames.size());
    }
    return true;  // so it polls, as the peers' source does
  }

  wire::Hub& hub_ = wire::Hub::get();
  // These three are under the hub's lock.
  Traffic* generator_ = nullptr;
  std::promise<void> done_;
  bool is_connected_ = false;
  wire::Plug source_, sink_;
};

class GeneratorEnds final : public Ends {
  void carry(Generator& generator) override { ends_.carry(generator); }

  WireEnds<Generator> ends_;
};

}  // namespace

std::unique_ptr<Ends> plug_into_uplinks() { return std::make_unique<GeneratorEnds>(); }

std::function<void(LongFrames&)> plug_long_frames_into_uplinks() {
  return std::bind_front(&WireEnds<LongFrames>::carry, std::make_shared<WireEnds<LongFrames>>());
}

}  // namespace softdpu::bench

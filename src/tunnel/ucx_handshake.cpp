// SPDX-License-Identifier: Apache-2.0
#include "tunnel/ucx_handshake.hpp"

#include <fmt/format.h>

#include <optional>

#include "base/check/report.hpp"
#include "base/util/text.hpp"

namespace softdpu::tunnel {
namespace {

bool both_agree(Conversation& conversation, bool ours) {
  return conversation.trade(ours ? "yes" : "no") == "yes" && ours;
}

/// One try at connecting UCX. The ends trade addresses, and then say why they failed, if they did.
class Attempt {
 public:
  Attempt(const Socket& socket, Conversation& conversation)
      : socket_(socket), conversation_(conversation) {}
  ~Attempt() {
    if (carrier_ && carrier_->has_rdma()) Carrier::abandon(std::move(carrier_));
  }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  /// Null if UCX fails on either side. The conversation can then go on.
  std::unique_ptr<Carrier> run(Carrier::Devices devices, std::chrono::seconds patience) {
    std::string address;
    unless_failed([&] {
      carrier_ = std::make_unique<Carrier>(socket_.interface(), devices);
      address = carrier_->address();
    });
    const std::string far_address = conversation_.trade(address);
    unless_failed([&] { connect(far_address, patience); });
    const bool was_connected = failure_.empty();
    conversation_.say(failure_);
    unless_failed([&] { progress_until([this] { return far_failure_.has_value(); }); });
    const std::string far_failure = far_failure_ ? *far_failure_ : conversation_.hear();

    if (!far_failure.empty() && (was_connected || far_side_failed_first_))
      failure_ = "on the far side, " + printable(far_failure);
    // The far side has been told of success, and would not follow to another attempt.
    if (was_connected && far_failure.empty() && !failure_.empty()) throw UcxError(failure_);
    return failure_.empty() ? std::move(carrier_) : nullptr;
  }

  const std::string& failure() const { return failure_; }

 private:
  [[noreturn]] void follow_far_failure() {
    far_side_failed_first_ = true;
    throw UcxError("the far side has given up");
  }

  void connect(const std::string& far_address, std::chrono::seconds patience) {
    if (far_address.empty()) follow_far_failure();
    carrier_->connect(far_address);
    const Clock::time_point give_up = Clock::now() + patience;
    progress_until([&] {
      if (carrier_->is_connected()) return true;
      if (far_failure_ && !far_failure_->empty()) follow_far_failure();
      if (Clock::now() > give_up)
        throw UcxError(fmt::format("UCX has not connected within {} s", patience.count()));
      return false;
    });
  }

  template <class Done>
  void progress_until(Done done) {
    for (Backoff backoff; !done(); socket_.require_time_left()) {
      if (!carrier_->progress([](ConstBytes) {})) backoff.pause();
      if (!far_failure_ && socket_.is_readable()) far_failure_ = conversation_.hear();
    }
  }

  template <class Step>
  void unless_failed(Step step) try {
    if (failure_.empty()) step();
  } catch (const UcxError& error) {
    failure_ = error.what();
  }

  const Socket& socket_;
  Conversation& conversation_;
  std::unique_ptr<Carrier> carrier_;
  std::string failure_;
  bool far_side_failed_first_ = false;
  std::optional<std::string> far_failure_;  // once the far side has said; empty for none
};

}  // namespace

std::unique_ptr<Carrier> connect_ucx(const Socket& socket, Conversation& conversation) {
  constexpr std::chrono::seconds rdma_patience(3);  // which leaves time to try TCP
  Carrier::Devices devices = Carrier::Devices::any;
  if (both_agree(conversation, Carrier::may_use_rdma())) {
    Attempt first(socket, conversation);
    if (auto carrier = first.run(devices, rdma_patience)) return carrier;
    print_note(fmt::format("the link to {} turns from RDMA devices to TCP: {}",
                           socket.far_address(), first.failure()));
    devices = Carrier::Devices::tcp;
  }
  Attempt last(socket, conversation);
  if (auto carrier = last.run(devices, Socket::meeting_limit)) return carrier;
  throw std::runtime_error(last.failure());
}

}  // namespace softdpu::tunnel

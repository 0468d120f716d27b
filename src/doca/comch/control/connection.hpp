// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/control/session.hpp"

namespace softdpu::comch {

class ControlContext;

/// A doca_comch_connection: a session as far as the program has been told of it. Other threads make
/// producers and consumers from it; the rest belongs to the control thread.
class Connection final : public Object {
 public:
  static constexpr Kind kind{"Comch connection"};
  static constexpr bool pinned_in_calls = true;
  enum class State { connecting, established, ended };

  Connection(ControlContext& owner, std::shared_ptr<Session> session);
  ~Connection() override { retire(); }

  ControlContext& owner() const { return owner_; }
  const std::shared_ptr<Session>& session() const { return session_; }
  Status require_established() const;
  /// Warns, once, if the program ends the connection while any exists.
  void expect_no_endpoints(Call where);

  Status update_info();
  Result<uint64_t> counter(uint32_t which) const;

  struct Counters {
    uint64_t sent_messages, sent_bytes, received_messages, received_bytes;
  };

  std::atomic<State> state{State::connecting};
  Counters counters{};
  doca_data user_data{};

 private:
  ControlContext& owner_;
  std::shared_ptr<Session> session_;
  bool warned_of_endpoints_ = false;
  Counters snapshot_{};
};

}  // namespace softdpu::comch

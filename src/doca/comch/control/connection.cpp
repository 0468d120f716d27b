// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/control/connection.hpp"

#include "base/check/report.hpp"
#include "doca/comch/control/control.hpp"
#include "doca/comch/data/endpoint_list.hpp"
#include "doca/comch/rules.hpp"

namespace softdpu::comch {

Connection::Connection(ControlContext& owner, std::shared_ptr<Session> session)
    : Object(kind), owner_(owner), session_(std::move(session)) {
  session_->connection = *this;
}

Status Connection::require_established() const {
  const State now = state.load();
  if (now == State::established) return {};
  return misuse(rules::comch_connection_is_established, "{} {}", name(),
                now == State::connecting ? "is still connecting" : "has ended");
}

void Connection::expect_no_endpoints(Call where) {
  if (warned_of_endpoints_ || !session_->has_endpoints()) return;
  warned_of_endpoints_ = true;
  report(where,
         endpoints_of(*session_, false)
             .explain(misuse(rules::comch_endpoints_are_destroyed,
                             "{} of {} still has producers or consumers", name(), owner_.name())));
}

Status Connection::update_info() {
  if (state == State::connecting) return DOCA_ERROR_CONNECTION_INPROGRESS;
  if (state == State::ended) return DOCA_ERROR_CONNECTION_ABORTED;
  snapshot_ = counters;
  return {};
}

Result<uint64_t> Connection::counter(uint32_t which) const {
  switch (which) {
    case DOCA_COMCH_COUNTER_SENT_MESSAGES: return snapshot_.sent_messages;
    case DOCA_COMCH_COUNTER_SENT_BYTES: return snapshot_.sent_bytes;
    case DOCA_COMCH_COUNTER_RECV_MESSAGES: return snapshot_.received_messages;
    case DOCA_COMCH_COUNTER_RECV_BYTES: return snapshot_.received_bytes;
    default: return misuse(rules::comch_counter_is_known, "there is no counter {}", which);
  }
}

}  // namespace softdpu::comch

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdlib>

#include "doca/rdma/endpoint.hpp"
#include "support/broken_rules.hpp"
#include "support/eventually.hpp"
#include "support/tunnels.hpp"
#include "tools/softdpu/launcher.hpp"

namespace softdpu::test {

/// Before the first DOCA call.
inline void be_on_node(int node) { setenv("SOFTDPU_NODE", std::to_string(node).c_str(), 1); }

/// Joins the test, and offers its memory until it is asked for that.
extern const Role sleeping_owner;

/// Writes to such a peer and reads back. The bytes depend on `seed`.
inline void expect_round_trip(Endpoint& end, uint32_t seed) {
  constexpr size_t size = 60'000;
  end.put(0, pattern(size, seed));
  end.write(end.data(0, size), end.remote_room(0, size));
  end.read(end.remote_data(0, size), end.room(size, size));
  EXPECT_OK(end.finish());
  EXPECT_OK(end.finish());
  EXPECT_EQ(end.bytes(size, size), pattern(size, seed));
}

/// Reaches such a peer on a new connection, and lets it go.
inline void expect_reachable(const Words& place) {
  const Peer owner(sleeping_owner, place);
  Endpoint end;
  end.start();
  end.join(owner);
  expect_round_trip(end, 1);
  EXPECT_EQ(memory_of(owner, 0, 60'000), pattern(60'000, 1));
}

}  // namespace softdpu::test

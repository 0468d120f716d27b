// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gmock/gmock.h>

#include "support/doca_comch.hpp"
#include "support/pattern.hpp"

namespace softdpu::test {

using Events = std::vector<std::string>;
using States = std::vector<doca_ctx_states>;
using testing::HasSubstr;

/// A server and a client of this process, with the connection event taken.
struct Connected : testing::Test {
  Connected() {
    server.start();
    client.connect();
    EXPECT_TRUE(server.await_events(1));
    server.events.clear();
  }

  ComchServer server;
  ComchClient client;
};

inline std::string patterned(size_t size, uint64_t seed) {
  const std::vector<uint8_t> bytes = pattern(size, seed);
  return {reinterpret_cast<const char*>(bytes.data()), size};
}

inline size_t count_endings(const CallbackLog& log, doca_error_t status) {
  size_t count = 0;
  for (const CallbackLog::Ending& ending : log.endings) count += ending.status == status;
  return count;
}

template <class Query>
uint32_t capability(Query query, const ComchEnd& end) {
  uint32_t answer = 0;
  EXPECT_OK(query(doca_dev_as_devinfo(end.dev.get()), &answer));
  return answer;
}

}  // namespace softdpu::test

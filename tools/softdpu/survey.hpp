// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fabric/channel/channel.hpp"
#include "fabric/process/stats.hpp"

namespace softdpu::command {

/// What one process of the fabric said of itself.
struct ProcessStats {
  fabric::Address address;
  int pid = 0;  // 0 if it is in a PID namespace that we cannot see into
  bool answered = false;
  std::string program, side;
  NodeNumber node{};
  Clock::time_point taken;
  std::vector<fabric::StatsEntry> entries;  // its connections and contexts
};

/// Asks all the fabric's processes for their stats, again and again.
class Survey {
 public:
  /// In the order of their process ids. One that is stopped is listed as not having answered.
  std::vector<ProcessStats> take();

 private:
  /// A question stays open until it is answered, so that they do not pile up at a stopped process.
  struct Question {
    std::unique_ptr<fabric::Channel> channel;
    ProcessStats answer;
    bool overdue = false;

    void read();
    bool settled() const { return answer.answered || !channel; }
  };

  std::map<fabric::ProcessNumber, Question> questions_;
};

}  // namespace softdpu::command

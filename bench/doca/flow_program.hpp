// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_flow_ct.h>

#include "doca/device.hpp"
#include "flow/workload.hpp"

namespace softdpu::bench {

/// Flow in vnf mode, with a pipe that takes frames from `p0` to `p1`.
class FlowProgram {
 public:
  FlowProgram(Table table, size_t entries);
  ~FlowProgram();
  FlowProgram(const FlowProgram&) = delete;
  FlowProgram& operator=(const FlowProgram&) = delete;

  /// Replaces the pipe with an empty one.
  void make_pipe();
  /// In its place, for Table::none: ESP in transport mode, with AES-256-GCM and a salt of 0.
  void make_encrypting_pipe(std::array<uint32_t, 8> key);
  /// Adds an entry for each rule, in batches, and waits for each batch's callbacks.
  void add_entries();
  /// Fails unless the counters add up to `frames` that went round the entries in turn.
  void check_counters(uint64_t frames) const;

  size_t entry_count() const { return rules_.size(); }

 private:
  doca_flow_pipe* create_pipe(doca_flow_pipe_type type, bool is_root, const doca_flow_match& match,
                              doca_flow_actions* actions, const doca_flow_fwd& forward) const;
  void add_entry(size_t index, uint32_t flags);
  void add_connection(size_t index, bool waits);
  void process(size_t count);

  const Table table_;
  const std::vector<TableRule> rules_;
  std::vector<doca_flow_pipe_entry*> entries_;
  std::array<Owned<doca_dev, doca_dev_close>, 2> devices_;
  std::array<doca_flow_port*, 2> ports_{};
  doca_flow_pipe *root_ = nullptr, *pipe_ = nullptr;  // the first only leads to the second
  // An entry's match and actions are kept, as clearing them would cost as much as a bare insert.
  doca_flow_match match_{}, mask_{};
  doca_flow_actions actions_{};
  size_t completed_ = 0;
};

}  // namespace softdpu::bench

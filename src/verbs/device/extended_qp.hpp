// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <cstddef>
#include <span>
#include <vector>

#include "base/os/mutex.hpp"

namespace softdpu::verbs::device {

/// Makes a queue pair. If `init` names send operations, it takes the ibv_wr_* calls too.
ibv_qp* create_extended_qp(ibv_qp_init_attr_ex& init);

/// Gathers what the ibv_wr_* calls describe into an ordinary list of requests. It keeps its
/// storage, so only a batch larger than any before it allocates.
class Batch {
 public:
  ibv_send_wr& add(const ibv_qp_ex& qp, ibv_wr_opcode opcode);
  /// These give the newest request its data. Inline data is copied at once.
  void set_list(std::span<const ibv_sge> list);
  void set_inline(std::span<const ibv_data_buf> pieces);

  void set_destination(ibv_ah* path, uint32_t qp_number, uint32_t qkey);

  /// Links the requests up. They last until clear().
  std::span<ibv_send_wr> finish();
  void clear();

  Mutex in_use;   // held from ibv_wr_start() to ibv_wr_complete() or ibv_wr_abort()
  int error = 0;  // the first since the start: the calls in between cannot return one

 private:
  ibv_send_wr& newest();

  // The last two hold each request's share in turn. They may move, so finish() sets the pointers.
  std::vector<ibv_send_wr> requests_;
  std::vector<ibv_sge> sges_;
  std::vector<std::byte> inline_bytes_;
};

}  // namespace softdpu::verbs::device

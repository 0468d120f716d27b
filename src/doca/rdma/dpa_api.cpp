// SPDX-License-Identifier: Apache-2.0
#include <doca_dpa_dev_rdma.h>

#include "doca/core/sync_event/sync_event.hpp"
#include "doca/dpa/activation.hpp"
#include "doca/rdma/dpa_path.hpp"

namespace softdpu::rdma {
namespace {

DpaPath::Place place_of(const doca_dpa_dev_buf& buffer) { return {buffer.mmap, buffer.addr}; }

void post_by_address(doca_dpa_dev_rdma_t rdma, const DpaPath::Post& post) {
  dpa::device_call(
      post.function, [&post](DpaPath& path) { return path.post(post); }, rdma);
}

/// Fills in the places and the length from the operation's buffers; a send or an atomic has one.
void post_by_buffers(doca_dpa_dev_rdma_t rdma, DpaPath::Post post, doca_dpa_dev_buf_t destination,
                     doca_dpa_dev_buf_t source) {
  dpa::probe_buffer(post.function, destination);
  dpa::probe_buffer(post.function, source);
  const auto body = [&](DpaPath& path) -> Status {
    const auto into = dpa::find_buffer(destination), from = dpa::find_buffer(source);
    SOFTDPU_TRY(into);
    SOFTDPU_TRY(from);
    const bool reads = post.opcode == IBV_WR_RDMA_READ;
    post.local = place_of(reads ? *into : *from);
    post.remote = place_of(reads ? *from : *into);
    if (post.opcode != IBV_WR_ATOMIC_FETCH_AND_ADD) post.length = from->len;
    post.room = into->len;
    return path.post(post);
  };
  dpa::device_call(post.function, body, rdma);
}

void post_signal(Call function, ibv_wr_opcode opcode, doca_dpa_dev_rdma_t rdma,
                 uint32_t connection_id, doca_dpa_dev_sync_event_remote_net_t event,
                 uint64_t count) {
  dpa::device_call(function, &DpaPath::signal, rdma, function.function, opcode, connection_id,
                   event, count);
}

}  // namespace
}  // namespace softdpu::rdma

using namespace softdpu;
using namespace softdpu::rdma;

void doca_dpa_dev_rdma_post_read(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                 doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                 doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                 size_t length, uint32_t flags) {
  post_by_address(rdma, {__func__,
                         IBV_WR_RDMA_READ,
                         connection_id,
                         flags,
                         {dst_mmap_handle, dst_addr},
                         {src_mmap_handle, src_addr},
                         length});
}

void doca_dpa_dev_rdma_post_buf_read(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                     doca_dpa_dev_buf_t dst_buf_handle,
                                     doca_dpa_dev_buf_t src_buf_handle, uint32_t flags) {
  post_by_buffers(rdma, {__func__, IBV_WR_RDMA_READ, connection_id, flags}, dst_buf_handle,
                  src_buf_handle);
}

void doca_dpa_dev_rdma_post_write(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                  doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                  doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                  size_t length, uint32_t flags) {
  post_by_address(rdma, {__func__,
                         IBV_WR_RDMA_WRITE,
                         connection_id,
                         flags,
                         {src_mmap_handle, src_addr},
                         {dst_mmap_handle, dst_addr},
                         length});
}

void doca_dpa_dev_rdma_post_buf_write(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                      doca_dpa_dev_buf_t dst_buf_handle,
                                      doca_dpa_dev_buf_t src_buf_handle, uint32_t flags) {
  post_by_buffers(rdma, {__func__, IBV_WR_RDMA_WRITE, connection_id, flags}, dst_buf_handle,
                  src_buf_handle);
}

void doca_dpa_dev_rdma_post_write_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                      doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                      doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                      size_t length, uint32_t immediate, uint32_t flags) {
  post_by_address(rdma, {__func__,
                         IBV_WR_RDMA_WRITE_WITH_IMM,
                         connection_id,
                         flags,
                         {src_mmap_handle, src_addr},
                         {dst_mmap_handle, dst_addr},
                         length,
                         immediate});
}

void doca_dpa_dev_rdma_post_buf_write_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                          doca_dpa_dev_buf_t dst_buf_handle,
                                          doca_dpa_dev_buf_t src_buf_handle, uint32_t immediate,
                                          uint32_t flags) {
  post_by_buffers(
      rdma, {__func__, IBV_WR_RDMA_WRITE_WITH_IMM, connection_id, flags, {}, {}, 0, immediate},
      dst_buf_handle, src_buf_handle);
}

void doca_dpa_dev_rdma_post_send(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                 doca_dpa_dev_mmap_t mmap_handle, uint64_t addr, size_t length,
                                 uint32_t flags) {
  post_by_address(rdma,
                  {__func__, IBV_WR_SEND, connection_id, flags, {mmap_handle, addr}, {}, length});
}

void doca_dpa_dev_rdma_post_buf_send(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                     doca_dpa_dev_buf_t send_buf_handle, uint32_t flags) {
  post_by_buffers(rdma, {__func__, IBV_WR_SEND, connection_id, flags}, send_buf_handle,
                  send_buf_handle);
}

void doca_dpa_dev_rdma_post_send_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                     doca_dpa_dev_mmap_t mmap_handle, uint64_t addr, size_t length,
                                     uint32_t immediate, uint32_t flags) {
  post_by_address(rdma, {__func__,
                         IBV_WR_SEND_WITH_IMM,
                         connection_id,
                         flags,
                         {mmap_handle, addr},
                         {},
                         length,
                         immediate});
}

void doca_dpa_dev_rdma_post_buf_send_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                         doca_dpa_dev_buf_t send_buf_handle, uint32_t immediate,
                                         uint32_t flags) {
  post_by_buffers(rdma,
                  {__func__, IBV_WR_SEND_WITH_IMM, connection_id, flags, {}, {}, 0, immediate},
                  send_buf_handle, send_buf_handle);
}

void doca_dpa_dev_rdma_post_atomic_fetch_add(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                             doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                             uint64_t value, uint32_t flags) {
  post_by_address(rdma, {__func__,
                         IBV_WR_ATOMIC_FETCH_AND_ADD,
                         connection_id,
                         flags,
                         {},
                         {dst_mmap_handle, dst_addr},
                         0,
                         0,
                         value});
}

void doca_dpa_dev_rdma_post_buf_atomic_fetch_add(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                                 doca_dpa_dev_buf_t dst_buf_handle, uint64_t value,
                                                 uint32_t flags) {
  post_by_buffers(
      rdma, {__func__, IBV_WR_ATOMIC_FETCH_AND_ADD, connection_id, flags, {}, {}, 0, 0, value},
      dst_buf_handle, dst_buf_handle);
}

void doca_dpa_dev_rdma_post_receive(doca_dpa_dev_rdma_t rdma, doca_dpa_dev_mmap_t mmap_handle,
                                    uint64_t addr, size_t length) {
  dpa::device_call(__func__, &DpaPath::receive, rdma, __func__, DpaPath::Place{mmap_handle, addr},
                   length);
}

void doca_dpa_dev_rdma_post_buf_receive(doca_dpa_dev_rdma_t rdma,
                                        doca_dpa_dev_buf_t receive_buf_handle) {
  const char* const function = __func__;
  dpa::probe_buffer(__func__, receive_buf_handle);
  const auto body = [&](DpaPath& path) -> Status {
    const auto into = dpa::find_buffer(receive_buf_handle);
    SOFTDPU_TRY(into);
    return path.receive(function, place_of(*into), into->len);
  };
  dpa::device_call(__func__, body, rdma);
}

void doca_dpa_dev_rdma_receive_ack(doca_dpa_dev_rdma_t rdma, uint32_t num_acked) {
  dpa::device_call(__func__, &DpaPath::acknowledge, rdma, num_acked);
}

uint32_t doca_dpa_dev_rdma_completion_get_wr_index(doca_dpa_dev_completion_element_t comp_element) {
  return dpa::device_value<uint32_t>(__func__, [comp_element]() -> Result<uint32_t> {
    const Result<dpa::Element> element = dpa::find_element(comp_element);
    SOFTDPU_TRY(element);
    return element->wr_index;
  });
}

void doca_dpa_dev_rdma_signal_set(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                  doca_dpa_dev_sync_event_remote_net_t remote_sync_event,
                                  uint64_t count) {
  post_signal(__func__, IBV_WR_RDMA_WRITE, rdma, connection_id, remote_sync_event, count);
}

void doca_dpa_dev_rdma_signal_add(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                  doca_dpa_dev_sync_event_remote_net_t remote_sync_event,
                                  uint64_t count) {
  post_signal(__func__, IBV_WR_ATOMIC_FETCH_AND_ADD, rdma, connection_id, remote_sync_event, count);
}

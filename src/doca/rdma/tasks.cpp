// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/tasks.hpp"

#include <algorithm>

#include "doca/rdma/context.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

constexpr uint32_t word_size = sizeof(uint64_t);

}  // namespace

Task::Task(const Kind& kind, core::TaskPoolBase& pool) : core::Task(kind, pool), request_(*this) {}

Result<Connection*> Task::usable_connection() const {
  Connection* found = connection.get();
  if (!found) [[unlikely]] {
    if (!connection.was_set()) {
      return misuse(rules::rdma_task_is_complete, "{} has no connection", name());
    }
    return misuse(rules::rdma_connection_is_up, "the connection of {} has been ended", name());
  }
  SOFTDPU_TRY(owner<Context>().require_own(*found));
  if (found->takes_work()) [[likely]]
    return found;
  return misuse(rules::rdma_connection_is_up, "{} is not connected yet", found->describe());
}

Status Task::validate() {
  SOFTDPU_TRY(plan());
  return request_.is_receive ? Status{} : usable_connection().status();
}

[[gnu::flatten]] Status Task::post(uint32_t flags) {
  auto& rdma = owner<Context>();
  Connection* to = nullptr;
  if (!request_.is_receive) {
    const Result<Connection*> usable = usable_connection();
    SOFTDPU_TRY(usable);
    to = *usable;
  }
  if (Status planned = plan(); !planned.ok()) [[unlikely]] {
    rdma.complete(*this, std::move(planned));
    return {};
  }
  request_.submitted_at = submitted_at();
  const bool flushes = flags & DOCA_TASK_SUBMIT_FLAG_FLUSH;
  if (!to) {
    rdma.transport().receive(request_, flushes);
    return {};
  }
  // A card would never report the last of them, which a program that has always worked here may
  // await.
  request_.report = flags & DOCA_TASK_SUBMIT_FLAG_OPTIMIZE_REPORTS
                        ? Operation::Report::if_last_of_post
                        : Operation::Report::always;
  rdma.transport().send(*to, request_, flushes);
  return {};
}

[[gnu::flatten]] void Task::conclude() {
  if (!outcome().ok() || cancelled()) return;
  result_length = request_.length;
  output.append(result_length);
}

Result<core::Buffer*> Task::require(const Ref<core::Buffer>& buffer, const char* role) const {
  if (core::Buffer* found = buffer.get()) [[likely]]
    return found;
  return misuse(rules::rdma_task_is_complete, "the {} buffer of {} {}", role, name(),
                buffer.was_set() ? "has been destroyed" : "is NULL");
}

Status Task::check_length(uint64_t length) const {
  const uint32_t limit = owner<Context>().port().max_message_size;
  if (length <= limit) [[likely]]
    return {};
  return misuse(rules::rdma_message_is_allowed, "{} would move {} bytes; the limit is {}", name(),
                length, limit);
}

Status Task::map(core::Sgl& sgl, const core::Buffer& list, core::Use use, uint32_t longest_list,
                 uint64_t most) {
  uint32_t buffers = 0, count = 0;
  uint64_t total = 0;
  const auto take = [&](const core::Registration& memory, AddressRange range) -> Status {
    const uint64_t length = std::min(range.length, most - total);
    if (buffers++ != 0) [[unlikely]] {
      if (buffers > longest_list)
        return request_.is_atomic() ? Status{} : list_is_too_long(list, longest_list);
      request_.make_room(buffers);
    }
    const Result<uint32_t> lkey = memory.lkey();
    SOFTDPU_TRY(lkey);
    // To some NICs an empty entry means 2 GiB.
    if (length != 0)
      request_.work.sg_list[count++] = {range.start, static_cast<uint32_t>(length), *lkey};
    total += length;
    return {};
  };
  SOFTDPU_TRY(sgl.resolve(list, owner<Context>().nic(), use, take));
  request_.length = total;
  request_.work.num_sge = static_cast<int>(count);
  return check_length(total);
}

Status Task::list_is_too_long(const core::Buffer& list, uint32_t longest) const {
  return misuse(rules::rdma_list_fits, "{} has a list of {} buffers; its context allows {}", name(),
                list.count(), longest);
}

void Task::Work::make_room(size_t entries) {
  list.resize(std::max(list.size(), entries));
  work.sg_list = list.data();
}

Status Task::gather() {
  const Result<core::Buffer*> list = require(source, "source");
  SOFTDPU_TRY(list);
  return map(input, **list, core::Use::read, owner<Context>().settings().send_list_length,
             UINT64_MAX);
}

Status Task::scatter(const Ref<core::Buffer>& into, uint32_t length) {
  const bool atomic = request_.is_atomic();
  const Result<core::Buffer*> list = require(into, atomic ? "result" : "destination");
  SOFTDPU_TRY(list);
  SOFTDPU_TRY(map(output, **list, core::Use::write,
                  atomic ? 1 : owner<Context>().settings().send_list_length, length));
  if (request_.length == length) [[likely]]
    return {};
  return misuse(rules::rdma_destination_has_room, "{} brings {} bytes, and {} has room for {}",
                name(), length, (*list)->name(), request_.length);
}

Status Task::map_remote(core::Sgl& sgl, const core::Buffer& remote, uint64_t address) {
  const Result<uint32_t> rkey = remote.rkey();
  SOFTDPU_TRY(rkey);
  request_.set_remote(remote.mmap()->memory(), address, *rkey);
  sgl.watch(remote);
  return {};
}

Status Task::map_remote_event() {
  const core::RemoteSyncEvent* remote = event.get();
  if (!remote) [[unlikely]] {
    return misuse(rules::rdma_task_is_complete, "the sync event of {} {}", name(),
                  event.was_set() ? "has been destroyed" : "is NULL");
  }
  request_.set_remote(remote->address(), remote->rkey());
  return {};
}

[[gnu::flatten]] Status Task::plan_send(ibv_wr_opcode opcode) {
  request_.begin(opcode);
  request_.work.imm_data = immediate;
  return source.was_set() ? gather() : Status{};
}

[[gnu::flatten]] Status Task::plan_write(ibv_wr_opcode opcode) {
  SOFTDPU_TRY(plan_send(opcode));
  if (!source.was_set() && !destination.was_set()) return {};
  const Result<core::Buffer*> remote = require(destination, "destination");
  SOFTDPU_TRY(remote);
  const AddressRange tail = (*remote)->tail();
  SOFTDPU_TRY(map_remote(output, **remote, tail.start));
  if (request_.length <= tail.length) [[likely]]
    return {};
  return misuse(rules::rdma_destination_has_room, "{} brings {} bytes, and {} has room for {}",
                name(), request_.length, (*remote)->name(), tail.length);
}

Status Task::plan_atomic(ibv_wr_opcode opcode) {
  request_.begin(opcode);
  request_.work.wr.atomic = {.compare_add = operand, .swap = swap};
  SOFTDPU_TRY(scatter(result, word_size));
  const Result<core::Buffer*> remote = require(destination, "destination");
  SOFTDPU_TRY(remote);
  const uint64_t address = (*remote)->data().start;
  SOFTDPU_TRY(map_remote(input, **remote, address));
  if (address % word_size == 0 && (*remote)->extent().contains(address, word_size)) return {};
  return misuse(rules::rdma_word_is_whole, "the data of {} starts at {:#x}, which is {}",
                (*remote)->name(), address,
                address % word_size != 0 ? "not a multiple of 8" : "under 8 bytes from its end");
}

void ReceiveTask::init(core::Buffer* into) {
  destination = into;
  connection = {};
}

[[gnu::flatten]] Status ReceiveTask::plan() {
  operation().work.num_sge = 0;
  operation().length = 0;
  if (!destination.was_set()) return {};
  const Result<core::Buffer*> list = require(destination, "destination");
  SOFTDPU_TRY(list);
  const auto& rdma = owner<Context>();
  return map(output, **list, core::Use::write, rdma.settings().receive_list_length,
             rdma.port().max_message_size);
}

void ReceiveTask::take_message(const ibv_wc& completion, Connection* through) {
  const bool has_immediate = (completion.wc_flags & IBV_WC_WITH_IMM) != 0;
  connection = through;
  result_length = completion.byte_len;
  immediate = has_immediate ? completion.imm_data : 0;
  opcode = completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM ? DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM
           : has_immediate                                ? DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM
                                                          : DOCA_RDMA_OPCODE_RECV_SEND;
}

[[gnu::flatten]] void ReceiveTask::conclude() {
  if (outcome().ok() && !cancelled() && opcode != DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM)
    output.append(result_length);
}

void SendTask::init(Connection* to, core::Buffer* from) {
  connection = to;
  source = from;
}

void SendImmediateTask::init(Connection* to, core::Buffer* from, doca_be32_t value) {
  connection = to;
  source = from;
  immediate = value;
}

void ReadTask::init(Connection* to, core::Buffer* from, core::Buffer* into) {
  connection = to;
  source = from;
  destination = into;
}

Status ReadTask::plan() {
  operation().begin(IBV_WR_RDMA_READ);
  if (!source.was_set()) return {};
  const Result<core::Buffer*> remote = require(source, "source");
  SOFTDPU_TRY(remote);
  const AddressRange data = (*remote)->data();
  SOFTDPU_TRY(check_length(data.length));
  SOFTDPU_TRY(scatter(destination, data.length));
  return map_remote(input, **remote, data.start);
}

void WriteTask::init(Connection* to, core::Buffer* from, core::Buffer* into) {
  connection = to;
  source = from;
  destination = into;
}

void WriteImmediateTask::init(Connection* to, core::Buffer* from, core::Buffer* into,
                              doca_be32_t value) {
  connection = to;
  source = from;
  destination = into;
  immediate = value;
}

void CompareSwapTask::init(Connection* to, core::Buffer* word, core::Buffer* before,
                           uint64_t expected, uint64_t replacement) {
  connection = to;
  destination = word;
  result = before;
  operand = expected;
  swap = replacement;
}

void FetchAddTask::init(Connection* to, core::Buffer* word, core::Buffer* before, uint64_t addend) {
  connection = to;
  destination = word;
  result = before;
  operand = addend;
}

void EventGetTask::init(Connection* to, core::RemoteSyncEvent* remote, core::Buffer* into) {
  connection = to;
  event = remote;
  destination = into;
}

Status EventGetTask::plan() {
  operation().begin(IBV_WR_RDMA_READ);
  SOFTDPU_TRY(scatter(destination, word_size));
  return map_remote_event();
}

void EventSetTask::init(Connection* to, core::RemoteSyncEvent* remote, core::Buffer* from) {
  connection = to;
  event = remote;
  source = from;
}

Status EventSetTask::plan() {
  operation().begin(IBV_WR_RDMA_WRITE);
  SOFTDPU_TRY(gather());
  if (operation().length == word_size) return map_remote_event();
  return misuse(rules::rdma_word_is_whole, "the source of {} has {} bytes", name(),
                operation().length);
}

void EventAddTask::init(Connection* to, core::RemoteSyncEvent* remote, core::Buffer* before,
                        uint64_t addend) {
  connection = to;
  event = remote;
  result = before;
  operand = addend;
}

Status EventAddTask::plan() {
  operation().begin(IBV_WR_ATOMIC_FETCH_AND_ADD);
  operation().work.wr.atomic = {.compare_add = operand};
  SOFTDPU_TRY(scatter(result, word_size));
  return map_remote_event();
}

}  // namespace softdpu::rdma

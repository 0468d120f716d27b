#include "doca/rdma/tasks.hpp"

#include <algorithm>

#include "doca/rdma/context.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

constexpr uint32_t word_size = sizeof(uint64_t);

}  // namespace

Task::Task(const Kind& kind, core::TaskPoolBase& pool) : core::Task(kind, pool), work_(*this) {
  const Settings& settings = owner<Context>().settings();
  work_.storage.reserve(std::max(settings.send_list_length, settings.receive_list_length));
}

Status Task::replan() const {
  operation() = {};
  return plan();
}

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

Status Task::validate() const {
  SOFTDPU_TRY(replan());
  return work_.is_receive ? Status{} : usable_connection().status();
}

[[gnu::flatten]] Status Task::launch(uint32_t) {
  auto& rdma = owner<Context>();
  const Status planned = replan();
  Connection* to = nullptr;
  if (!work_.is_receive) {
    const Result<Connection*> usable = usable_connection();
    SOFTDPU_TRY(usable);
    to = *usable;
  }
  if (!planned.ok()) [[unlikely]] {
    rdma.complete_with(*this, planned);
    return {};
  }
  work_.submitted_at = submitted_at();
  to ? rdma.transport().send(*to, work_) : rdma.transport().receive(work_);
  using Role = core::FlightWatch::Role;
  if (source.was_set()) flight_watch().add(source.get(), Role::source);
  if (destination.was_set()) flight_watch().add(destination.get(), Role::destination);
  if (result.was_set()) flight_watch().add(result.get(), Role::destination);
  return {};
}

void Task::succeed(const ibv_wc&, Connection*) {
  result_length = work_.length;
  const Ref<core::Buffer>& target = work_.is_atomic() ? result : destination;
  core::Buffer* filled = target.was_set() ? target.get() : nullptr;
  if (filled && filled->references() != 0) filled->grow(result_length);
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

Status Task::check_list(const core::Buffer& list, uint32_t longest) const {
  if (!list.next() || list.shape().buffers <= longest) [[likely]]
    return {};
  return misuse(rules::rdma_list_fits, "{} has a list of {} buffers; its context allows {}", name(),
                list.shape().buffers, longest);
}

Status Task::add_piece(const core::Buffer& buffer, AddressRange range, core::Use use) const {
  const Result<uint32_t> lkey = buffer.lkey(owner<Context>().nic(), use);
  SOFTDPU_TRY(lkey);
  if (range.length == 0) return {};  // to some NICs an empty piece means 2 GiB
  SOFTDPU_TRY(check_length(work_.length + range.length));
  work_.storage.resize(work_.pieces.size());
  work_.storage.push_back({range.start, static_cast<uint32_t>(range.length), *lkey});
  work_.pieces = work_.storage;
  work_.length += range.length;
  return {};
}

bool Task::take_lone_buffer(const core::Buffer* buffer, core::Use use) const {
  if (!buffer || buffer->next()) return false;
  const auto& rdma = owner<Context>();
  const core::Registration* registration = buffer->try_reach(rdma.nic(), use);
  const ibv_mr* region = registration ? registration->known_region() : nullptr;
  const AddressRange range = use == core::Use::read ? buffer->data() : buffer->tail();
  if (!region || range.length == 0 || range.length > rdma.port().max_message_size) return false;
  work_.length = static_cast<uint32_t>(range.length);
  work_.lone_piece = {range.start, work_.length, region->lkey};
  work_.pieces = {&work_.lone_piece, 1};
  return true;
}

Status Task::gather() const {
  return take_lone_buffer(source.get(), core::Use::read) ? Status{} : gather_list();
}

Status Task::gather_list() const {
  const Result<core::Buffer*> list = require(source, "source");
  SOFTDPU_TRY(list);
  SOFTDPU_TRY(check_list(**list, owner<Context>().settings().send_list_length));
  for (const core::Buffer& buffer : (*list)->list()) {
    SOFTDPU_TRY(add_piece(buffer, buffer.data(), core::Use::read));
  }
  return {};
}

Status Task::offer_room(const core::Buffer& list, uint32_t longest_list, uint64_t most) const {
  SOFTDPU_TRY(check_list(list, longest_list));
  for (const core::Buffer& buffer : list.list()) {
    const AddressRange tail = buffer.tail();
    const AddressRange taken{tail.start, std::min(tail.length, most - work_.length)};
    SOFTDPU_TRY(add_piece(buffer, taken, core::Use::write));
  }
  return {};
}

Status Task::scatter(const Ref<core::Buffer>& into, uint32_t length) const {
  const Result<core::Buffer*> list = require(into, work_.is_atomic() ? "result" : "destination");
  SOFTDPU_TRY(list);
  if (work_.is_atomic()) {
    const AddressRange tail = (*list)->tail();
    const AddressRange taken{tail.start, std::min<uint64_t>(tail.length, length)};
    SOFTDPU_TRY(add_piece(**list, taken, core::Use::write));
  } else {
    SOFTDPU_TRY(offer_room(**list, owner<Context>().settings().send_list_length, length));
  }
  if (work_.length == length) [[likely]]
    return {};
  return misuse(rules::rdma_destination_has_room, "{} brings {} bytes, and {} has room for {}",
                name(), length, (*list)->name(), work_.length);
}

Status Task::aim_at(const core::Buffer& remote, uint64_t address) const {
  const Result<uint32_t> rkey = remote.rkey();
  SOFTDPU_TRY(rkey);
  work_.aim(remote.mmap()->memory(), address, *rkey);
  return {};
}

Status Task::aim_at_event() const {
  const core::RemoteSyncEvent* remote = event.get();
  if (!remote) [[unlikely]] {
    return misuse(rules::rdma_task_is_complete, "the sync event of {} {}", name(),
                  event.was_set() ? "has been destroyed" : "is NULL");
  }
  work_.remote_address = remote->address();
  work_.rkey = remote->rkey();
  return {};
}

[[gnu::flatten]] Status Task::plan_send(ibv_wr_opcode opcode) const {
  work_.opcode = opcode;
  work_.immediate = immediate;
  return source.was_set() ? gather() : Status{};
}

[[gnu::flatten]] Status Task::plan_write(ibv_wr_opcode opcode) const {
  SOFTDPU_TRY(plan_send(opcode));
  if (!source.was_set() && !destination.was_set()) return {};
  const Result<core::Buffer*> remote = require(destination, "destination");
  SOFTDPU_TRY(remote);
  const AddressRange tail = (*remote)->tail();
  SOFTDPU_TRY(aim_at(**remote, tail.start));
  if (work_.length <= tail.length) [[likely]]
    return {};
  return misuse(rules::rdma_destination_has_room, "{} brings {} bytes, and {} has room for {}",
                name(), work_.length, (*remote)->name(), tail.length);
}

Status Task::plan_atomic(ibv_wr_opcode opcode) const {
  work_.opcode = opcode;
  work_.operand = operand;
  work_.swap = swap;
  SOFTDPU_TRY(scatter(result, word_size));
  const Result<core::Buffer*> remote = require(destination, "destination");
  SOFTDPU_TRY(remote);
  const uint64_t address = (*remote)->data().start;
  SOFTDPU_TRY(aim_at(**remote, address));
  if (address % word_size == 0 && (*remote)->extent().contains(address, word_size)) return {};
  return misuse(rules::rdma_word_is_whole, "the data of {} starts at {:#x}, which is {}",
                (*remote)->name(), address,
                address % word_size != 0 ? "not a multiple of 8" : "under 8 bytes from its end");
}

void ReceiveTask::init(core::Buffer* into) {
  destination = into;
  connection = {};
}

[[gnu::flatten]] Status ReceiveTask::plan() const {
  operation().is_receive = true;
  if (!destination.was_set() || take_lone_buffer(destination.get(), core::Use::write)) return {};
  return plan_list();
}

Status ReceiveTask::plan_list() const {
  const Result<core::Buffer*> list = require(destination, "destination");
  SOFTDPU_TRY(list);
  const auto& rdma = owner<Context>();
  return offer_room(**list, rdma.settings().receive_list_length, rdma.port().max_message_size);
}

[[gnu::flatten]] void ReceiveTask::succeed(const ibv_wc& completion, Connection* through) {
  const bool has_immediate = (completion.wc_flags & IBV_WC_WITH_IMM) != 0;
  connection = through;
  result_length = completion.byte_len;
  immediate = has_immediate ? completion.imm_data : 0;
  if (completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
    opcode = DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM;
    return;
  }
  opcode = has_immediate ? DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM : DOCA_RDMA_OPCODE_RECV_SEND;
  core::Buffer* filled = destination.get();
  if (filled && filled->references() != 0) filled->grow(result_length);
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

Status ReadTask::plan() const {
  operation().opcode = IBV_WR_RDMA_READ;
  if (!source.was_set()) return {};
  const Result<core::Buffer*> remote = require(source, "source");
  SOFTDPU_TRY(remote);
  const AddressRange data = (*remote)->data();
  SOFTDPU_TRY(check_length(data.length));
  SOFTDPU_TRY(scatter(destination, data.length));
  return aim_at(**remote, data.start);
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

Status EventGetTask::plan() const {
  operation().opcode = IBV_WR_RDMA_READ;
  SOFTDPU_TRY(scatter(destination, word_size));
  return aim_at_event();
}

void EventSetTask::init(Connection* to, core::RemoteSyncEvent* remote, core::Buffer* from) {
  connection = to;
  event = remote;
  source = from;
}

Status EventSetTask::plan() const {
  operation().opcode = IBV_WR_RDMA_WRITE;
  SOFTDPU_TRY(gather());
  if (operation().length == word_size) return aim_at_event();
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

Status EventAddTask::plan() const {
  operation().opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
  operation().operand = operand;
  SOFTDPU_TRY(scatter(result, word_size));
  return aim_at_event();
}

}  // namespace softdpu::rdma

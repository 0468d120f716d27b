// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/command_task.hpp"

#include "doca/urom/worker.hpp"

namespace softdpu::urom {

Status CommandTask::init(uint64_t plugin_id) {
  const size_t message_size = owner<Worker>().session().facts.message_size;
  if (!buffers_ || buffers_->message_size != message_size) [[unlikely]]
    SOFTDPU_TRY(make_buffers(message_size));
  point_at(buffers_->payload, buffers_->payload_room, buffers_->payload_room.length);
  plugin = plugin_id;
  callback = nullptr;
  answered_ = false;
  scratch_ = {};
  return {};
}

// The payload comes last, where a sanitizer or valgrind sees a program write past it.
Status CommandTask::make_buffers(size_t message_size) {
  const size_t response_size = message_size - sizeof(urom_worker_notify);
  const size_t payload_size = message_size - sizeof(urom_worker_cmd);
  const size_t payload_offset = (response_size + cache_line - 1) / cache_line * cache_line;
  auto fresh = std::make_unique<Buffers>();
  fresh->message_size = message_size;
  fresh->memory.reset(std::calloc(1, payload_offset + payload_size));
  if (!fresh->memory) return DOCA_ERROR_NO_MEMORY;
  const uint64_t start = address_of(fresh->memory.get());
  fresh->response_room = {start, response_size};
  fresh->payload_room = {start + payload_offset, payload_size};
  SOFTDPU_TRY(fresh->mmap.set_range(fresh->memory.get(), payload_offset + payload_size));
  SOFTDPU_TRY(fresh->mmap.start());
  SOFTDPU_TRY(fresh->stock.add(2));
  fresh->response = &fresh->stock.take(fresh->mmap, fresh->response_room, {start, 0});
  fresh->payload = &fresh->stock.take(fresh->mmap, fresh->payload_room, fresh->payload_room);
  buffers_ = std::move(fresh);
  return {};
}

/// Undoes whatever the program did to a buffer, which may have been to release it.
void CommandTask::point_at(core::Buffer*& buffer, AddressRange room, size_t length) {
  void* start = pointer_to(room.start);
  if (buffer->references() != 0 && buffer->reset_range(start, room.length, start, length).ok())
      [[likely]]
    return;
  core::Buffer* taken = &buffers_->stock.take(buffers_->mmap, room, {room.start, length});
  if (taken != buffer) std::swap(buffers_->payload, buffers_->response);  // both were released
}

bool CommandTask::take_response(ConstBytes packed, size_t length) {
  const AddressRange room = buffers_->response_room;
  if (packed.size() > room.length || length > packed.size()) return false;
  if (!packed.empty()) std::memcpy(pointer_to(room.start), packed.data(), packed.size());
  point_at(buffers_->response, room, length);
  answered_ = true;
  return true;
}

Status CommandTask::validate() {
  SOFTDPU_TRY(require_callback());
  const auto& worker = owner<Worker>();
  SOFTDPU_TRY(worker.require_plugin(plugin));
  const core::Buffer& buffer = *buffers_->payload;
  if (buffer.references() == 0 || buffer.next()) [[unlikely]] {
    return misuse(rules::urom_payload_is_kept, "the payload of {} {}", name(),
                  buffer.next() ? "heads a list" : "has been released");
  }
  const uint64_t size = sizeof(urom_worker_cmd) + buffer.data().length;
  const uint64_t limit = worker.session().facts.catalog.size_limit;
  if (size <= limit) [[likely]]
    return {};
  return misuse(rules::urom_message_fits,
                "{} has {} bytes with its header, and the daemon takes at most {}", name(), size,
                limit);
}

Status CommandTask::post(uint32_t) {
  SOFTDPU_TRY(validate());
  answered_ = false;
  const AddressRange data = buffers_->payload->data();
  owner<Worker>().send(*this, {static_cast<const std::byte*>(pointer_to(data.start)), data.length});
  return {};
}

bool CommandTask::try_cancel() { return owner<Worker>().forget(*this); }

}  // namespace softdpu::urom

// SPDX-License-Identifier: Apache-2.0
#include "soak/arena.hpp"

#include <cstring>

namespace softdpu::test::soak {

Arena::Arena(Turn& turn, OperationOf operation_of, doca_dev* dev, doca_buf_inventory* inventory,
             uint32_t access)
    : turn_(turn), operation_of_(operation_of), dev_(dev), inventory_(inventory) {
  all_noise().copy(&memory_[noise_at], all_noise().size());
  turn_.enter(Stage::connect);
  local_ = started_mmap(dev, memory_, access);
}

void Arena::offer(decltype(&doca_mmap_export_pci) exporter) const {
  turn_.post(Slip::memory, export_mmap(exporter, local_.get(), dev_));
}

bool Arena::import() {
  const std::optional<std::string> blob = turn_.fetch(Slip::memory);
  if (!blob) return false;
  turn_.step();
  doca_mmap* mmap = nullptr;
  const doca_error_t status =
      doca_mmap_create_from_export(nullptr, blob->data(), blob->size(), dev_, &mmap);
  if (status != DOCA_SUCCESS) turn_.lose_peer("its memory cannot be imported");
  remote_.reset(mmap);
  return status == DOCA_SUCCESS;
}

uint64_t Arena::atomics_among(const Script& script, size_t count) const {
  uint64_t atomics = 0;
  for (size_t index = 0; index < count; ++index) {
    atomics += operation_of_(script, index) >= Operation::fetch_add;
  }
  return atomics;
}

uint64_t Arena::word(size_t at) const {
  uint64_t value = 0;
  std::memcpy(&value, &memory_[at], sizeof value);
  return value;
}

Arena::Ends Arena::ends_of(size_t index) {
  const Message& message = own_[index];
  const Operation kind = operation(index);
  const bool is_atomic = kind >= Operation::fetch_add;
  const bool fetches = is_atomic || kind == Operation::read;
  const size_t size = is_atomic ? sizeof(uint64_t) : message.size;
  return {
      buffers_.emplace_back(full_buf(inventory_, (fetches ? remote_ : local_).get(),
                                     is_atomic ? 0 : noise_at + message.source, size)),
      buffers_.emplace_back(empty_buf(inventory_, (fetches ? local_ : remote_).get(),
                                      (fetches ? results_at_ : writes_at_) + message.place, size))};
}

void Arena::succeed(size_t index) const {
  const Message& message = own_[index];
  const size_t result_at = results_at_ + message.place;
  if (operation(index) == Operation::read) {
    EXPECT_TRUE(view(result_at, message.size) == message.bytes())
        << "read " << index << " is wrong";
  } else if (operation(index) >= Operation::fetch_add) {
    EXPECT_EQ(word(result_at), count_before(index)) << "atomic " << index << " is wrong";
  }
  turn_.acknowledge(index);
}

void Arena::withdraw() {
  buffers_.clear();
  local_.reset();
  at_withdrawal_ = memory_;
  turn_.step();
  remote_.reset();
}

void Arena::audit(const Engines& engines) const {
  turn_.enter(Stage::exit);
  turn_.run_until(engines, [&] { return turn_.peer_has_ended(); });
  EXPECT_TRUE(memory_ == at_withdrawal_) << "the memory changed after its mmap was destroyed";
  const size_t acknowledged = turn_.acknowledged_to_peer();
  for (size_t index = 0; index < acknowledged; ++index) {
    if (operation_of_(peers_, index) != Operation::write) continue;
    const Message& message = peers_[index];
    EXPECT_TRUE(view(writes_at_ + message.place, message.size) == message.bytes())
        << "the peer's write " << index << " succeeded, and its bytes are not here";
  }
  EXPECT_GE(word(0), atomics_among(peers_, acknowledged)) << "an atomic was lost";
}

}  // namespace softdpu::test::soak

#include "wire/packet.hpp"

namespace softdpu::wire {

void Packet::copy(const Packet& other) {
  load(other.frame());
  std::memcpy(&bytes_[meta_place], &other.bytes_[meta_place], blocks_end - meta_place);
}

uint8_t* Packet::splice(size_t offset, size_t removed, size_t added) {
  const size_t kept = size() - offset - removed, length = offset + added + kept;
  if (length > longest_frame) return nullptr;
  is_parsed_ = false;
  if (end_ < blocks_end + length) {  // the room in front is used up
    const auto later = static_cast<uint16_t>(usual_start + length - end_);
    std::memmove(data() + later, data(), size());
    start_ += later;
    end_ += later;
  }
  std::memmove(&bytes_[end_ - length], data(), offset);
  start_ = static_cast<uint16_t>(end_ - length);
  return data() + offset;
}

}  // namespace softdpu::wire

// SPDX-License-Identifier: Apache-2.0
#include "tunnel/frames.hpp"

#include <algorithm>

namespace softdpu::tunnel {

void Outbox::add(Frame::Kind kind, uint64_t stream, ConstBytes front, ConstBytes rest) {
  const Frame frame{kind, static_cast<uint32_t>(front.size() + rest.size()), stream};
  const size_t padding = -size_t{frame.length} % 8, size = sizeof frame + frame.length + padding;
  if (waiting_.empty() || waiting_.back()->size + size > Batch::capacity) {
    if (spare_.empty()) spare_.push_back(std::make_unique_for_overwrite<Batch>());
    waiting_.push_back(std::move(spare_.back()));
    spare_.pop_back();
  }
  Batch& batch = *waiting_.back();
  std::byte* next = &batch.bytes[batch.size];
  for (const ConstBytes part : {ConstBytes(std::as_bytes(std::span(&frame, 1))), front, rest}) {
    if (!part.empty()) move_bytes(next, part.data(), part.size());
    next += part.size();
  }
  std::fill_n(next, padding, std::byte{0});
  batch.size += size;
}

std::unique_ptr<Batch> Outbox::take() {
  if (waiting_.empty()) return nullptr;
  std::unique_ptr<Batch> oldest = std::move(waiting_.front());
  waiting_.pop_front();
  return oldest;
}

void Outbox::recycle(std::unique_ptr<Batch> batch) {
  constexpr size_t most_spare = 8;
  batch->size = 0;
  if (spare_.size() < most_spare) spare_.push_back(std::move(batch));
}

}  // namespace softdpu::tunnel

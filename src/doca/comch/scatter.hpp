#pragma once

#include <vector>

#include "doca/core/buffer.hpp"

namespace softdpu::comch {

/// Where a submitted task's bytes are. Buffers belong to the program's thread, but the service
/// thread may do the copying, so it works from this instead. Stopping an mmap waits for a copy
/// that is under way and fails the later ones.
class Scatter {
 public:
  using Hold = Pin<const core::Registration>;

  /// Takes the data sections of `list` to read, or its tail room to write. It may be null.
  Status aim(const core::Buffer* list, const core::Nic& nic, core::Use use);

  /// The usual case, at the least cost: the bytes, if they are all in one local piece. They are
  /// good for the call that aimed at them, whose buffer holds their mmap.
  const Bytes* lone_piece() const { return lone_.registration.was_set() ? &lone_.bytes : nullptr; }

  /// The same at any later time, while `hold` lasts. One hold serves a run of pieces of one mmap.
  const Bytes* lone_piece(Hold& hold) const {
    if (!lone_piece()) return nullptr;
    if (!hold || hold->handle() != lone_.registration.handle()) hold = lone_.registration.pin();
    return hold ? &lone_.bytes : nullptr;
  }

  uint64_t size() const { return size_; }
  uint64_t remaining() const { return size_ - done_; }
  void rewind() { done_ = piece_ = offset_ = moved_ = 0; }

  /// These move the next bytes, which must not exceed remaining(). A read of an import
  /// may give a bare AGAIN, and is then repeated when the agent of `client` next runs.
  Status read(Bytes to, fabric::MemoryClient& client);
  Status write(ConstBytes from);

 private:
  struct Piece {
    Ref<const core::Registration> registration;
    AddressRange range;
    Bytes bytes;  // empty for an import
  };

  [[gnu::noinline]] Status aim_at_list(const core::Buffer* list, const core::Nic& nic,
                                       core::Use use);
  template <class Copy>
  Status advance(size_t length, Copy copy);

  Piece lone_;  // if its registration is set, it stands in for `pieces_`
  std::vector<Piece> pieces_;
  uint64_t size_ = 0;
  uint64_t done_ = 0;
  size_t piece_ = 0;
  size_t offset_ = 0;
  size_t moved_ = 0;  // by a read that is to be repeated
};

}  // namespace softdpu::comch

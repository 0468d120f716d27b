// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

/// NVMe's entries, built by byte offset from the specification and not from softdpu's own types.
namespace softdpu::test {

using Bytes = std::vector<uint8_t>;

inline constexpr uint8_t flush_opcode = 0x00, write_opcode = 0x01, read_opcode = 0x02,
                         write_zeroes_opcode = 0x08, dataset_opcode = 0x09, fabrics_opcode = 0x7f;

namespace status {
inline constexpr uint16_t do_not_retry = 0x4000;
inline constexpr uint16_t success = 0, internal = 0x06, not_ready = 0x82;
inline constexpr uint16_t invalid_opcode = do_not_retry | 0x01, invalid_field = do_not_retry | 0x02,
                          transfer_error = do_not_retry | 0x04,
                          invalid_namespace = do_not_retry | 0x0b, sgl_length = do_not_retry | 0x0f,
                          sgl_type = do_not_retry | 0x11, prp_offset = do_not_retry | 0x13,
                          sgl_offset = do_not_retry | 0x16, write_protected = do_not_retry | 0x20,
                          lba_range = do_not_retry | 0x80, capacity = do_not_retry | 0x81,
                          write_fault = do_not_retry | 0x280, read_error = do_not_retry | 0x281;
}  // namespace status

template <class Self>
struct Fields {
  Bytes bytes;

  Self& set(size_t offset, size_t size, uint64_t value) {
    std::memcpy(&bytes.at(offset), &value, size);
    return static_cast<Self&>(*this);
  }
  uint64_t get(size_t offset, size_t size) const {
    uint64_t value = 0;
    std::memcpy(&value, &bytes.at(offset), size);
    return value;
  }
};

/// A submission entry, and whatever follows it in a capsule.
struct Request : Fields<Request> {
  explicit Request(uint8_t opcode, uint32_t nsid = 1) : Fields{Bytes(64)} {
    set(0, 1, opcode).set(4, 4, nsid);
  }

  uint16_t id() const { return get(2, 2); }
  Request& id(uint16_t value) { return set(2, 2, value); }
  Request& blocks(uint64_t lba, uint32_t count) { return set(40, 8, lba).set(48, 2, count - 1); }
  Request& force_unit_access() { return set(51, 1, 0x40); }

  Request& keyed(uint64_t address, uint32_t length, uint32_t key, uint8_t type = 0x40) {
    return set(1, 1, 0x40).set(24, 8, address).set(32, 3, length).set(35, 4, key).set(39, 1, type);
  }
  Request& carrying(const Bytes& data, size_t offset = 0) {
    bytes.resize(64 + offset);
    bytes.insert(bytes.end(), data.begin(), data.end());
    return set(1, 1, 0x40).set(24, 8, offset).set(32, 4, data.size()).set(39, 1, 0x01);
  }
  Request& prps(const void* first, const void* second = nullptr) {
    return set(24, 8, reinterpret_cast<uintptr_t>(first))
        .set(32, 8, reinterpret_cast<uintptr_t>(second));
  }
};

struct Reply : Fields<Reply> {
  explicit Reply(uint16_t id = 0, uint16_t status = 0) : Fields{Bytes(16)} {
    set(12, 2, id).set(14, 2, status << 1);
  }

  uint16_t sq_head() const { return get(8, 2); }
  uint16_t queue_id() const { return get(10, 2); }
  uint16_t id() const { return get(12, 2); }
  uint16_t status() const { return get(14, 2) >> 1; }
};

}  // namespace softdpu::test

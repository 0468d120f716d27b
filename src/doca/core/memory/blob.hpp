// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "base/api/status.hpp"

/// The descriptors that programs carry between processes. Each has a fixed length, says what it
/// is, and has a version and a checksum, so that a wrong or damaged one is explained.
///
///   struct Details {  // plain data with no padding
///     static constexpr BlobFormat format{BlobKind::rdma_connection, 1};
///     uint32_t qpn, psn;
///   };
///   Blob<Details> blob(details);                         // hand out blob.data() and blob.size()
///   Result<Details> back = unseal<Details>(bytes, size);
namespace softdpu::core {

/// Stored in blobs: add to the end.
enum class BlobKind : uint16_t { mmap = 1, sync_event_pci, sync_event_net, rdma_connection };

struct BlobFormat {
  BlobKind kind;
  uint16_t version;  // raise it when the payload changes
};

struct BlobHeader {
  uint32_t magic;
  BlobFormat format;
  uint32_t payload_size;
  uint32_t checksum;
};

template <class Payload>
concept BlobPayload = std::has_unique_object_representations_v<Payload> && alignof(Payload) <= 8;

BlobHeader make_blob_header(BlobFormat format, std::span<const std::byte> payload);
Status read_blob(BlobFormat format, const void* bytes, size_t size, std::span<std::byte> payload);

template <BlobPayload Payload>
class Blob {
 public:
  explicit Blob(const Payload& payload)
      : header_(make_blob_header(Payload::format, std::as_bytes(std::span(&payload, 1)))),
        payload_(payload) {}

  const void* data() const { return this; }
  static constexpr size_t size() { return sizeof(BlobHeader) + sizeof(Payload); }

 private:
  BlobHeader header_;
  Payload payload_;
};

/// Checks a blob, which may be NULL, unaligned or followed by other bytes, and copies it out.
template <BlobPayload Payload>
Result<Payload> unseal(const void* bytes, size_t size) {
  Payload payload{};
  SOFTDPU_TRY(
      read_blob(Payload::format, bytes, size, std::as_writable_bytes(std::span(&payload, 1))));
  return payload;
}

}  // namespace softdpu::core

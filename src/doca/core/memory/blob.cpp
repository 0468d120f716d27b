// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/blob.hpp"

#include <cstring>

#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {
namespace {

constexpr uint32_t blob_magic = 0x55504453;  // "SDPU"

const char* blob_kind_name(BlobKind kind) {
  switch (kind) {
    case BlobKind::mmap: return "an mmap";
    case BlobKind::sync_event_pci: return "a sync event exported over PCI";
    case BlobKind::sync_event_net: return "a sync event exported over the network";
    case BlobKind::rdma_connection: return "an RDMA connection";
  }
  return "something unknown";
}

/// FNV-1a. It covers the kind too, as two kinds may have payloads of one size.
uint32_t blob_checksum(BlobKind kind, std::span<const std::byte> bytes) {
  uint32_t hash = 2166136261 ^ static_cast<uint32_t>(kind);
  for (const std::byte byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 16777619;
  return hash;
}

}  // namespace

BlobHeader make_blob_header(BlobFormat format, std::span<const std::byte> payload) {
  return {blob_magic, format, static_cast<uint32_t>(payload.size()),
          blob_checksum(format.kind, payload)};
}

Status read_blob(BlobFormat format, const void* bytes, size_t size, std::span<std::byte> payload) {
  if (!bytes) return misuse(rules::argument_not_null, "the descriptor is NULL");
  const char* wanted = blob_kind_name(format.kind);
  BlobHeader header{};
  const size_t full_size = sizeof header + payload.size();
  const auto cut_short = [&] {
    return misuse(rules::descriptor_is_whole, "the descriptor has {} bytes; that of {} has {}",
                  size, wanted, full_size);
  };
  if (size < sizeof header) return cut_short();
  std::memcpy(&header, bytes, sizeof header);
  if (header.magic != blob_magic) {
    return misuse(rules::descriptor_is_ours, "the bytes are no descriptor that softdpu made");
  }
  if (header.format.kind != format.kind) {
    return misuse(rules::descriptor_has_kind, "the descriptor is that of {}, not {}",
                  blob_kind_name(header.format.kind), wanted);
  }
  if (header.format.version != format.version) {
    return misuse(rules::descriptor_has_version,
                  "the descriptor has version {}; this softdpu reads {}", header.format.version,
                  format.version);
  }
  if (size < full_size) return cut_short();
  std::memcpy(payload.data(), static_cast<const std::byte*>(bytes) + sizeof header, payload.size());
  if (header.payload_size != payload.size() ||
      header.checksum != blob_checksum(format.kind, payload)) {
    return misuse(rules::descriptor_is_intact, "the descriptor of {} has changed since its export",
                  wanted);
  }
  return {};
}

}  // namespace softdpu::core

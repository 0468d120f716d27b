// SPDX-License-Identifier: Apache-2.0
#include "doca/buffers.hpp"

namespace softdpu::bench {

Buffers::Buffers(const Device& device, const Memory& memory, uint32_t peer_access) {
  MUST(doca_mmap_create(Into(mmap_)));
  MUST(doca_mmap_add_dev(mmap(), device.get()));
  MUST(doca_mmap_set_permissions(mmap(), DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | peer_access));
  MUST(doca_mmap_set_memrange(mmap(), memory.start(), memory.layout.total()));
  MUST(doca_mmap_start(mmap()));
  take_buffers(memory.layout);
}

Buffers::Buffers(const Device& device, const Layout& layout, const std::string& description) {
  MUST(doca_mmap_create_from_export(nullptr, description.data(), description.size(), device.get(),
                                    Into(mmap_)));
  take_buffers(layout);
}

std::string Buffers::describe(decltype(&doca_mmap_export_pci) exporter,
                              const Device& device) const {
  const void* bytes = nullptr;
  size_t size = 0;
  MUST(exporter(mmap(), device.get(), &bytes, &size));
  return {static_cast<const char*>(bytes), size};
}

doca_buf* Buffers::as_source(size_t slot) const {
  size_t size = 0;
  MUST(doca_buf_get_len(as_destination(slot), &size));
  MUST(doca_buf_set_data_len(as_destination(slot), size));
  return as_destination(slot);
}

void Buffers::take_buffers(const Layout& layout) {
  void* start = nullptr;
  size_t length = 0;
  MUST(doca_mmap_get_memrange(mmap(), &start, &length));
  MUST(doca_buf_inventory_create(layout.slots, Into(inventory_)));
  MUST(doca_buf_inventory_start(inventory_.get()));
  buffers_.resize(layout.slots);
  for (size_t slot = 0; slot < layout.slots; ++slot) {
    MUST(doca_buf_inventory_buf_get_by_addr(inventory_.get(), mmap(),
                                            static_cast<std::byte*>(start) + layout.offset(slot),
                                            layout.size, Into(buffers_[slot])));
  }
}

}  // namespace softdpu::bench

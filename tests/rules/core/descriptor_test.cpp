// SPDX-License-Identifier: Apache-2.0
// The rules of importing what another program exported.

#include <cstring>
#include "support/doca_engine.hpp"
#include "twins.hpp"

namespace softdpu::test {
namespace {

struct WithDescriptor : MemoryTest {
  doca_error_t import_from(const void* bytes, size_t size) {
    return doca_mmap_create_from_export(nullptr, bytes, size, dev.get(), Into(imported));
  }

  Mmap exported = started_mmap(dev.get(), memory, pci_access), imported;
  std::string descriptor = export_pci(exported.get(), dev.get());
};

RULE_CASE_F(WithDescriptor, MeasuringADescriptorWithStrlen, "descriptor.cut-short") {
  const size_t size = faulty ? std::strlen(descriptor.c_str()) : descriptor.size();
  FAILS_IF_FAULTY(import_from(descriptor.data(), size));
}

RULE_CASE_F(WithDescriptor, ImportingAMessageWithItsHeader, "descriptor.unknown") {
  const std::string header = "MMAP", message = header + descriptor;
  FAILS_IF_FAULTY(import_from(message.data() + (faulty ? 0 : header.size()), descriptor.size()));
}

RULE_CASE_F(WithDescriptor, ImportingASyncEventAsAnMmap, "descriptor.wrong-kind") {
  const OwnedSyncEvent event = started_sync_event(dev.get());
  const uint8_t* bytes = nullptr;
  size_t size = 0;
  ASSERT_OK(doca_sync_event_export_to_remote_pci(event.get(), dev.get(), &bytes, &size));
  OwnedSyncEvent remote;
  FAILS_IF_FAULTY(faulty
                      ? import_from(bytes, size)
                      : doca_sync_event_create_from_export(dev.get(), bytes, size, Into(remote)));
}

RULE_CASE_F(WithDescriptor, ImportingFromALaterRelease, "descriptor.wrong-version") {
  constexpr size_t version_offset = 6;  // after the magic number and the kind
  if (faulty) ++descriptor[version_offset];
  FAILS_IF_FAULTY(import_from(descriptor.data(), descriptor.size()));
}

RULE_CASE_F(WithDescriptor, ImportingBeforeAllBytesHaveArrived, "descriptor.damaged") {
  std::string received(descriptor.size(), '\0');
  descriptor.copy(received.data(), faulty ? descriptor.size() / 2 : descriptor.size());
  FAILS_IF_FAULTY(import_from(received.data(), received.size()));
}

SOFTDPU_PEER(memory_exporter) {
  const Dev dev = open_device();
  std::vector<uint8_t> memory(4096);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const std::string descriptor = export_pci(mmap.get(), dev.get());
  parent.send_bytes(descriptor.data(), descriptor.size());
  parent.await();
}

RULE_CASE_F(WithDescriptor, ImportingFromAnotherFabric, "mmap.exporter-not-found") {
  const std::string fabric = scratch() / (faulty ? "another-fabric" : "fabric");
  const Peer exporter(memory_exporter, {"SOFTDPU_FABRIC=" + fabric});
  descriptor = exporter.receive_bytes();
  FAILS_IF_FAULTY(import_from(descriptor.data(), descriptor.size()));
  exporter.signal();
}

RULE_CASE_F(WithDescriptor, ChangingAnImport, "mmap.import-is-fixed") {
  ASSERT_OK(import_from(descriptor.data(), descriptor.size()));
  if (faulty) FAILS_IF_FAULTY(doca_mmap_set_permissions(imported.get(), rdma_access));
}

RULE_CASE_F(WithDescriptor, RestartingAnExportedMmap, "mmap.already-exported") {
  if (!faulty) doca_mmap_stop(exported.get());
  FAILS_IF_FAULTY(doca_mmap_start(exported.get()));
}

}  // namespace
}  // namespace softdpu::test

// SPDX-License-Identifier: Apache-2.0
// The descriptors that programs carry between processes, given to the calls that import them.

#include <doca_rdma.h>

#include "doca/core/memory/blob.hpp"
#include "doca/dma/copier.hpp"
#include "fuzz/arena.hpp"

namespace softdpu::test {
namespace {

/// How an input makes a blob out of a genuine one. The bits to flip follow.
struct Forgery {
  uint8_t original;  // which genuine blob
  uint8_t reseals;   // if odd, the flips are for the payload alone, and the checksum follows them
  int8_t extra_size;
};

std::string resealed(core::BlobFormat format, std::string_view payload) {
  return spell(core::make_blob_header(format, raw(payload))).append(payload);
}

/// An input that flips bits of the first genuine blob's payload, from `offset` on.
template <class Mask>
std::string forged_at(size_t offset, Mask mask) {
  return spell(Forgery{0, 1, 0}) + std::string(offset, '\0') + spell(mask);
}

/// `import` says whether the product took the blob.
Target blob_target(const Inputs& genuine, const std::function<bool(std::string_view)>& import,
                   const Inputs& finds = {}) {
  const auto run = [=](Input input) {
    const auto forgery = input.take<Forgery>();
    const std::string& original = genuine[forgery.original % genuine.size()];
    const core::BlobFormat format = Input(original).take<core::BlobHeader>().format;
    constexpr size_t header_size = sizeof(core::BlobHeader);
    std::string blob = original.substr(forgery.reseals % 2 ? header_size : 0);
    flip(blob, input.rest());
    if (forgery.reseals % 2) blob = resealed(format, blob);
    const std::string sealed = resealed(format, blob.substr(header_size));
    blob.resize(std::max<int>(static_cast<int>(blob.size()) + forgery.extra_size, 1));

    const std::vector<char> exact(blob.begin(), blob.end());
    const bool taken = import({exact.data(), exact.size()});
    INVARIANT(taken ? blob.starts_with(sealed) : !blob.starts_with(original));
    return taken;
  };
  Inputs seeds;
  for (size_t index = 0; index < genuine.size(); ++index) {
    for (const uint8_t reseals : {0, 1}) {
      seeds.push_back(spell(Forgery{static_cast<uint8_t>(index), reseals, 0}) +
                      std::string(genuine[index].size(), '\0'));
    }
  }
  return {run, seeds, finds, 200};
}

TEST_F(Fuzz, mmap_blob) {
  Copier copier;
  doca_dev* dev = copier.dev.get();
  Arena arena;
  const auto mmap_of = [&](AddressRange range, uint32_t access) {
    return started_mmap(dev, pointer_to(range.start), range.length, access);
  };
  const Mmap writable = mmap_of(arena.writable(), pci_access | rdma_access);
  const Mmap readable = mmap_of(arena.readable(), DOCA_ACCESS_FLAG_PCI_READ_ONLY);
  std::vector<char> word(8);
  const Mmap local = started_mmap(dev, word);

  // Whatever an import claims, it reaches only what was exported, with the exporter's permissions.
  const auto copy_both_ways = [&](const Mmap& imported, size_t offset) {
    const uint64_t address = address_of(start_of(imported.get())) + offset;
    const auto buffer = [&](size_t data_length) {
      doca_buf* buf = nullptr;
      EXPECT_OK(doca_buf_inventory_buf_get_by_args(copier.inventory.get(), imported.get(),
                                                   pointer_to(address), 1, pointer_to(address),
                                                   data_length, &buf));
      return Buf(buf);
    };
    if (copier.copy(buffer(1), copier.room(local, 0, 1)) == DOCA_SUCCESS) {
      INVARIANT(Arena::holds(arena.writable(), address, {word.data(), 1}) ||
                Arena::holds(arena.readable(), address, {word.data(), 1}));
    }
    ++word[0];
    copier.copy(copier.source(local, 0, 1), buffer(0));
    INVARIANT(arena.is_intact());
  };
  const auto import = [&](std::string_view blob) {
    doca_mmap* made = nullptr;
    if (doca_mmap_create_from_export(nullptr, blob.data(), blob.size(), dev, &made)) return false;
    const Mmap imported(made);
    void* start = nullptr;
    size_t length = 0;
    EXPECT_OK(doca_mmap_get_memrange(made, &start, &length));
    INVARIANT(start && length > 0 && AddressRange::checked(address_of(start), length));
    copy_both_ways(imported, 0);
    copy_both_ways(imported, length - 1);
    return true;
  };
  drive(blob_target({export_pci(writable.get(), dev), export_pci(readable.get(), dev),
                     export_rdma(writable.get(), dev)},
                    import,
                    {forged_at(16, UINT64_MAX), forged_at(16, Arena::range_size)}));  // the length
}

TEST_F(Fuzz, sync_event_blob) {
  const Dev dev = open_device();
  const OwnedSyncEvent event = started_sync_event(dev.get());
  const uint8_t *pci = nullptr, *net = nullptr;
  size_t pci_size = 0, net_size = 0;
  ASSERT_OK(doca_sync_event_export_to_remote_pci(event.get(), dev.get(), &pci, &pci_size));
  ASSERT_OK(doca_sync_event_export_to_remote_net(event.get(), &net, &net_size));

  const auto import = [&](std::string_view blob) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(blob.data());
    doca_sync_event_remote_net* remote = nullptr;
    doca_sync_event* made = nullptr;
    doca_sync_event_remote_net_create_from_export(dev.get(), bytes, blob.size(), &remote);
    doca_sync_event_create_from_export(dev.get(), bytes, blob.size(), &made);
    const OwnedRemoteSyncEvent over_network(remote);
    const OwnedSyncEvent over_pci(made);
    INVARIANT(!over_network || !over_pci);
    if (over_pci) {  // it can only be the one event that there is
      const uint64_t next = value_of(event.get()) + 1;
      EXPECT_OK(doca_sync_event_start(made));
      EXPECT_OK(doca_sync_event_update_set(made, next));
      INVARIANT(value_of(event.get()) == next);
    }
    return over_network || over_pci;
  };
  const std::string with_the_other_kind = spell(Forgery{0, 0, 0}, uint32_t{0}, uint8_t{1});
  drive(blob_target({{pci, pci + pci_size}, {net, net + net_size}}, import, {with_the_other_kind}));
}

TEST_F(Fuzz, rdma_blob) {
  const Dev dev = open_device();
  const Engine engine;
  doca_rdma* made = nullptr;
  ASSERT_OK(doca_rdma_create(dev.get(), &made));
  const Held<doca_rdma, doca_rdma_destroy> rdma(made);
  EXPECT_OK(doca_rdma_set_max_num_connections(made, 2));
  EXPECT_OK(doca_rdma_task_send_set_conf(made, CallbackLog::succeeded, CallbackLog::failed, 1));
  engine.connect(doca_rdma_as_ctx(made));
  EXPECT_OK(doca_ctx_start(doca_rdma_as_ctx(made)));
  doca_rdma_connection* connection = nullptr;
  const auto new_connection = [&] {
    const void* blob = "";
    size_t size = 0;
    EXPECT_OK(doca_rdma_export(made, &blob, &size, &connection));
    return std::string(static_cast<const char*>(blob), size);
  };
  const std::string genuine = new_connection();

  // A refusal leaves the connection able to take a good blob, and a success does not.
  const auto import = [&](std::string_view blob) {
    new_connection();
    const bool taken =
        doca_rdma_connect(made, blob.data(), blob.size(), connection) == DOCA_SUCCESS;
    const doca_error_t again = doca_rdma_connect(made, genuine.data(), genuine.size(), connection);
    INVARIANT((again == DOCA_SUCCESS) != taken);
    EXPECT_OK(doca_rdma_connection_disconnect(connection));
    engine.drain();
    return taken;
  };
  drive(blob_target({genuine}, import, {forged_at(28, uint8_t{0x80})}));  // the MTU
  engine.stop(doca_rdma_as_ctx(made));
}

}  // namespace
}  // namespace softdpu::test

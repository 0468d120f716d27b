// SPDX-License-Identifier: Apache-2.0
#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_dpdk.h>
#include <doca_mmap.h>
#include <doca_types.h>
#include <rte_mbuf.h>
#include <softdpu/buf.h>

#include <algorithm>
#include <vector>

#include "dpdk/boundary.hpp"

using namespace softdpu::dpdk;

/// An mmap for each of the pool's chunks of memory. The mmaps count the buffers that are out.
struct doca_dpdk_mempool {
  struct Chunk {
    const rte_mempool_memhdr* memory;
    Owned<doca_mmap, doca_mmap_destroy> mmap;
  };

  /// Stops at the first failure, which the mmap has explained.
  template <class Call>
  doca_error_t for_each_mmap(const Call& call) const {
    for (const Chunk& chunk : chunks) {
      if (const doca_error_t result = call(chunk.mmap.get()); result != DOCA_SUCCESS) return result;
    }
    return DOCA_SUCCESS;
  }

  /// Null if the mbuf's data is not in the pool.
  doca_mmap* mmap_of(const rte_mbuf& mbuf) const {
    const auto found = std::ranges::find_if(chunks, [&](const Chunk& chunk) {
      return RTE_PTR_DIFF(mbuf.buf_addr, chunk.memory->addr) < chunk.memory->len;
    });
    return found == chunks.end() || RTE_MBUF_HAS_EXTBUF(&mbuf) ? nullptr : found->mmap.get();
  }

  std::vector<Chunk> chunks;
  bool has_device = false;
};

namespace {

/// The cookie is a direct mbuf.
constexpr softdpu_buf_owner mbuf_owner{
    [](void* mbuf) { rte_mbuf_refcnt_update(static_cast<rte_mbuf*>(mbuf), 1); },
    [](void* mbuf) { rte_pktmbuf_free_seg(static_cast<rte_mbuf*>(mbuf)); }};

doca_error_t release_list(doca_buf* head) { return doca_buf_dec_refcount(head, nullptr); }

}  // namespace

doca_error_t doca_dpdk_mempool_create(const rte_mempool* mbuf_pool,
                                      doca_dpdk_mempool** mempool_out) {
  return attempt(__func__, [&] {
    doca_dpdk_mempool*& out = required(mempool_out, "mempool_out");
    auto made = std::make_unique<doca_dpdk_mempool>();
    const rte_mempool_memhdr* memory = nullptr;
    STAILQ_FOREACH(memory, &required(mbuf_pool, "mbuf_pool").mem_list, next) {
      doca_dpdk_mempool::Chunk& chunk = made->chunks.emplace_back();
      doca_mmap* mmap = nullptr;
      require(doca_mmap_create(&mmap), "create an mmap");
      chunk = {memory, decltype(chunk.mmap)(mmap)};
      require(doca_mmap_set_memrange(mmap, memory->addr, memory->len), "map the pool's memory");
    }
    if (made->chunks.empty()) throw Refusal(DOCA_ERROR_INVALID_VALUE, "the pool has no memory");
    out = made.release();
    return DOCA_SUCCESS;
  });
}

doca_error_t doca_dpdk_mempool_destroy(doca_dpdk_mempool* mempool) {
  return attempt(__func__, [&] {
    uint32_t taken = 0;
    for (const doca_dpdk_mempool::Chunk& chunk : required(mempool, "mempool").chunks) {
      uint32_t count = 0;
      require(doca_mmap_get_num_bufs(chunk.mmap.get(), &count), "count the buffers");
      taken += count;
    }
    if (taken != 0)
      throw Refusal(DOCA_ERROR_IN_USE, std::to_string(taken) + " buffers still hold its mbufs");
    const std::unique_ptr<doca_dpdk_mempool> ended(mempool);
    return DOCA_SUCCESS;
  });
}

doca_error_t doca_dpdk_mempool_dev_add(doca_dpdk_mempool* mempool, doca_dev* dev) {
  return attempt(__func__, [&] {
    const doca_error_t result = required(mempool, "mempool").for_each_mmap([dev](doca_mmap* mmap) {
      return doca_mmap_add_dev(mmap, dev);
    });
    mempool->has_device |= result == DOCA_SUCCESS;
    return result;
  });
}

doca_error_t doca_dpdk_mempool_set_permissions(doca_dpdk_mempool* mempool, uint32_t access_mask) {
  return attempt(__func__, [&] {
    if (access_mask & (DOCA_ACCESS_FLAG_PCI_READ_ONLY | DOCA_ACCESS_FLAG_PCI_READ_WRITE))
      throw Refusal(DOCA_ERROR_INVALID_VALUE, "a pool of mbufs cannot be shared over PCI");
    return required(mempool, "mempool").for_each_mmap([access_mask](doca_mmap* mmap) {
      return doca_mmap_set_permissions(mmap, access_mask);
    });
  });
}

doca_error_t doca_dpdk_mempool_start(doca_dpdk_mempool* mempool) {
  return attempt(__func__, [&] {
    if (!required(mempool, "mempool").has_device)
      throw Refusal(DOCA_ERROR_INVALID_VALUE, "call doca_dpdk_mempool_dev_add() first");
    return mempool->for_each_mmap(doca_mmap_start);
  });
}

doca_error_t doca_dpdk_mempool_mbuf_to_buf(doca_dpdk_mempool* mempool,
                                           doca_buf_inventory* inventory, rte_mbuf* mbuf,
                                           doca_buf** buf) {
  return attempt(__func__, [&] {
    const doca_dpdk_mempool& pool = required(mempool, "mempool");
    doca_buf*& out = required(buf, "buf");
    Owned<doca_buf, release_list> head;
    doca_buf* tail = nullptr;
    for (rte_mbuf* segment = &required(mbuf, "mbuf"); segment; segment = segment->next) {
      doca_mmap* const mmap = pool.mmap_of(*segment);
      if (!mmap) throw Refusal(DOCA_ERROR_INVALID_VALUE, "the mbuf's data is not in this pool");
      doca_buf* added = nullptr;
      const doca_error_t result = doca_buf_inventory_buf_get_by_args(
          inventory, mmap, segment->buf_addr, segment->buf_len, rte_pktmbuf_mtod(segment, void*),
          segment->data_len, &added);
      if (result != DOCA_SUCCESS) return result;
      if (head) {
        require(doca_buf_chain_list_tail(head.get(), tail, added), "chain a buffer");
      } else {
        head.reset(added);
      }
      tail = added;
      rte_mbuf* const direct = RTE_MBUF_DIRECT(segment) ? segment : rte_mbuf_from_indirect(segment);
      require(softdpu_buf_set_owner(added, &mbuf_owner, direct), "tie a buffer to its mbuf");
      mbuf_owner.retain(direct);
    }
    out = head.release();
    return DOCA_SUCCESS;
  });
}

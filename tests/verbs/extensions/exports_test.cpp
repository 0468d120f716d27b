// SPDX-License-Identifier: Apache-2.0
// The rest of libibverbs' exports.

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <link.h>
#include <array>
#include <sstream>

#include "support/command.hpp"
#include "verbs/device/endpoint.hpp"

namespace softdpu::test {
namespace {

TEST(SoftwareDeviceQueries, TheGidTableIsACards) {
  const Card card;
  std::vector<ibv_gid_entry> table(8);
  ibv_gid second{};
  ASSERT_EQ(ibv_query_gid(card.context.get(), 1, 1, &second), 0);

  ASSERT_EQ(ibv_query_gid_table(card.context.get(), table.data(), table.size(), 0), 4);

  EXPECT_THAT(table[1].gid.raw, testing::ElementsAreArray(second.raw));
  const std::array<uint8_t, 16> ipv4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127, 0, 0, 1};
  for (const size_t v1 : {0, 2}) {
    EXPECT_EQ(table[v1].gid_type, IBV_GID_TYPE_ROCE_V1);
    EXPECT_EQ(table[v1 + 1].gid_type, IBV_GID_TYPE_ROCE_V2);
    EXPECT_THAT(table[v1].gid.raw, testing::ElementsAreArray(table[v1 + 1].gid.raw));
  }
  EXPECT_EQ(table[1].gid.raw[0], 0xfe);
  EXPECT_THAT(table[3].gid.raw, testing::ElementsAreArray(ipv4));
  EXPECT_EQ(ibv_query_gid_table(card.context.get(), table.data(), 1, 0), -EINVAL);
  EXPECT_EQ(ibv_query_gid_ex(card.context.get(), 1, 4, table.data(), 0), ENODATA);
}

TEST(Queries, TheOldAndNewFormsAgree) {
  const Card card;
  ibv_device_attr_ex device{};
  ibv_port_attr port{}, old_port{.port_cap_flags2 = 0x5a5a};

  ASSERT_EQ(ibv_query_device_ex(card.context.get(), nullptr, &device), 0);
  ASSERT_EQ(ibv_query_port(card.context.get(), 1, &port), 0);
  ASSERT_EQ(
      (ibv_query_port)(card.context.get(), 1, reinterpret_cast<_compat_ibv_port_attr*>(&old_port)),
      0);

  EXPECT_EQ(device.phys_port_cnt_ex, 1U);
  EXPECT_EQ(device.orig_attr.node_guid, ibv_get_device_guid(card.context->device));
  EXPECT_EQ(old_port.gid_tbl_len, port.gid_tbl_len);
  EXPECT_EQ(old_port.port_cap_flags2, 0x5a5a) << "the old form's struct ends before this";
  EXPECT_EQ(ibv_get_pkey_index(card.context.get(), 1, 0xffff), 0);
}

TEST(Queries, APortHasTheDefaultPartitionKey) {
  const Card card;
  __be16 key = 0;

  ASSERT_EQ(ibv_query_pkey(card.context.get(), 1, 0, &key), 0);

  EXPECT_EQ(key, 0xffff);
}

TEST(Queries, ASharedReceiveQueueGivesItsSizeAndItsLimit) {
  const Card card;
  ibv_srq_init_attr init{.attr = {.max_wr = 5, .max_sge = 2}};
  const auto srq = hold(ibv_create_srq(card.pd.get(), &init), ibv_destroy_srq);
  ibv_srq_attr limit{.srq_limit = 3}, seen{};
  ASSERT_EQ(ibv_modify_srq(srq.get(), &limit, IBV_SRQ_LIMIT), 0);

  ASSERT_EQ(ibv_query_srq(srq.get(), &seen), 0);

  EXPECT_GE(seen.max_wr, 5U);
  EXPECT_GE(seen.max_sge, 2U);
  EXPECT_EQ(seen.srq_limit, 3U);
}

TEST(Queries, AnAddressHandleNeedsAGid) {
  const Card card;
  ibv_ah_attr path{.grh = {.sgid_index = 1, .hop_limit = 1}, .is_global = 1, .port_num = 1};
  ASSERT_EQ(ibv_query_gid(card.context.get(), 1, 1, &path.grh.dgid), 0);

  EXPECT_EQ(hold(ibv_create_ah(card.pd.get(), &path), ibv_destroy_ah)->pd, card.pd.get());

  path.is_global = 0;
  EXPECT_EQ(ibv_create_ah(card.pd.get(), &path), nullptr);
  expect_rule_on_our_device(card, "verbs.bad-transition");
}

TEST(SoftwareDeviceExports, WhatIsNotOfferedIsRefused) {
  const Card card;
  const Endpoint endpoint(card);
  ibv_ece ece{};
  ibv_xrcd_init_attr xrc{};
  ibv_ah_attr path{};
  std::array<uint8_t, ETHERNET_LL_SIZE> mac{};

  EXPECT_EQ(ibv_query_ece(endpoint.qp(), &ece), EOPNOTSUPP);
  EXPECT_EQ(ibv_set_ece(endpoint.qp(), &ece), EOPNOTSUPP);
  EXPECT_EQ(ibv_resolve_eth_l2_from_gid(card.context.get(), &path, mac.data(), nullptr),
            -EOPNOTSUPP);
  const auto refused = [](const void* made) {
    return !made && std::exchange(errno, 0) == EOPNOTSUPP;
  };
  errno = 0;
  EXPECT_TRUE(refused(ibv_open_xrcd(card.context.get(), &xrc)));
  EXPECT_TRUE(refused(ibv_import_device(-1)));
  EXPECT_TRUE(refused(ibv_import_pd(card.context.get(), 1)));
  EXPECT_TRUE(refused(ibv_import_mr(card.pd.get(), 1)));
  EXPECT_TRUE(refused(ibv_import_dm(card.context.get(), 1)));
  EXPECT_TRUE(refused(ibv_reg_dmabuf_mr(card.pd.get(), 0, 4096, 0, -1, 0)));
}

TEST(SoftwareDeviceExports, TheKernelHasNoIndexForTheDevice) {
  EXPECT_EQ(ibv_get_device_index(Card().context->device), -1);
}

template <class Function>
Function* exported(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

TEST(SoftwareDeviceExports, ThoseOfNewerReleasesWork) {
  const Card card;
  uint64_t speed = 0;
  void* buffer = nullptr;
  void* const bytes =
      exported<void*(ibv_pd*, size_t, void**)>("ibv_alloc_buf")(card.pd.get(), 100, &buffer);
  std::array<uint64_t, 9> wanted{100, all_access, 3, 0x5000, reinterpret_cast<uintptr_t>(bytes)};
  const Memory data(card, pattern(100, 1));
  const Endpoint writer(card), owner(card);
  connect(writer, owner);

  auto region = hold(exported<ibv_mr*(ibv_pd*, void*)>("ibv_reg_mr_ex")(card.pd.get(), &wanted),
                     ibv_dereg_mr);

  EXPECT_EQ(
      writer.perform(Endpoint::request(IBV_WR_RDMA_WRITE, {0x5000, region->rkey}), {data.whole()}),
      IBV_WC_SUCCESS);
  EXPECT_EQ(std::memcmp(bytes, data.bytes.data(), 100), 0);
  region.reset();
  exported<void(void*)>("ibv_free_buf")(buffer);
  EXPECT_EQ(exported<int(ibv_context*, uint32_t, uint64_t*)>("ibv_query_port_speed")(
                card.context.get(), 1, &speed),
            0);
  EXPECT_EQ(speed, 2000);
}

TEST(SoftwareDeviceExports, ForkingNeedsNoPreparationAndAWriteIsNotPromisedInOrder) {
  const Card card;
  const Endpoint endpoint(card);

  EXPECT_EQ(ibv_fork_init(), 0);
  EXPECT_EQ(ibv_is_fork_initialized(), IBV_FORK_UNNEEDED);
  EXPECT_EQ(ibv_query_qp_data_in_order(endpoint.qp(), IBV_WR_RDMA_WRITE, 0), 0);
}

// As on a ConnectX; Soft-RoCE leaves them.
TEST(SoftwareDeviceExports, ResettingAQueuePairDropsItsCompletions) {
  const Card card;
  const Memory memory(card, 8);
  const Endpoint endpoint(card);
  endpoint.post_receive({memory.whole()});
  endpoint.post_receive({memory.whole()});
  endpoint.modify({.qp_state = IBV_QPS_ERR});
  EXPECT_EQ(endpoint.next().status, IBV_WC_WR_FLUSH_ERR);

  endpoint.modify({.qp_state = IBV_QPS_RESET});

  EXPECT_FALSE(endpoint.has_completion());
}

// An export that we miss goes to rdma-core, which reads private data around our object.
TEST(SoftwareDeviceExports, EveryPublicExportThatTakesAnObjectIsOurs) {
  const auto takes_no_object =
      testing::ContainsRegex("_str$|_kern$|_rate|sysfs|fork_range$|^ibv_register_driver$");
  int checked = 0;
  for (const char* library : {"libibverbs.so.1", "librdmacm.so.1"}) {
    link_map* loaded = nullptr;  // dlopen() would give the whole process
    ASSERT_EQ(dlinfo(dlmopen(LM_ID_BASE, library, RTLD_LAZY), RTLD_DI_LINKMAP, &loaded), 0);
    std::istringstream symbols(
        run({"nm", "--dynamic", "--defined-only", "--just-symbols", loaded->l_name}).out);
    for (std::string symbol; symbols >> symbol;) {
      const std::string name = symbol.substr(0, symbol.find('@'));
      if (!testing::Value(name, testing::ContainsRegex("^(_?ibv|rdma)_")) ||
          symbol.find("PRIVATE") != std::string::npos || testing::Value(name, takes_no_object)) {
        continue;
      }
      Dl_info found{};
      ASSERT_TRUE(dladdr(dlsym(RTLD_DEFAULT, name.c_str()), &found)) << name;
      EXPECT_THAT(found.dli_fname, testing::HasSubstr("libsoftdpu_verbs")) << name;
      ++checked;
    }
  }
  EXPECT_GT(checked, 100);
}

}  // namespace
}  // namespace softdpu::test

// SPDX-License-Identifier: Apache-2.0
// Plugins are built apart from the worker, so these offsets are the contract between them.

#include "rig.hpp"

namespace softdpu::test {
namespace {

#define EXPECT_FIELD(type, field, offset) EXPECT_EQ(offsetof(type, field), offset##U)

TEST(Layout, OfCommandsAndNotifications) {
  EXPECT_FIELD(urom_worker_cmd, type, 0);
  EXPECT_FIELD(urom_worker_cmd, urom_context, 8);
  EXPECT_FIELD(urom_worker_cmd, len, 16);
  EXPECT_FIELD(urom_worker_cmd, plugin_cmd, 24);
  EXPECT_FIELD(urom_worker_cmd_desc, dest_id, 16);
  EXPECT_FIELD(urom_worker_cmd_desc, worker_cmd, 24);
  EXPECT_FIELD(urom_worker_notify, type, 0);
  EXPECT_FIELD(urom_worker_notify, urom_context, 8);
  EXPECT_FIELD(urom_worker_notify, len, 16);
  EXPECT_FIELD(urom_worker_notify, status, 24);
  EXPECT_FIELD(urom_worker_notify, reserved, 28);
  EXPECT_FIELD(urom_worker_notify, plugin_notif, 32);
  EXPECT_FIELD(urom_worker_notif_desc, dest_id, 16);
  EXPECT_FIELD(urom_worker_notif_desc, worker_notif, 24);
  EXPECT_EQ(sizeof(urom_worker_cmd_desc), 48U);
  EXPECT_EQ(sizeof(urom_worker_notif_desc), 56U);
}

TEST(Layout, OfThePluginInterface) {
  EXPECT_FIELD(urom_plugin_iface, __doca_api_version, 0);
  EXPECT_FIELD(urom_plugin_iface, open, 8);
  EXPECT_FIELD(urom_plugin_iface, close, 16);
  EXPECT_FIELD(urom_plugin_iface, addr, 24);
  EXPECT_FIELD(urom_plugin_iface, worker_cmd, 32);
  EXPECT_FIELD(urom_plugin_iface, progress, 40);
  EXPECT_FIELD(urom_plugin_iface, notif_pack, 48);
  EXPECT_FIELD(urom_domain_lookups_iface, addr_lookup, 0);
  EXPECT_FIELD(urom_domain_lookups_iface, seg_lookup, 8);
  EXPECT_FIELD(urom_domain_lookups_iface, memh_lookup, 16);
  EXPECT_FIELD(urom_domain_lookups_iface, mkey_lookup, 24);
  EXPECT_FIELD(urom_worker_ctx, domain_iface, 56);
  EXPECT_FIELD(urom_worker_ctx, plugin_ctx, 88);
  EXPECT_EQ(sizeof(urom_worker_ctx), 96U);
}

TEST(Layout, OfTheHostsTypes) {
  EXPECT_FIELD(doca_urom_service_plugin_info, version, 8);
  EXPECT_FIELD(doca_urom_service_plugin_info, plugin_name, 16);
  EXPECT_EQ(sizeof(doca_urom_service_plugin_info), 64U);
  EXPECT_FIELD(doca_urom_domain_oob_coll, req_test, 8);
  EXPECT_FIELD(doca_urom_domain_oob_coll, req_free, 16);
  EXPECT_FIELD(doca_urom_domain_oob_coll, coll_info, 24);
  EXPECT_FIELD(doca_urom_domain_oob_coll, n_oob_indexes, 32);
  EXPECT_FIELD(doca_urom_domain_oob_coll, oob_index, 36);
  EXPECT_EQ(sizeof(doca_cpu_set_t), 128U);
  EXPECT_EQ(DOCA_UROM_WORKER_ID_ANY, UINT64_MAX);
}

TEST(Layout, TheLibraryDoesNotLoadUcx) {
  const std::string loaded = read_file("/proc/self/maps");
  EXPECT_THAT(loaded, HasSubstr("libsoftdpu.so"));
  EXPECT_THAT(loaded, Not(HasSubstr("libucs")));
}

}  // namespace
}  // namespace softdpu::test

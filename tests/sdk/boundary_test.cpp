// SPDX-License-Identifier: Apache-2.0
// Calls every host function that takes a handle, with handles that are no good.

#include <doca_buf_inventory.h>
#include <doca_dev.h>
#include <doca_dma.h>
#include <doca_dpa.h>
#include <doca_log.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <doca_rdma.h>
#include <doca_sync_event.h>
#include <gmock/gmock.h>

#include <map>

#include "support/broken_rules.hpp"
#include "surface.hpp"

namespace softdpu::test {
namespace {

/// The functions for which a NULL handle is no mistake.
const std::set<std::string> null_is_allowed{"doca_dev_close", "doca_flow_pipe_destroy",
                                            "doca_flow_port_pipes_flush"};

class Boundary : public testing::Test {
 protected:
  /// Objects to put beside the bad handle, so that a call gets as far as looking at it.
  void SetUp() override {
    uint32_t count = 0;
    ASSERT_OK(doca_devinfo_create_list(&list_, &count));
    ASSERT_OK(doca_dev_open(list_[0], &dev_));
    ASSERT_OK(doca_mmap_create(&mmap_));
    ASSERT_OK(doca_buf_inventory_create(1, &inventory_));
    ASSERT_OK(doca_pe_create(&pe_));
    ASSERT_OK(doca_sync_event_create(&event_));
    ASSERT_OK(doca_dma_create(dev_, &dma_));
    ASSERT_OK(doca_rdma_create(dev_, &rdma_));
    ASSERT_OK(doca_dpa_create(dev_, &dpa_));
    good_ = {{"devinfo", list_[0]},
             {"dev", dev_},
             {"mmap", mmap_},
             {"buf_inventory", inventory_},
             {"pe", pe_},
             {"sync_event", event_},
             {"dma", dma_},
             {"rdma", rdma_},
             {"ctx", doca_rdma_as_ctx(rdma_)},
             {"dpa", dpa_}};
  }

  void TearDown() override {
    EXPECT_OK(doca_dpa_destroy(dpa_));
    EXPECT_OK(doca_rdma_destroy(rdma_));
    EXPECT_OK(doca_dma_destroy(dma_));
    EXPECT_OK(doca_sync_event_destroy(event_));
    EXPECT_OK(doca_pe_destroy(pe_));
    EXPECT_OK(doca_buf_inventory_destroy(inventory_));
    EXPECT_OK(doca_mmap_destroy(mmap_));
    EXPECT_OK(doca_dev_close(dev_));
    EXPECT_OK(doca_devinfo_destroy_list(list_));
  }

  /// Puts `bad` in the place of each handle in turn. A NULL goes in all places at once, since many
  /// later handles are optional. Functions whose name starts with `except` are left out.
  void sweep(void* bad, const std::string& except = "no function") {
    Words faults;
    int calls = 0;
    for (const Declaration& function : host_functions_with_handles()) {
      if (function.name.starts_with(except)) continue;
      for (size_t place = 0; place < function.parameters.size(); ++place) {
        if (!is_handle(function.parameters[place])) continue;
        const std::string fault = try_call(function, place, bad);
        if (!fault.empty())
          faults.push_back(function.name + ", argument " + std::to_string(place + 1) + ": " +
                           fault);
        ++calls;
        if (!bad) break;
      }
    }
    EXPECT_GT(calls, 400) << "the headers were not understood";
    for (const std::string& fault : faults) ADD_FAILURE() << fault;
  }

  doca_pe* pe_ = nullptr;

 private:
  std::string try_call(const Declaration& function, size_t place, void* bad) {
    const doca_error_t result = call_blindly(function, [&](size_t other) {
      const std::string& type = function.parameters[other];
      const size_t tag = type.find('_') + 1;
      const auto good = good_.find(type.substr(tag, type.size() - 2 - tag));
      return bad && other != place && good != good_.end() ? good->second : bad;
    });
    const std::string rule = take_broken_rule();
    if (!take_broken_rule().empty()) return "reported more than once";
    if (!bad && null_is_allowed.contains(function.name)) return rule.empty() ? "" : "refused NULL";
    if (function.result == "doca_error_t " && result == DOCA_SUCCESS) return "succeeded";
    return rule.empty() ? "printed no rule" : "";
  }

  std::map<std::string, void*> good_;
  doca_devinfo** list_ = nullptr;
  doca_dev* dev_ = nullptr;
  doca_mmap* mmap_ = nullptr;
  doca_buf_inventory* inventory_ = nullptr;
  doca_sync_event* event_ = nullptr;
  doca_dma* dma_ = nullptr;
  doca_rdma* rdma_ = nullptr;
  doca_dpa* dpa_ = nullptr;
};

TEST_F(Boundary, EveryFunctionRefusesANullHandle) { sweep(nullptr); }

TEST_F(Boundary, EveryFunctionRefusesGarbage) { sweep(reinterpret_cast<void*>(0xdeadbeef0)); }

TEST_F(Boundary, EveryFunctionRefusesADestroyedHandle) {
  doca_mmap* gone = nullptr;
  ASSERT_OK(doca_mmap_create(&gone));
  ASSERT_OK(doca_mmap_destroy(gone));
  sweep(gone);
}

TEST_F(Boundary, EveryFunctionRefusesAHandleOfAnotherType) {
  doca_log_backend* backend = nullptr;
  ASSERT_OK(doca_log_backend_create_with_file(stdout, &backend));
  sweep(backend, "doca_log_");
  EXPECT_REFUSED(doca_log_backend_set_sdk_level(reinterpret_cast<doca_log_backend*>(pe_), 50),
                 DOCA_ERROR_INVALID_VALUE, "handle.wrong-type");
}

}  // namespace
}  // namespace softdpu::test

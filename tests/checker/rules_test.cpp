// SPDX-License-Identifier: Apache-2.0
// The rules of src/base/api/rules.hpp.

#include <sys/resource.h>

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

RULE_CASE(DestroyingNull, "handle.null", .says = {"at body (", "rules_test.cpp:"}) {
  doca_pe* engine = nullptr;
  if (!faulty) doca_pe_create(&engine);
  doca_pe_destroy(engine);
}

RULE_CASE(PassingTheAddressOfAHandle, "handle.unknown") {
  const Engine engine;
  doca_pe* handle = engine.get();
  doca_pe_progress(faulty ? reinterpret_cast<doca_pe*>(&handle) : handle);
}

RULE_CASE(UsingADestroyedEngine, "handle.destroyed",
          .says = {"progress engine #1 no longer exists", "- it was made at body (",
                   "- it was destroyed at body ("}) {
  doca_pe* engine = nullptr;
  ASSERT_OK(doca_pe_create(&engine));
  if (!faulty) doca_pe_progress(engine);
  ASSERT_OK(doca_pe_destroy(engine));
  if (faulty) doca_pe_progress(engine);
}

RULE_CASE(ProgressingAnMmap, "handle.wrong-type", .says = {"mmap #1 was given as the progress"}) {
  const Engine engine;
  const Mmap mmap = new_mmap();
  doca_pe_progress(faulty ? reinterpret_cast<doca_pe*>(mmap.get()) : engine.get());
}

RULE_CASE(GivingNoPlaceForTheAnswer, "argument.null") {
  const Engine engine;
  size_t count = 0;
  doca_pe_get_num_inflight_tasks(engine.get(), faulty ? nullptr : &count);
}

RULE_CASE(ListingEmulatedFunctionsUnasked, "hardware.not-modelled",
          .environment = {"SOFTDPU_SIDE=dpu"}) {
  const Dev dev = open_device();
  uint8_t supported = 1;
  if (!faulty) {
    doca_devinfo_rep_cap_is_filter_emulated_supported(doca_dev_as_devinfo(dev.get()), &supported);
  }
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  if (supported)
    doca_devinfo_rep_create_list(dev.get(), DOCA_DEVINFO_REP_FILTER_EMULATED, &list, &count);
}

RULE_CASE(MisspellingASetting, "setting.invalid", .says = {"SOFTDPU_STRICT is 'yes'"}) {
  setenv("SOFTDPU_STRICT", faulty ? "yes" : "1", 1);
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  if (doca_devinfo_create_list(&list, &count) == DOCA_SUCCESS) doca_devinfo_destroy_list(list);
}

RULE_CASE(PuttingTheFabricBelowAFile, "system.call-failed", .says = {"Not a directory"}) {
  if (faulty) setenv("SOFTDPU_FABRIC", (write_file(scratch() / "file", "") + "/fabric").c_str(), 1);
  std::vector<char> memory(64);
  const Dev dev = open_device();
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const void* blob = nullptr;
  size_t size = 0;
  EXPECT_EQ(doca_mmap_export_pci(mmap.get(), dev.get(), &blob, &size) != DOCA_SUCCESS, faulty);
}

// UBSan, which comes with ASan, needs two descriptors to check a virtual call.
#ifndef __SANITIZE_ADDRESS__
RULE_CASE(RunningOutOfDescriptors, "system.call-failed", .says = {"Too many open files"}) {
  const Engine first;
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none_free{3, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, faulty ? &none_free : &usual), 0);
  doca_pe* second = nullptr;
  const doca_error_t made = doca_pe_create(&second);
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  if (made == DOCA_SUCCESS) doca_pe_destroy(second);
}
#endif

/// Has `action` run inside a call, as an mmap's free callback.
void call_back(std::function<void()> action) {
  std::vector<char> memory(64);
  const Dev dev = open_device();
  doca_mmap* mmap = new_mmap().release();
  const auto once = [](void*, size_t, void* cookie) {
    std::exchange(*static_cast<std::function<void()>*>(cookie), [] {})();
  };
  ASSERT_OK(doca_mmap_add_dev(mmap, dev.get()));
  ASSERT_OK(doca_mmap_set_memrange(mmap, memory.data(), memory.size()));
  ASSERT_OK(doca_mmap_set_free_cb(mmap, once, &action));
  ASSERT_OK(doca_mmap_start(mmap));
  if (doca_mmap_destroy(mmap) != DOCA_SUCCESS) doca_mmap_destroy(mmap);
}

RULE_CASE(AllocatingTooMuchInACallback, "system.out-of-memory") {
  call_back([faulty] { std::vector<int>().reserve(faulty ? SIZE_MAX : 1); });
}

RULE_CASE(ThrowingFromACallback, "internal.exception", .says = {"stoi"}) {
  call_back([faulty] { EXPECT_EQ(std::stoi(faulty ? "one" : "1"), 1); });
}

RULE_CASE(ForgettingToDestroy, "object.leaked",
          .says = {"5 objects were never destroyed", "- devinfo list #1, made at body (",
                   "- device #1, made at body (",
                   "- progress engine #1 and 2 more, made at body ("}) {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  doca_dev* dev = nullptr;
  ASSERT_OK(doca_devinfo_create_list(&list, &count));
  ASSERT_OK(doca_dev_open(list[0], &dev));
  std::array<doca_pe*, 3> engines{};
  for (doca_pe*& engine : engines) ASSERT_OK(doca_pe_create(&engine));
  if (faulty) return;
  for (doca_pe* engine : engines) doca_pe_destroy(engine);
  doca_dev_close(dev);
  doca_devinfo_destroy_list(list);
}

}  // namespace
}  // namespace softdpu::test

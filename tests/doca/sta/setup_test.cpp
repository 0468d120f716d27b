// SPDX-License-Identifier: Apache-2.0
// Limits, the order of calls, and what is refused.

#include "doca/sta/target.hpp"

namespace softdpu::test {
namespace {

using StaSetup = StaContexts;
using SoftwareDeviceStaSetup = StaContexts;

static_assert(sizeof(doca_sta_nvmef_completion_t) == DOCA_STA_NVMEF_COMPLETION_SIZE &&
              sizeof(doca_sta_nvme_completion_t) == DOCA_STA_COMPLETION_SIZE);

template <class Get, class... Context>
uint32_t limit_from(Get get, Context... context) {
  uint32_t value = 0xdead;
  EXPECT_OK(get(context..., &value));
  return value;
}

TEST_F(StaSetup, TheLimitsAreKnownBeforeTheStart) {
  EXPECT_OK(doca_sta_cap_is_supported(doca_dev_as_devinfo(dev.get())));
  EXPECT_EQ(limit_from(doca_sta_get_max_io_size), mebibyte);
  EXPECT_EQ(limit_from(doca_sta_get_max_io_queue_size, sta), 128);
  EXPECT_EQ(limit_from(doca_sta_get_min_ioccsz), 64);
  EXPECT_EQ(limit_from(doca_sta_get_max_ioccsz), 4160);
  EXPECT_EQ(limit_from(doca_sta_get_min_iorcsz), 16);
  EXPECT_EQ(limit_from(doca_sta_get_max_iorcsz), 16);
  EXPECT_EQ(limit_from(doca_sta_get_max_icdoff), 0);
  EXPECT_EQ(limit_from(doca_sta_get_max_qps),
            limit_from(doca_sta_get_max_devs) *
                limit_from(doca_sta_get_max_num_connected_qp_per_eu, sta));
  for (const uint32_t size : {512, 1024, 2048, 4096})
    EXPECT_TRUE(doca_sta_is_logical_block_size_supported(size));
  for (const uint32_t size : {0, 256, 520, 8192})
    EXPECT_FALSE(doca_sta_is_logical_block_size_supported(size));
  EXPECT_REFUSED(doca_sta_get_max_be(nullptr), DOCA_ERROR_INVALID_VALUE, "argument.null");
}

TEST_F(StaSetup, EachCountCanBeReachedAndNotPassed) {
  const auto fill = [](uint32_t limit, const auto& add) {
    for (uint32_t i = 1; i <= limit; ++i) ASSERT_OK(add(i));
    EXPECT_REFUSED(add(limit + 1), DOCA_ERROR_NO_MEMORY, "sta.limit");
  };
  doca_sta_subs_handle* subsystem = nullptr;
  doca_sta_be_handle* back_end = nullptr;
  doca_sta_ns_handle* space = nullptr;
  std::list<ProgramDrive> drives;

  fill(limit_from(doca_sta_get_max_subsys), [&](uint32_t i) {
    return doca_sta_subsystem_create(sta, std::to_string(i).c_str(), &subsystem);
  });
  fill(limit_from(doca_sta_get_max_be),
       [&](uint32_t) { return doca_sta_be_create(sta, &back_end); });
  fill(limit_from(doca_sta_get_max_qs_per_be),
       [&](uint32_t) { return drives.emplace_back(dev.get(), 2).add_to(back_end); });
  fill(limit_from(doca_sta_get_max_ns_per_subs), [&](uint32_t i) {
    return doca_sta_subsystem_add_ns(subsystem, i, 512, 1, back_end, &space);
  });
}

TEST_F(SoftwareDeviceStaSetup, ADeviceTakesAsManyQpsAsItSays) {
  start();
  qps.resize(limit_from(doca_sta_get_max_num_connected_qp_per_eu, sta));
  for (doca_sta_qp_handle*& qp : qps) ASSERT_OK(doca_sta_io_qp_alloc(io, dev.get(), &qp));
  doca_sta_qp_handle* extra = nullptr;

  EXPECT_REFUSED(doca_sta_io_qp_alloc(io, dev.get(), &extra), DOCA_ERROR_NO_MEMORY, "sta.limit");

  EXPECT_OK(doca_sta_io_qp_destroy(io, qps[100]));
  EXPECT_OK(doca_sta_io_qp_alloc(io, dev.get(), &qps[100]));
}

TEST_F(StaSetup, TheNumberOfIoContextsIsSetWhileIdle) {
  uint16_t count = 0;
  EXPECT_OK(doca_sta_get_max_sta_io(sta, &count));
  EXPECT_EQ(count, limit_from(doca_sta_get_max_io_threads));
  EXPECT_REFUSED(doca_sta_set_max_sta_io(sta, count + 1), DOCA_ERROR_INVALID_VALUE, "sta.value");

  EXPECT_OK(doca_sta_set_max_sta_io(sta, 3));
  start();

  EXPECT_REFUSED(doca_sta_set_max_sta_io(sta, 4), DOCA_ERROR_BAD_STATE, "ctx.idle");
  EXPECT_OK(doca_sta_get_max_sta_io(sta, &count));
  EXPECT_EQ(count, 3);
}

TEST_F(StaSetup, StartAndStopReportTheirStatesBeforeTheyReturn) {
  static std::vector<doca_ctx_states> seen;
  doca_sta_io* sharing = new_io(main_engine);
  const std::array contexts{doca_sta_as_ctx(sta), doca_sta_io_as_ctx(sharing)};
  for (doca_ctx* context : contexts) {
    ASSERT_OK(doca_ctx_set_state_changed_cb(
        context,
        [](doca_data, doca_ctx*, doca_ctx_states, doca_ctx_states next) { seen.push_back(next); }));
  }
  const auto unit_state = [&] {
    dpa_sta_eu_state state{};
    EXPECT_OK(doca_sta_get_eu_state(units()[2], &state));
    return state;
  };
  EXPECT_EQ(unit_state(), DOCA_STA_EU_STATE_IDLE);

  EXPECT_OK(doca_ctx_start(contexts[0]));
  EXPECT_OK(doca_ctx_start(contexts[1]));
  EXPECT_EQ(unit_state(), DOCA_STA_EU_STATE_STARTED);
  EXPECT_OK(doca_ctx_stop(contexts[1]));
  EXPECT_OK(doca_ctx_stop(contexts[0]));

  EXPECT_EQ(unit_state(), DOCA_STA_EU_STATE_STOPPED);
  EXPECT_THAT(seen, testing::ElementsAre(DOCA_CTX_STATE_RUNNING, DOCA_CTX_STATE_RUNNING,
                                         DOCA_CTX_STATE_IDLE, DOCA_CTX_STATE_IDLE));
  EXPECT_OK(doca_sta_io_destroy(sharing));
}

TEST_F(SoftwareDeviceStaSetup, EachDeviceBringsACompletionAndATransmitUnit) {
  second = open_device(1);
  ASSERT_OK(doca_sta_add_dev(sta, second.get()));
  std::vector<std::tuple<std::string, dpa_sta_eu_type, uint16_t, uint16_t>> seen;
  for (const doca_sta_eu_handle* unit : units()) {
    auto& [name, type, id, port] = seen.emplace_back();
    const char* text = "";
    EXPECT_OK(doca_sta_get_eu_name(unit, &text));
    EXPECT_OK(doca_sta_get_eu_type(unit, &type));
    EXPECT_OK(doca_sta_get_eu_id(unit, &id));
    EXPECT_OK(doca_sta_get_eu_port(unit, &port));
    name = text;
  }
  EXPECT_EQ(seen, (decltype(seen){{"beq", DOCA_STA_EU_BEQ, 0, 0},
                                  {"comp0", DOCA_STA_EU_COMP, 1, 0},
                                  {"tx0", DOCA_STA_EU_TX, 2, 0},
                                  {"comp1", DOCA_STA_EU_COMP, 3, 1},
                                  {"tx1", DOCA_STA_EU_TX, 4, 1}}));

  start();
  uint16_t port = 0;
  ASSERT_OK(doca_sta_io_qp_alloc(io, second.get(), &qps.emplace_back()));
  EXPECT_OK(doca_sta_io_qp_get_port_id(qps[0], &port));
  EXPECT_EQ(port, 1);
}

TEST_F(StaSetup, NamespacesNeedValidNumbersAndMayComeAndGoBeforeTheStart) {
  doca_sta_subs_handle* subsystem = nullptr;
  doca_sta_be_handle* back_end = nullptr;
  doca_sta_ns_handle* space = nullptr;
  ProgramDrive drive(dev.get(), 4);
  EXPECT_REFUSED(doca_sta_subsystem_create(sta, "", &subsystem), DOCA_ERROR_INVALID_VALUE,
                 "sta.value");
  EXPECT_REFUSED(doca_sta_subsystem_create(sta, std::string(224, 'n').c_str(), &subsystem),
                 DOCA_ERROR_INVALID_VALUE, "sta.value");
  ASSERT_OK(doca_sta_subsystem_create(sta, std::string(223, 'n').c_str(), &subsystem));
  ASSERT_OK(doca_sta_be_create(sta, &back_end));
  ASSERT_OK(drive.add_to(back_end));
  for (const auto [nsid, size, drive_nsid] :
       {std::array{0U, 512U, 1U}, {~0U, 512U, 1U}, {1U, 520U, 1U}, {1U, 512U, 0U}}) {
    EXPECT_REFUSED(doca_sta_subsystem_add_ns(subsystem, nsid, size, drive_nsid, back_end, &space),
                   DOCA_ERROR_INVALID_VALUE, "sta.value");
  }
  ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, 1, 512, 1, back_end, &space));

  EXPECT_REFUSED(doca_sta_subsystem_add_ns(subsystem, 1, 512, 2, back_end, &space),
                 DOCA_ERROR_ALREADY_EXIST, "sta.duplicate");
  EXPECT_REFUSED(drive.add_to(back_end), DOCA_ERROR_ALREADY_EXIST, "sta.duplicate");
  EXPECT_REFUSED(doca_sta_subsystem_destroy(subsystem), DOCA_ERROR_IN_USE, "sta.in-use");
  EXPECT_REFUSED(doca_sta_be_destroy(back_end), DOCA_ERROR_IN_USE, "sta.in-use");
  EXPECT_REFUSED(doca_sta_destroy(sta), DOCA_ERROR_IN_USE, "sta.in-use");

  EXPECT_OK(doca_sta_subsystem_rm_ns(subsystem, space));
  EXPECT_OK(doca_sta_be_destroy(back_end));
  EXPECT_OK(doca_sta_subsystem_destroy(subsystem));
}

TEST_F(StaSetup, AQueueNeedsMatchingRingsAndDoorbellsWithinTheirMmap) {
  doca_sta_be_handle* back_end = nullptr;
  doca_sta_be_q_handle* queue = nullptr;
  ASSERT_OK(doca_sta_be_create(sta, &back_end));
  const ProgramDrive four(dev.get(), 4), eight(dev.get(), 8), six(dev.get(), 6), one(dev.get(), 1);
  const Mmap unstarted = new_mmap();
  const auto expect_refusal = [&](const Mmap& sq, const Mmap& cq, uint16_t tail, uint16_t head) {
    EXPECT_REFUSED(doca_sta_be_add_queue(back_end, sq.get(), four.doorbells.get(), tail, cq.get(),
                                         four.doorbells.get(), head, &queue),
                   DOCA_ERROR_INVALID_VALUE, "sta.queue-layout");
  };

  expect_refusal(six.sq, six.cq, 0, 4);
  expect_refusal(one.sq, one.cq, 0, 4);
  expect_refusal(eight.sq, four.cq, 0, 4);
  expect_refusal(unstarted, four.cq, 0, 4);
  expect_refusal(four.sq, four.cq, 0, 64);
  expect_refusal(four.sq, four.cq, 2, 8);
  expect_refusal(four.sq, four.cq, 4, 4);
}

/// A queue of softdpu's controller, whose one namespace has blocks of 512 bytes.
class StaOwnQueue : public StaSetup {
 protected:
  void SetUp() override {
    StaSetup::SetUp();
    const std::string file = write_file(scratch() / "disk.img", std::string(4096, 'x'));
    softdpu_nvme* made = nullptr;
    uint32_t nsid = 0;
    ASSERT_OK(softdpu_nvme_create(&made));
    drive.reset(made);
    ASSERT_OK(softdpu_nvme_add_namespace(made, file.c_str(), 512, 0, &nsid, nullptr, 0));
    ASSERT_OK(softdpu_nvme_queue_create(made, dev.get(), 4, &layout, &queue));
    ASSERT_OK(doca_sta_be_create(sta, &back_end));
  }

  doca_error_t add_queue() const {
    doca_sta_be_q_handle* added = nullptr;
    return doca_sta_be_add_queue(back_end, layout.sq, layout.doorbells, layout.sq_doorbell_offset,
                                 layout.cq, layout.doorbells, layout.cq_doorbell_offset, &added);
  }

  Held<softdpu_nvme, softdpu_nvme_destroy> drive;
  softdpu_nvme_queue_layout layout{};
  softdpu_nvme_queue* queue = nullptr;
  doca_sta_be_handle* back_end = nullptr;
};

TEST_F(StaOwnQueue, OneThatWasRefusedCanBeAddedOnceTheMistakeIsMended) {
  doca_sta_subs_handle* subsystem = nullptr;
  doca_sta_ns_handle* space = nullptr;
  ASSERT_OK(doca_sta_subsystem_create(sta, "nqn.2024-01.org.example:disk", &subsystem));
  ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, 1, 4096, 1, back_end, &space));
  EXPECT_REFUSED(add_queue(), DOCA_ERROR_INVALID_VALUE, "sta.value");

  ASSERT_OK(doca_sta_subsystem_rm_ns(subsystem, space));

  EXPECT_OK(add_queue());
}

TEST_F(StaOwnQueue, OneThatTheProgramHasSentCommandsToIsRefused) {
  void* doorbells = nullptr;
  size_t size = 0;
  ASSERT_OK(doca_mmap_get_memrange(layout.doorbells, &doorbells, &size));
  static_cast<uint8_t*>(doorbells)[layout.sq_doorbell_offset] = 1;
  ASSERT_OK(softdpu_nvme_queue_process(queue));

  EXPECT_REFUSED(add_queue(), DOCA_ERROR_ALREADY_EXIST, "sta.duplicate");
}

TEST_F(StaSetup, AnAllocatorThatFailsLeavesTheContextIdleAndNothingAllocated) {
  ASSERT_OK(doca_sta_mem_allocator_register(
      sta, ScatteredBus::allocate, ScatteredBus::free,
      [](const void*, uint32_t) -> uint64_t { return DOCA_STA_VTOPHYS_ERROR; }));

  EXPECT_REFUSED(doca_ctx_start(doca_sta_as_ctx(sta)), DOCA_ERROR_NO_MEMORY, "sta.allocator");

  EXPECT_EQ(ScatteredBus::allocations, 0);
  ASSERT_OK(doca_sta_mem_allocator_register(sta, softdpu_nvme_zmalloc, softdpu_nvme_free,
                                            softdpu_nvme_vtophys));
  start();
}

TEST_F(StaSetup, AVariableThatMakesNoSenseIsRefused) {
  for (const auto& [name, value] : {std::pair{"SOFTDPU_STA_TIMEOUT_MS", "5s"},
                                    {"SOFTDPU_STA_TIMEOUT_MS", "99999999999"},
                                    {"SOFTDPU_STA_DRIVE", "disk"}}) {
    setenv(name, value, 1);
    doca_sta* other = nullptr;
    EXPECT_REFUSED(doca_sta_create(dev.get(), &other), DOCA_ERROR_INITIALIZATION,
                   "setting.invalid");
    EXPECT_THAT(last_report(), testing::HasSubstr(name));
    unsetenv(name);
  }
}

}  // namespace
}  // namespace softdpu::test

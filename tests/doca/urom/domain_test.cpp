// SPDX-License-Identifier: Apache-2.0
#include <fstream>
#include "domain_rig.hpp"

namespace softdpu::test {
namespace {

const Answer not_found{DOCA_ERROR_NOT_FOUND, ""}, invalid_input{DOCA_ERROR_INVALID_VALUE, ""};

struct Domains : WithWorker {
  /// Starts both, and expects that each reports `text` and is idle again.
  static void expect_both_fail(const Domain& one, const Domain& other, const std::string& text) {
    one.begin();
    other.begin();
    EXPECT_EQ(one.settle(), DOCA_CTX_STATE_IDLE);
    EXPECT_EQ(other.settle(), DOCA_CTX_STATE_IDLE);
    EXPECT_REPORT("urom.domain-start", text);
    EXPECT_REPORT("urom.domain-start", text);
  }

  Board pair{2}, alone{1};
};

TEST_F(Domains, StartInOneProgressCallOnceEveryProcessHasAndStopAtOnce) {
  StartedWorker other(host);
  const Domain first(worker, 0, pair.seat(0)), second(other, 1, pair.seat(1));
  first.begin();
  EXPECT_EQ(first.state(), DOCA_CTX_STATE_STARTING);
  ASSERT_TRUE(eventually([&] { return host.engine.progress() || pair.open_requests == 1; }));
  EXPECT_EQ(host.engine.drain(), 0U);
  EXPECT_EQ(first.state(), DOCA_CTX_STATE_STARTING);

  second.begin();
  for (int call = 0; call < 2; ++call)
    ASSERT_TRUE(eventually([&] { return host.engine.progress(); }));
  EXPECT_EQ(first.state(), DOCA_CTX_STATE_RUNNING);
  EXPECT_EQ(second.state(), DOCA_CTX_STATE_RUNNING);
  EXPECT_EQ(look_up(worker, PUPPET_ADDR, 1), success(address_of(other)));
  EXPECT_EQ(look_up(worker, PUPPET_SEG, 1, 0x1000), not_found) << "no buffers is normal";
  EXPECT_OK(doca_ctx_stop(first.context()));
  EXPECT_EQ(first.state(), DOCA_CTX_STATE_IDLE);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // which keep freed memory
TEST_F(Domains, AWorkerDoesNotGrowWithEachOne) {
  const auto resident_after = [&](int domains) {
    for (int count = 0; count < domains; ++count) {
      Board board(1);
      const Domain domain(worker, 0, board.seat(0));
      EXPECT_OK(domain.count(1));
      EXPECT_OK(domain.add(0x9000, 1, noise(60'000), "k"));
      EXPECT_TRUE(domain.start());
      EXPECT_EQ(look_up(worker, PUPPET_MKEY, 0, 0), success("k"));
    }
    size_t size = 0, pages = 0;
    std::ifstream("/proc/" + std::to_string(worker.pid()) + "/statm") >> size >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  };
  const size_t before = resident_after(50);
  EXPECT_LT(resident_after(200), before + (2 << 20));
}
#endif

TEST_F(Domains, LookupsFindEveryMembersBuffersAndNothingElse) {
  EXPECT_EQ(look_up(worker, PUPPET_ADDR, 10), not_found);
  StartedWorker other(host);
  const Domain first(worker, 10, pair.seat(0)), second(other, 20, pair.seat(1));
  ASSERT_OK(first.count(1));
  ASSERT_OK(first.add(0x9000, 1, "h", "k"));
  ASSERT_OK(second.count(4));
  ASSERT_OK(second.add(0x2000, 0x100, noise(3000, 1), noise(7, 2)));
  ASSERT_OK(second.add(0x1000, 0x100, "", "only a key"));
  ASSERT_OK(second.add(0x2100, 0x100, "only a handle", ""));
  first.begin();
  ASSERT_TRUE(second.start());
  ASSERT_EQ(first.settle(), DOCA_CTX_STATE_RUNNING);

  for (Worker* asked : {static_cast<Worker*>(&worker), static_cast<Worker*>(&other)}) {
    EXPECT_EQ(look_up(*asked, PUPPET_ADDR, 10), success(address_of(worker)));
    EXPECT_EQ(look_up(*asked, PUPPET_ADDR, 20), success(address_of(other)));
    EXPECT_EQ(look_up(*asked, PUPPET_SEG, 10, 0x9000), success("0"));
    EXPECT_EQ(look_up(*asked, PUPPET_SEG, 20, 0x20ff), success("0"));
    EXPECT_EQ(look_up(*asked, PUPPET_SEG, 20, 0x1000), success("1"));
    EXPECT_EQ(look_up(*asked, PUPPET_SEG, 20, 0x2100), success("2"));
    EXPECT_EQ(look_up(*asked, PUPPET_MEMH, 10, 0), success("h"));
    EXPECT_EQ(look_up(*asked, PUPPET_MEMH, 20, 0), success(noise(3000, 1)));
    EXPECT_EQ(look_up(*asked, PUPPET_MEMH, 20, 2), success("only a handle"));
    EXPECT_EQ(look_up(*asked, PUPPET_MKEY, 20, 0), success(noise(7, 2)));
    EXPECT_EQ(look_up(*asked, PUPPET_MKEY, 20, 1), success("only a key"));
  }
  for (const uint64_t address : {0xfffUL, 0x1100UL, 0x2200UL, 0x9000UL, UINT64_MAX}) {
    EXPECT_EQ(look_up(worker, PUPPET_SEG, 20, address), not_found);
  }
  EXPECT_EQ(look_up(worker, PUPPET_MEMH, 20, 1), not_found);
  EXPECT_EQ(look_up(worker, PUPPET_MKEY, 20, 2), not_found);
  for (const puppet_lookup lookup : {PUPPET_ADDR, PUPPET_SEG, PUPPET_MEMH, PUPPET_MKEY}) {
    EXPECT_EQ(look_up(worker, lookup, 5), not_found) << "a worker's id is not a member's";
    EXPECT_EQ(look_up(worker, lookup, 20, 0, PUPPET_NO_CONTEXT), invalid_input);
    EXPECT_EQ(look_up(worker, lookup, 20, 0, PUPPET_NO_RESULT), invalid_input);
  }
  for (const puppet_lookup lookup : {PUPPET_MEMH, PUPPET_MKEY}) {
    EXPECT_EQ(look_up(worker, lookup, 20, 3), not_found);
    EXPECT_EQ(look_up(worker, lookup, 20, UINT64_MAX), invalid_input);
    EXPECT_EQ(look_up(worker, lookup, 20, 0, PUPPET_NO_LENGTH), invalid_input);
  }
}

TEST_F(Domains, AStopForgetsTheMembersButNotWhatPluginsWereGiven) {
  const Domain domain(worker, 1, alone.seat(0));
  ASSERT_OK(domain.count(1));
  ASSERT_OK(domain.add(0x1000, 8, "", noise(100)));
  ASSERT_TRUE(domain.start());
  worker.tell({PUPPET_LOOK_UP, 1, PUPPET_MKEY});
  ASSERT_OK(doca_ctx_stop(domain.context()));
  EXPECT_EQ(worker.next(), success(noise(100))) << "it was submitted before the stop";
  EXPECT_TRUE(eventually([&] { return look_up(worker, PUPPET_MKEY, 1) == not_found; }));
  EXPECT_EQ(worker.ask({PUPPET_LAST_LOOKUP}), success(noise(100)));

  ASSERT_TRUE(domain.start());
  const Domain newer(worker, 1, alone.seat(0));
  ASSERT_OK(newer.count(1));
  ASSERT_OK(newer.add(0x1000, 8, "", "newer"));
  ASSERT_TRUE(newer.start());
  EXPECT_EQ(look_up(worker, PUPPET_MKEY, 1), success("newer"));
}

TEST_F(Domains, OneProcessMayBringSeveralWorkersWithSeveralPluginsAndLongAddresses) {
  install_plugin("second");
  install_plugin("minimal");
  Host roomy;
  ASSERT_OK(doca_urom_service_set_max_comm_msg_size(roomy.service, 1 << 20));
  ASSERT_OK(roomy.start());
  Worker both(roomy), mute(roomy);
  ASSERT_OK(doca_urom_worker_set_plugins(both.handle, roomy.plugin() | roomy.plugin("second")));
  ASSERT_OK(both.set_env({"PUPPET_ADDRESS_SIZE=300000"}));
  ASSERT_OK(doca_urom_worker_set_plugins(mute.handle, roomy.plugin("minimal")));
  ASSERT_TRUE(mute.start());
  ASSERT_EQ(doca_ctx_start(both.context()), DOCA_ERROR_IN_PROGRESS);  // the domain waits for it

  const Domain domain(both, 0, alone.seat(0));
  std::array<uint64_t, 3> ids{0, 1, 2};
  std::array workers{both.handle, worker.handle, mute.handle};
  ASSERT_OK(doca_urom_domain_set_workers(domain.handle, ids.data(), workers.data(), 3));
  ASSERT_TRUE(domain.start());
  for (const char* name : {"puppet", "second"}) {
    both.plugin = roomy.plugin(name);
    std::string expected = address_of(both, name);
    expected.resize(299999, '.');
    EXPECT_EQ(look_up(both, PUPPET_ADDR, 0), success(expected));
    EXPECT_EQ(look_up(both, PUPPET_ADDR, 1), success(address_of(worker)));
    EXPECT_EQ(look_up(both, PUPPET_ADDR, 2), not_found);
  }
}

TEST_F(Domains, ProcessesThatShareAWorkerMayShareItsMemberId) {
  const StartedWorker same(host, 5);
  const Domain first(worker, 7, pair.seat(0)), second(same, 7, pair.seat(1));
  for (const Domain* domain : {&first, &second}) ASSERT_OK(domain->count(1));
  ASSERT_OK(first.add(0x1000, 8));
  ASSERT_OK(second.add(0x2000, 8));
  first.begin();
  ASSERT_TRUE(second.start());
  EXPECT_EQ(look_up(worker, PUPPET_SEG, 7, 0x2000), success("1"));
}

TEST_F(Domains, FailEverywhereWhenTwoWorkersHaveOneId) {
  const StartedWorker other(host);
  expect_both_fail({worker, 7, pair.seat(0)}, {other, 7, pair.seat(1)},
                   "process 1 gives the member id 7");
}

TEST_F(Domains, FailEverywhereWhenOneAddrHookDoes) {
  const Worker other(host);
  ASSERT_OK(other.set_env({"PUPPET_ADDR_FAILS=1"}));
  ASSERT_TRUE(other.start());
  expect_both_fail({worker, 0, pair.seat(0)}, {other, 1, pair.seat(1)},
                   "process 1 cannot join: the addr hook of puppet gave DOCA_ERROR_DRIVER");
}

TEST_F(Domains, FailWhenTheAllgatherDoes) {
  const Domain first(worker, 0, pair.seat(0)), second(worker, 1, pair.seat(1));
  pair.begin_result = DOCA_ERROR_NO_MEMORY;
  expect_both_fail(first, second, "allgather gave DOCA_ERROR_NO_MEMORY");
  pair.begin_result = DOCA_SUCCESS;
  pair.test_result = DOCA_ERROR_IO_FAILED;
  expect_both_fail(first, second, "req_test gave DOCA_ERROR_IO_FAILED");
  pair.test_result = DOCA_SUCCESS;
  pair.reverses = true;
  expect_both_fail(first, second, "did not put the data of process 0 at index 0");
}

TEST_F(Domains, NameBothVersionsWhenAProcessIsOfAnotherRelease) {
  doca_urom_domain_oob_coll oob = alone.seat(0);
  oob.allgather = [](void* sent, void* received, size_t length, void*, void**) {
    std::memcpy(received, sent, length);
    ++*static_cast<uint8_t*>(received);
    return DOCA_SUCCESS;
  };
  oob.req_test = oob.req_free = [](void*) { return DOCA_SUCCESS; };
  EXPECT_FALSE(Domain(worker, 0, oob).start());
  EXPECT_REPORT("urom.domain-start", "speaks version 2 of a domain's protocol, and this one 1");
}

TEST_F(Domains, FailWhenAWorkerEndsDuringTheStart) {
  StartedWorker other(host);
  const Domain first(worker, 0, pair.seat(0)), second(other, 1, pair.seat(1));
  first.begin();
  ASSERT_TRUE(host.engine.run_until([&] { return pair.open_requests == 1; }));
  worker.stop();
  second.begin();
  EXPECT_EQ(first.settle(), DOCA_CTX_STATE_IDLE);
  EXPECT_REPORT("urom.domain-start", "the worker of member 0 has ended");
  EXPECT_EQ(second.settle(), DOCA_CTX_STATE_RUNNING);
}

TEST_F(Domains, AStopWaitsForAnAllgatherThatHoldsItsBuffers) {
  const Domain first(worker, 0, pair.seat(0));
  first.begin();
  ASSERT_TRUE(host.engine.run_until([&] { return pair.open_requests == 1; }));
  EXPECT_EQ(doca_ctx_stop(first.context()), DOCA_ERROR_IN_PROGRESS);
  EXPECT_FALSE(host.engine.progress());
  EXPECT_REFUSED(doca_urom_domain_destroy(first.handle), DOCA_ERROR_IN_USE, "urom.destroy-busy");

  const doca_urom_domain_oob_coll late = pair.seat(1);
  std::array<char, 16> sent{};
  void* request = nullptr;
  ASSERT_OK(late.allgather(sent.data(), nullptr, sent.size(), late.coll_info, &request));
  EXPECT_EQ(host.engine.drain(), 1U);
  EXPECT_EQ(first.state(), DOCA_CTX_STATE_IDLE);
  late.req_free(request);
}

TEST_F(Domains, RefuseBadSettings) {
  const Domain domain(host.engine);
  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;
  EXPECT_REFUSED(doca_urom_domain_create(nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_ctx_start(domain.context()), DOCA_ERROR_BAD_STATE, "urom.not-configured");
  doca_urom_domain_oob_coll oob = alone.seat(1);
  EXPECT_REFUSED(doca_urom_domain_set_oob(domain.handle, nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_urom_domain_set_oob(domain.handle, &oob), invalid, "urom.setting");
  constexpr uint32_t too_many = (1 << 20) + 1;
  oob.n_oob_indexes = too_many;
  EXPECT_REFUSED(doca_urom_domain_set_oob(domain.handle, &oob), invalid, "urom.setting");
  oob.req_free = nullptr;
  EXPECT_REFUSED(doca_urom_domain_set_oob(domain.handle, &oob), invalid, "argument.null");

  std::array<uint64_t, 2> ids{4, 4};
  std::array<doca_urom_worker*, 3> workers{worker.handle, worker.handle, nullptr};
  const auto set_workers = [&](uint64_t* first_id, doca_urom_worker** first, size_t count) {
    return doca_urom_domain_set_workers(domain.handle, first_id, first, count);
  };
  EXPECT_REFUSED(set_workers(nullptr, workers.data(), 1), invalid, "argument.null");
  EXPECT_REFUSED(set_workers(ids.data(), nullptr, 1), invalid, "argument.null");
  EXPECT_REFUSED(set_workers(ids.data(), &workers[2], 1), invalid, "handle.null");
  EXPECT_REFUSED(set_workers(ids.data(), workers.data(), 2), invalid, "urom.setting");
  EXPECT_REFUSED(set_workers(ids.data(), workers.data(), too_many), invalid, "urom.setting");

  EXPECT_REFUSED(domain.add(0x1000, 8), DOCA_ERROR_BAD_STATE, "urom.buffer-count");
  EXPECT_REFUSED(domain.count(too_many), invalid, "urom.setting");
  ASSERT_OK(domain.count(1));
  EXPECT_REFUSED(domain.add(0, 8), invalid, "urom.setting");
  EXPECT_REFUSED(domain.add(0x1000, SIZE_MAX), invalid, "urom.setting");
  EXPECT_REFUSED(doca_urom_domain_add_buffer(domain.handle, &oob, 8, nullptr, 1, nullptr, 0),
                 invalid, "argument.null");
  EXPECT_REFUSED(domain.add(0x1000, 8, std::string(too_many, 'h')), invalid, "urom.setting");
  EXPECT_REFUSED(domain.add(0x1000, 8, "", std::string(too_many, 'k')), invalid, "urom.setting");
  ASSERT_OK(domain.add(0x1000, 8));
  EXPECT_REFUSED(domain.add(0x2000, 8), DOCA_ERROR_FULL, "urom.too-many-buffers");

  const Worker idle(host);
  EXPECT_REFUSED(doca_ctx_start(Domain(idle, 0, alone.seat(0)).context()), DOCA_ERROR_BAD_STATE,
                 "urom.not-configured");
}

TEST_F(Domains, RefuseSettersAndDestructionWhileTheyRun) {
  doca_urom_domain_oob_coll oob = alone.seat(0);
  const Domain domain(worker, 0, oob);
  ASSERT_OK(domain.count(1));
  ASSERT_TRUE(domain.start());
  uint64_t id = 0;
  constexpr doca_error_t busy = DOCA_ERROR_BAD_STATE;
  EXPECT_REFUSED(doca_urom_domain_set_oob(domain.handle, &oob), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_domain_set_workers(domain.handle, &id, &worker.handle, 1), busy,
                 "ctx.idle");
  EXPECT_REFUSED(domain.count(1), busy, "ctx.idle");
  EXPECT_REFUSED(domain.add(0x1000, 8), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_domain_destroy(domain.handle), DOCA_ERROR_NOT_PERMITTED,
                 "urom.destroy-running");
}

/// Plays one of two machines, each with its own daemon, joined only by `wire`.
void join_over(const Wire& wire, uint32_t index, const Host& host) {
  struct Seat {
    const Wire& wire;
    size_t index;
  } seat{wire, index};
  const auto allgather = [](void* sbuf, void* rbuf, size_t msglen, void* info, void**) {
    const Seat& ours = *static_cast<Seat*>(info);
    ours.wire.send_bytes(sbuf, msglen);
    std::memcpy(static_cast<char*>(rbuf) + ours.index * msglen, sbuf, msglen);
    ours.wire.receive_bytes().copy(static_cast<char*>(rbuf) + (1 - ours.index) * msglen, msglen);
    return DOCA_SUCCESS;
  };
  const auto done = [](void*) { return DOCA_SUCCESS; };
  Worker worker(host, 0);
  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, host.plugin("a_decoy") | host.plugin()));
  ASSERT_TRUE(worker.start());
  const Domain domain(worker, index, {allgather, done, done, &seat, 2, index});
  ASSERT_OK(domain.count(1));
  ASSERT_OK(domain.add(0x1000 << index, 8, noise(10 + 90 * index, index), noise(50, index + 2)));
  ASSERT_TRUE(domain.start());

  const std::string own = address_of(worker);
  wire.send_bytes(own.data(), own.size());
  const uint32_t other = 1 - index;
  EXPECT_EQ(look_up(worker, PUPPET_ADDR, other), success(wire.receive_bytes()));
  EXPECT_EQ(look_up(worker, PUPPET_SEG, other, 0x1000 << other), success("0"));
  EXPECT_EQ(look_up(worker, PUPPET_MEMH, other), success(noise(10 + 90 * other, other)));
  EXPECT_EQ(look_up(worker, PUPPET_MKEY, other), success(noise(50, other + 2)));
}

SOFTDPU_PEER(second_machine) {
  install_plugin("a_decoy", "puppet", scratch() / "more");  // so the puppet has another id here
  const Daemon daemon({}, {"UROM_PLUGIN_PATH=" + (scratch() / "more;").string() + plugin_folder()});
  join_over(parent, 1, StartedHost());
}

TEST_F(WithService, ADomainSpansTwoFabricsBetweenProcesses) {
  const Peer peer(second_machine, {"SOFTDPU_FABRIC=" + (scratch() / "other").string()});
  join_over(peer, 0, host);
}

}  // namespace
}  // namespace softdpu::test

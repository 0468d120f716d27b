// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "rig.hpp"

namespace softdpu::test {

/// An allgather among "processes" that are all in this one.
class Board {
 public:
  struct Seat {
    Board* board;
    uint32_t index;
    size_t rounds = 0;
  };

  explicit Board(uint32_t size) : size_(size) {}
  ~Board() { EXPECT_EQ(open_requests, 0) << "req_free is due for each request"; }

  doca_urom_domain_oob_coll seat(uint32_t index) {
    return {begin, test, free, &seats_.emplace_back(Seat{this, index}), size_, index};
  }

  int open_requests = 0;
  doca_error_t begin_result = DOCA_SUCCESS, test_result = DOCA_SUCCESS;
  bool reverses = false;

 private:
  struct Request {
    Board* board;
    size_t round;
    char* received;
  };

  static doca_error_t begin(void* sbuf, void* rbuf, size_t msglen, void* info, void** request) {
    Seat& seat = *static_cast<Seat*>(info);
    Board& board = *seat.board;
    if (board.begin_result != DOCA_SUCCESS) return board.begin_result;
    board.rounds_[seat.rounds][seat.index] = {static_cast<char*>(sbuf), msglen};
    *request =
        &board.requests_.emplace_back(Request{&board, seat.rounds++, static_cast<char*>(rbuf)});
    ++board.open_requests;
    return DOCA_SUCCESS;
  }
  static doca_error_t test(void* given) {
    const Request& request = *static_cast<Request*>(given);
    const Board& board = *request.board;
    const auto& parts = board.rounds_.at(request.round);
    if (parts.size() < board.size_) return DOCA_ERROR_IN_PROGRESS;
    for (const auto& [index, part] : parts) {
      EXPECT_EQ(part.size(), parts.at(0).size()) << "every process must give the same msglen";
      const size_t place = board.reverses ? board.size_ - 1 - index : index;
      part.copy(request.received + place * part.size(), part.size());
    }
    return board.test_result;
  }
  static doca_error_t free(void* request) {
    --static_cast<Request*>(request)->board->open_requests;
    return DOCA_SUCCESS;
  }

  uint32_t size_;
  std::deque<Seat> seats_;
  std::deque<Request> requests_;
  std::map<size_t, std::map<uint32_t, std::string>> rounds_;
};

class Domain {
 public:
  explicit Domain(const Engine& engine) : engine_(engine) {
    EXPECT_OK(doca_urom_domain_create(&handle));
    engine.connect(context());
  }
  Domain(const Worker& worker, uint64_t id, doca_urom_domain_oob_coll oob) : Domain(worker.engine) {
    doca_urom_worker* member = worker.handle;
    EXPECT_OK(doca_urom_domain_set_oob(handle, &oob));
    EXPECT_OK(doca_urom_domain_set_workers(handle, &id, &member, 1));
  }
  ~Domain() {
    EXPECT_OK(doca_ctx_stop(context()));
    EXPECT_OK(doca_urom_domain_destroy(handle));
  }
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;

  doca_ctx* context() const { return doca_urom_domain_as_ctx(handle); }
  doca_ctx_states state() const { return state_of(context()); }

  doca_error_t count(size_t buffers) const {
    return doca_urom_domain_set_buffers_count(handle, buffers);
  }
  /// The address is only a number to the library.
  doca_error_t add(uint64_t address, size_t length, std::string memh = "",
                   std::string mkey = "") const {
    return doca_urom_domain_add_buffer(handle, reinterpret_cast<void*>(address), length,
                                       memh.empty() ? nullptr : memh.data(), memh.size(),
                                       mkey.empty() ? nullptr : mkey.data(), mkey.size());
  }

  void begin() const { EXPECT_EQ(doca_ctx_start(context()), DOCA_ERROR_IN_PROGRESS); }
  /// The state that follows STARTING.
  doca_ctx_states settle() const {
    EXPECT_TRUE(engine_.sleep_until([&] { return state() != DOCA_CTX_STATE_STARTING; }));
    return state();
  }
  bool start() const {
    begin();
    return settle() == DOCA_CTX_STATE_RUNNING;
  }

  doca_urom_domain* handle = nullptr;

 private:
  const Engine& engine_;
};

inline Answer look_up(Worker& worker, puppet_lookup lookup, uint64_t member, uint64_t key = 0,
                      puppet_omission omission = PUPPET_NOTHING) {
  return worker.ask({PUPPET_LOOK_UP, member, lookup, key, omission});
}

inline std::string address_of(Worker& worker, const std::string& plugin = "puppet") {
  return plugin + ".so@" + std::to_string(worker.pid());
}

}  // namespace softdpu::test

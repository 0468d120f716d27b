// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/inject/chaos.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/process/stats.hpp"
#include "verbs/device/address_handle.hpp"
#include "verbs/device/completion_queue.hpp"
#include "verbs/device/lock_holders.hpp"
#include "verbs/device/memory.hpp"
#include "verbs/device/request_findings.hpp"
#include "verbs/network/datagram_sender.hpp"
#include "verbs/network/dial.hpp"
#include "verbs/network/qp_protocol.hpp"

namespace softdpu::verbs::device {

/// The sending half of a queue pair: carries out its requests and completes them, in order.
/// Every call needs the queue pair's lock.
class Requester {
 public:
  Requester(fabric::Endpoint& endpoint, LockHolder& holder, Cq& cq, fabric::Domain domain,
            const ibv_qp_init_attr& init);

  void start(const protocol::PrivateData& addressing, bool makes_reads);
  /// For UD. Also takes in a changed Q_Key.
  void start_datagrams(uint32_t qp_number, const DeviceInfo& device, uint32_t qkey);

  /// False if the queue is full.
  bool enqueue(const ibv_send_wr& request);
  /// Refuses a request that enqueue() would.
  void check(const ibv_send_wr& request) const {
    measure(request, opcode_of(request));
    if (datagrams_) check_destination(request);
  }
  /// Whether `count` more requests fit.
  bool has_room(size_t count) {
    return count <= queue_.capacity() - (slots_taken_ - slots_freed_) || explain_full_queue();
  }

  /// Sends what it can of the queue. What was served of `incoming` is acknowledged just ahead of
  /// it, so that the peer's send completes before our answer comes, and both lines travel at once.
  bool transmit(fabric::RingReader* incoming);
  /// Completes what the peer has finished, and sends more.
  bool progress();
  void flush_channel();
  void describe(fabric::StatsEntry& entry) const;

  /// A request has completed in error, so the queue pair must enter its error state.
  bool failed() const { return failed_; }
  /// Hangs up, and completes what is left as flushed.
  void abort(uint32_t qp_number);
  /// Hangs up and forgets what is left. Its completions must have been purged.
  void reset();

  RequestFindings findings;
  SgeCopier requests, responses;  // one of each may be waiting for an owner of memory

 private:
  /// What follows from a request's opcode.
  struct alignas(8) Opcode {
    protocol::Op op;
    uint8_t completes_as;  // an ibv_wc_opcode
    bool has_immediate, invalidates;
    bool is_local;  // a window's request, which is carried out when it is posted
    uint8_t types;  // those that have it, each as 1 << its ibv_qp_type
    bool awaits_response() const { return op >= protocol::Op::read; }
  };
  struct Destination {
    DatagramPath path;
    uint32_t qp_number, qkey;
  };

  struct Work : Opcode {
    uint8_t sge_count;
    uint8_t flags;  // ibv_send_flags; those that the device ignores for this opcode are cleared
    uint64_t id;
    uint64_t remote_address;
    fabric::Sequence last_message;
    uint32_t length;
    fabric::Key key;
    uint32_t immediate;
    RequestFindings::Place place;
    // Each of these is set only for the requests that need it.
    ibv_wc_status outcome;  // if it is local
    fabric::AtomicOp atomic;
    Clock::time_point not_before;  // this and `disconnects` are for --fault and --chaos
    bool disconnects;
    Destination destination;  // a datagram's

    bool is_inline() const { return flags & IBV_SEND_INLINE; }
  };
  using Queue = WorkQueue<Work>;

  static SgeList list_of(Work& work) { return {Queue::extra_of<ibv_sge>(work), work.sge_count}; }
  static std::byte* inline_data_of(Work& work) { return Queue::extra_of<std::byte>(work); }
  const Opcode& opcode_of(const ibv_send_wr& request) const;
  uint32_t measure(const ibv_send_wr& request, const Opcode& opcode) const;
  static void set_remote(Work& work, const ibv_send_wr& request);
  [[gnu::noinline]] void check_destination(const ibv_send_wr& request) const;
  [[gnu::noinline]] void set_destination(Work& work, const ibv_send_wr& request) const;
  ibv_wc_status change_window(const ibv_send_wr& request) const;
  [[gnu::cold, gnu::noinline]] void inject(Work& work);
  [[gnu::cold, gnu::noinline]] bool explain_full_queue();
  [[gnu::cold, gnu::noinline]] void warn_of_read() const;
  void connect();
  void dial();
  void hang_up();
  protocol::ResponderState responder_state() const;
  bool fence_holds(const Work& work) const;
  [[gnu::noinline]] bool try_directly(Work& work);
  void kick_polling_owner();
  bool is_small_write(const Work& work) const;
  bool takes_direct_writes(protocol::ResponderState responder) const;
  /// Makes and completes, with one call, some of the writes that the program linked. False if none.
  [[gnu::noinline]] bool write_several();
  enum class Step { wait, done, go_on };
  [[gnu::noinline]] Step end_locally(Work& work);
  Step send_datagram(Work& work);
  bool has_unsent() const { return sent_ < queue_.size() && !failed_; }
  bool send_next(fabric::RingReader* incoming);
  [[gnu::noinline]] bool send_the_rest(fabric::RingReader* incoming);
  bool publish(Work& work, fabric::RingReader* incoming);
  bool retire();
  [[gnu::cold, gnu::noinline]] void retire_after_end();
  void retire_up_to(fabric::Sequence finished, bool ended);
  bool retries_ran_out();
  [[gnu::noinline]] bool take_response(Work& work, bool applied_before_exit);
  void kick_if_stalled();
  void look_for_stall();
  RequestFindings::Request oldest_request() const;
  [[gnu::cold, gnu::noinline]] void explain_refusal(ibv_wc_status status, protocol::Cause cause);
  void complete(ibv_wc_status status);

  fabric::Endpoint& endpoint_;
  LockHolder& holder_;
  Cq& cq_;
  const fabric::Domain domain_;
  const uint32_t sges_each_, inline_size_, longest_message_;
  const ibv_qp_type type_;
  const bool signal_all_;
  Chaos chaos_{Chaos::Purpose::rdma_sends};
  const bool injects_;
  Queue queue_;
  protocol::PrivateData addressing_{};
  std::unique_ptr<fabric::Channel> channel_;  // null if the peer's process was not there

  /// What UD has in place of that channel.
  struct Datagrams {
    explicit Datagrams(fabric::Endpoint& endpoint) : sender(endpoint) {}

    network::DatagramSender sender;
    const DeviceInfo* device = nullptr;
    uint32_t qkey = 0;
    bool is_gathered = false;  // `packet` holds the oldest request's, which waits for room
    std::array<std::byte, protocol::grh_size + protocol::longest_datagram> packet;
  };
  const std::unique_ptr<Datagrams> datagrams_;

  uint64_t slots_taken_ = 0;
  Counter slots_freed_;
  uint32_t unreported_ = 0;      // finished since the last completion, which will free them
  uint32_t since_signaled_ = 0;  // posted since the last signalled request

  uint32_t sent_ = 0;      // how many of the oldest requests are wholly in the channel
  uint32_t offset_ = 0;    // how much of the next one is
  uint32_t answered_ = 0;  // how much of the oldest one's response has come
  ibv_wc_status local_error_ = IBV_WC_SUCCESS;  // the next one's, due once those before it complete
  bool failed_ = false;
  bool makes_reads_ = true;                      // its max_rd_atomic is not 0
  bool stall_reported_ = false;                  // of the oldest request
  std::optional<Clock::time_point> give_up_at_;  // set once a request has found the peer gone

  network::Dialler dialler_;
  bool is_dialling_ = false;

  uint64_t succeeded_ = 0, bytes_sent_ = 0, bytes_read_ = 0;

  uint32_t idle_passes_ = 0;
  Clock::time_point stalled_since_, next_kick_;
};

}  // namespace softdpu::verbs::device

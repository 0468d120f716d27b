// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/os/mutex.hpp"
#include "base/os/per_process.hpp"
#include "fabric/memory/key_table.hpp"
#include "fabric/memory/memory_service.hpp"
#include "fabric/process/directory.hpp"
#include "fabric/process/listener.hpp"
#include "fabric/process/peer.hpp"
#include "fabric/progress/scheduler.hpp"

namespace softdpu::fabric {

/// This process's presence on the fabric: its socket, its peers, and the service thread that acts
/// for it when the program does not call us. It lasts until the process ends.
class LocalProcess {
 public:
  /// Joins the fabric at the first call, and again in a forked child.
  static LocalProcess& get() {
    LocalProcess* process = PerProcess<LocalProcess>::current();
    return process ? *process : join();
  }

  explicit LocalProcess(const std::string& path);

  /// True in a forked child, for the parent's object, which does nothing there.
  bool inherited() const { return birth_.inherited(); }

  Address address() const { return directory_.address(); }
  Directory& directory() { return directory_; }
  /// For look-ups: the same, after making the folder again if someone has removed it.
  Directory& mended_directory();
  /// Directory::publish(). From now on the service thread notices if the folder is removed.
  bool publish(std::string_view port);
  ProcessPage& page() const { return page_.as<ProcessPage>(); }
  const std::shared_ptr<Fd>& page_file() const { return page_file_; }
  KeyTable& keys() { return keys_; }
  Scheduler& scheduler() { return scheduler_; }
  std::vector<std::shared_ptr<Peer>> peers();

  std::unique_ptr<Channel> open_channel(Address to, std::string_view port, ConstBytes private_data);

  Status refusal_by(Address address);

  bool add_port(const std::string& port, Listener::Accept accept);
  void remove_port(const std::string& port);

  /// From now on `tunnel` counts as gone once it has been silent for a few seconds.
  void expect_heartbeats(Peer& tunnel);

  /// A socket would not take or give something; the service thread tries again shortly.
  void retry_later();
  /// Waits until the service thread has taken in what peers have said so far, or `done()` holds.
  /// That waits for no peer. Hold no lock that an endpoint or a listener takes.
  void await_hearing(const std::function<bool()>& done = [] { return false; }) const;

 private:
  friend class PerProcess<LocalProcess>;

  /// A channel that its listener's process has not mapped yet.
  struct Offer {
    std::shared_ptr<Peer> peer;
    std::shared_ptr<Mapping> memory;
  };

  /// A peer that has been dropped, and whose entries may not have been swept yet.
  struct Leaver {
    Address address;
    Clock::time_point give_up;
  };

  static LocalProcess& join();
  [[gnu::destructor]] static void leave();

  std::shared_ptr<Peer> reach(Address address)
      SOFTDPU_REQUIRES(peers_mutex_);  // with peers_mutex_ held
  void add_peer(const std::shared_ptr<Peer>& peer) SOFTDPU_REQUIRES(peers_mutex_);  // likewise
  void watch(int fd, uint32_t events, const void* tag) const;
  std::shared_ptr<Mapping> settle_offer(uint64_t id);

  // The service thread.
  [[noreturn]] void serve();
  void wait_and_dispatch(Clock::time_point until);
  std::shared_ptr<Peer> find_peer(const void* tag);
  void accept_peers();
  bool turn_away_a_peer(int error);
  void retry();
  void sweep_and_mend();
  void check_heartbeats();
  void listen_to(const std::shared_ptr<Peer>& peer);
  void handle(const std::shared_ptr<Peer>& peer, const Peer::Received& message);
  void take_offer(const std::shared_ptr<Peer>& peer, const Peer::Received& offer);
  static std::shared_ptr<Mapping> map_offer(Peer& peer, const Peer::Received& offer);
  void take_answer(Peer& peer, const Peer::Received& answer);
  void record_refusal(const Peer& peer, const Status& why);
  void drop(const std::shared_ptr<Peer>& peer);

  const forks::Birth birth_;
  Directory directory_;
  std::shared_ptr<Fd> page_file_;
  Mapping page_;
  KeyTable keys_;
  Scheduler scheduler_;
  MemoryService memory_service_;
  Fd epoll_;
  Fd socket_;  // the service thread's, which replaces it
  std::once_flag watching_folder_;
  Fd folder_watch_;  // stored before the epoll descriptor is told of it
  // Raised before the service thread reads from a peer, and lowered once it has acted on that.
  std::atomic<bool> hearing_{false};

  Mutex peers_mutex_;
  std::vector<std::shared_ptr<Peer>> peers_ SOFTDPU_GUARDED_BY(peers_mutex_);
  std::map<uint64_t, Offer> offers_ SOFTDPU_GUARDED_BY(peers_mutex_);
  uint64_t last_offer_ SOFTDPU_GUARDED_BY(peers_mutex_) = 0;
  // each until it takes a channel
  std::map<ProcessNumber, std::pair<Address, Status>> refusals_ SOFTDPU_GUARDED_BY(peers_mutex_);

  Mutex ports_mutex_;  // held while an Accept runs
  std::map<std::string, Listener::Accept, std::less<>> ports_ SOFTDPU_GUARDED_BY(ports_mutex_);

  std::atomic<bool> retry_wanted_{false};  // any thread sets it, and the service thread clears it

  std::atomic<bool> has_new_tunnel_{false};  // likewise
  Clock::time_point next_retry_ =
      Clock::time_point::max();  // the service thread's, as are the rest
  Clock::time_point next_sweep_ = Clock::time_point::max();
  Clock::time_point next_heartbeat_check_ = Clock::time_point::max();
  std::vector<Leaver> leaving_;
};

}  // namespace softdpu::fabric

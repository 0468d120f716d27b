#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/per_process.hpp"
#include "fabric/directory.hpp"
#include "fabric/key_table.hpp"
#include "fabric/listener.hpp"
#include "fabric/memory_service.hpp"
#include "fabric/peer.hpp"
#include "fabric/scheduler.hpp"
#include "fabric/small_write.hpp"

namespace softdpu::fabric {

/// This process's presence on the fabric: its socket, its peers, and the service thread that acts
/// for it when the program does not call us. It lasts until the process ends.
class Node {
 public:
  /// Joins the fabric at the first call, and again in a forked child.
  static Node& get() {
    Node* node = PerProcess<Node>::current();
    return node ? *node : join();
  }

  explicit Node(const std::string& path);

  /// True in a forked child, for the parent's node: it does nothing there.
  bool inherited() const { return generation_ != forks::generation(); }

  Address address() const { return directory_.address(); }
  Directory& directory() { return directory_; }
  NodePage& page() const { return page_.as<NodePage>(); }
  const std::shared_ptr<Fd>& page_file() const { return page_file_; }
  KeyTable& keys() { return keys_; }
  Scheduler& scheduler() { return scheduler_; }
  MemoryService& memory_service() { return memory_service_; }
  UnmadeWrites::Count& unmade_writes() { return unmade_writes_; }
  std::vector<std::shared_ptr<Peer>> peers();

  std::unique_ptr<Channel> open_channel(Address to, std::string_view port, ConstBytes greeting);

  Status refusal_by(Address address);

  bool add_port(const std::string& port, Listener::Accept accept);
  void remove_port(const std::string& port);

  /// A socket would not take or give something; the service thread tries again shortly.
  void retry_later();

 private:
  friend class PerProcess<Node>;

  /// A channel that its listener's process has not mapped yet.
  struct Offer {
    std::shared_ptr<Peer> peer;
    std::shared_ptr<Mapping> memory;
  };

  static Node& join();
  [[gnu::destructor]] static void leave();

  std::shared_ptr<Peer> reach(Address address);      // with peers_mutex_ held
  void add_peer(const std::shared_ptr<Peer>& peer);  // likewise
  void watch(int fd, uint32_t events, const void* tag) const;
  std::shared_ptr<Mapping> settle_offer(uint64_t id);

  // The service thread.
  [[noreturn]] void serve();
  void wait_and_dispatch(Clock::time_point until);
  std::shared_ptr<Peer> find_peer(const void* tag);
  void accept_peers();
  bool turn_away_a_peer(int error);
  void retry();
  void listen_to(const std::shared_ptr<Peer>& peer);
  void handle(const std::shared_ptr<Peer>& peer, const Peer::Received& message);
  void take_offer(const std::shared_ptr<Peer>& peer, const Peer::Received& offer);
  static std::shared_ptr<Mapping> map_offer(Peer& peer, const Peer::Received& offer);
  void take_answer(Peer& peer, const Peer::Received& answer);
  void note_refusal(const Peer& peer, const Status& why);
  void drop(const std::shared_ptr<Peer>& peer);

  const uint32_t generation_ = forks::generation();
  Directory directory_;
  std::shared_ptr<Fd> page_file_;
  Mapping page_;
  KeyTable keys_;
  Scheduler scheduler_;
  MemoryService memory_service_;
  UnmadeWrites::Count unmade_writes_{0};
  Fd epoll_;
  Fd socket_;

  std::mutex peers_mutex_;  // guards these four
  std::vector<std::shared_ptr<Peer>> peers_;
  std::map<uint64_t, Offer> offers_;
  uint64_t last_offer_ = 0;
  std::map<NodeId, std::pair<Address, Status>> refusals_;  // each until it takes a channel

  std::mutex ports_mutex_;  // held while an Accept runs
  std::map<std::string, Listener::Accept, std::less<>> ports_;

  std::atomic<bool> retry_wanted_{false};  // any thread sets it, and the service thread clears it
  Clock::time_point next_retry_ = Clock::time_point::max();  // the service thread's, as is the next
  Clock::time_point next_sweep_ = Clock::time_point::max();
};

}  // namespace softdpu::fabric

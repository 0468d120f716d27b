// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/os/mutex.hpp"
#include "doca/core/engine/notifier.hpp"
#include "doca/core/memory/blob.hpp"
#include "doca/core/sync_event/sync_counter.hpp"
#include "fabric/process/listener.hpp"
#include "fabric/progress/endpoint.hpp"

/// A sync event shared over PCI. The exporter holds the value, and each importer has a channel to
/// it. The value travels as the channel's register, which outlives its writer. An importer's
/// updates travel as messages, which the exporter applies and answers. So do its waits: a register
/// shows only the latest value, and a wait may be for one that passes.
namespace softdpu::core {

struct SyncEventAddress {
  static constexpr BlobFormat format{BlobKind::sync_event_pci, 1};
  fabric::Address exporter;
  uint32_t serial;
  uint32_t node = 0;
};

namespace sync_protocol {

struct Request {
  enum class Kind : uint32_t { update, watch, forget } kind;  // the first two have a payload
  uint64_t wait_id = 0;
};

struct Reply {
  enum class Kind : uint32_t { updated, met } kind;
  uint64_t value;  // the value before the update, or the wait's id
};

}  // namespace sync_protocol

/// Run it before each update, so that it knows of every wait that has begun, and again after.
class SyncEventExport final : public fabric::Endpoint {
 public:
  explicit SyncEventExport(std::shared_ptr<SyncCounter> counter) : counter_(std::move(counter)) {}

  /// Takes importers until close(). These two are for the thread that sets the event up.
  SyncEventAddress open();
  void close();

 private:
  /// The ids of an importer's waits that are met. Whichever thread updates the counter adds to it.
  struct MetWaits {
    Mutex mutex;
    std::deque<uint64_t> ids SOFTDPU_GUARDED_BY(mutex);
  };
  struct Importer {
    std::unique_ptr<fabric::Channel> channel;
    std::map<uint64_t, SyncWatch> watches;
    std::shared_ptr<MetWaits> met = std::make_shared<MetWaits>();
  };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool serve(Importer& importer) SOFTDPU_REQUIRES(mutex_);
  void apply(fabric::Channel& importer, SyncUpdate update) SOFTDPU_REQUIRES(mutex_);
  void watch(Importer& importer, uint64_t wait_id, SyncCondition condition);
  static bool tell_of_met_waits(Importer& importer);
  void publish_value() SOFTDPU_REQUIRES(mutex_);

  std::shared_ptr<SyncCounter> counter_;
  std::unique_ptr<fabric::Listener> listener_;
  std::vector<Importer> importers_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t published_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

/// An update that an importer has asked for.
struct AskedUpdate {
  enum class State : uint8_t { awaited, applied, lost };

  SyncUpdate update;
  std::shared_ptr<Notifier> notifier;  // notified once it has ended; may be null
  uint64_t before = 0;
  std::atomic<State> state{State::awaited};  // release-stored after `before`
  fabric::Sequence message = 0;              // the import's
};

/// Keeps a counter of this process in step with the exporter's. Thread-safe. Run it before reading
/// the counter, and after beginning a wait.
class SyncEventImport final : public fabric::Endpoint {
 public:
  explicit SyncEventImport(std::shared_ptr<SyncCounter> counter) : counter_(std::move(counter)) {}

  /// False if the export is not there.
  bool open(const SyncEventAddress& address);
  void close();

  /// Never waits. Updates end in the order in which they were asked for.
  std::shared_ptr<const AskedUpdate> ask(SyncUpdate update, std::shared_ptr<Notifier> notifier);
  /// Waits for the exporter. The value before; empty if the exporter has gone.
  std::optional<uint64_t> update(SyncUpdate update);

 private:
  enum class Link : uint8_t { opening, open, closed };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool take_replies() SOFTDPU_REQUIRES(mutex_);
  void send_updates() SOFTDPU_REQUIRES(mutex_);
  void share_waits() SOFTDPU_REQUIRES(mutex_);
  void end_oldest(AskedUpdate::State state, uint64_t before = 0) SOFTDPU_REQUIRES(mutex_);
  void hang_up() SOFTDPU_REQUIRES(mutex_);

  std::shared_ptr<SyncCounter> counter_;
  std::atomic<Link> link_{Link::opening};  // stored under the lock
  Wakeup answered_;

  std::unique_ptr<fabric::Channel> channel_ SOFTDPU_GUARDED_BY(mutex_);
  std::deque<std::shared_ptr<AskedUpdate>> asked_ SOFTDPU_GUARDED_BY(mutex_);
  size_t sent_ SOFTDPU_GUARDED_BY(mutex_) = 0;                  // how many of those
  std::set<uint64_t> shared_waits_ SOFTDPU_GUARDED_BY(mutex_);  // those that the exporter watches
  // the last wait id that it has been told of
  uint64_t shared_up_to_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

}  // namespace softdpu::core

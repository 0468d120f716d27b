#pragma once

#include <optional>

#include "doca/core/blob.hpp"
#include "doca/core/sync_counter.hpp"
#include "fabric/agent.hpp"
#include "fabric/listener.hpp"

/// A sync event shared over PCI. The exporter holds the value, and each importer has a channel to
/// it. The value travels as the channel's note, which outlives its writer. An importer's updates
/// travel as messages, which the exporter's service thread applies and answers.
namespace softdpu::core {

struct SyncEventAddress {
  static constexpr BlobFormat format{BlobKind::sync_event_pci, 1};
  fabric::Address exporter;
  uint64_t serial;
};

class SyncEventExport final : public fabric::Agent {
 public:
  explicit SyncEventExport(std::shared_ptr<SyncCounter> counter) : counter_(std::move(counter)) {}

  /// Takes importers until close(). These two are for the thread that sets the event up.
  SyncEventAddress open();
  void close();

 private:
  bool progress() override;
  bool serve(fabric::Channel& importer);
  void publish_value();

  std::shared_ptr<SyncCounter> counter_;
  std::unique_ptr<fabric::Listener> listener_;
  std::vector<std::unique_ptr<fabric::Channel>> importers_;  // under the lock
  uint64_t published_ = 0;                                   // under the lock
};

/// Keeps a counter of this process in step with the exporter's. Thread-safe.
class SyncEventImport final : public fabric::Agent {
 public:
  explicit SyncEventImport(std::shared_ptr<SyncCounter> counter) : counter_(std::move(counter)) {}

  /// False if the export is not there.
  bool open(const SyncEventAddress& address);
  void close();

  /// The value before; empty if the exporter has gone.
  std::optional<uint64_t> update(SyncUpdate update);

 private:
  enum class Answer : uint8_t { awaited, given, never };

  bool progress() override;
  bool await_answer();
  void answer(Answer answer);

  std::shared_ptr<SyncCounter> counter_;
  std::mutex asking_;  // one update at a time; taken before the agent's lock

  // Under the agent's lock. `before_` is also read once `answer_` has been acquired as given.
  std::unique_ptr<fabric::Channel> channel_;
  bool accepted_ = false;
  std::optional<SyncUpdate> asked_;
  uint64_t value_when_asked_ = 0;
  uint64_t before_ = 0;
  std::atomic<Answer> answer_{Answer::awaited};
  Wakeup answered_;
};

}  // namespace softdpu::core

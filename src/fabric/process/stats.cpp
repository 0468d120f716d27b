// SPDX-License-Identifier: Apache-2.0
#include "fabric/process/stats.hpp"

#include <pthread.h>

#include <cerrno>
#include <unordered_set>

#include "base/api/settings.hpp"
#include "base/os/mutex.hpp"
#include "base/util/address_range.hpp"
#include "base/util/immortal.hpp"
#include "fabric/process/local_process.hpp"

namespace softdpu::fabric {
namespace {

struct CountedObjects {
  CountedObjects();
  Mutex mutex;
  std::unordered_set<const StatsSource*> all;
};

CountedObjects& counted_objects() {
  static Immortal<CountedObjects> instance;
  return *instance;
}

CountedObjects::CountedObjects() {
  const auto unlock = [] { counted_objects().mutex.unlock(); };
  pthread_atfork([] { counted_objects().mutex.lock(); }, unlock,
                 [] {
                   counted_objects().all.clear();
                   counted_objects().mutex.unlock();
                 });
}

/// Sends an answer that may be longer than the ring. It owns itself until then.
class StatsSender final : public Endpoint {
 public:
  explicit StatsSender(std::vector<StatsEntry> entries) : entries_(std::move(entries)) {}

  void start(std::unique_ptr<Channel> channel) {
    const Lock locked(mutex_);
    channel_ = std::move(channel);
    channel_->attach(*this);
    self_ = shared_from_this();
  }

 private:
  struct NoHeader {};

  bool progress() override {
    if (!channel_) return false;
    const size_t before = sent_;
    while (sent_ < entries_.size() &&
           channel_->try_send(NoHeader{}, std::as_bytes(std::span(&entries_[sent_], 1)))) {
      ++sent_;
    }
    if (sent_ == entries_.size() || channel_->ended()) {
      channel_.reset();
      self_.reset();  // whoever runs us holds us too
    }
    return sent_ != before;
  }

  bool describe(StatsEntry&) override { return false; }

  std::vector<StatsEntry> entries_;
  size_t sent_ = 0;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<Endpoint> self_;
};

}  // namespace

StatsSource::StatsSource(std::function<void(StatsEntry&)> describe)
    : describe_(std::move(describe)) {
  const Lock lock(counted_objects().mutex);
  counted_objects().all.insert(this);
}

StatsSource::~StatsSource() {
  const Lock lock(counted_objects().mutex);
  counted_objects().all.erase(this);
}

void StatsSource::describe_all(std::vector<StatsEntry>& entries) {
  const Lock lock(counted_objects().mutex);
  for (const StatsSource* counted : counted_objects().all) {
    counted->describe_(entries.emplace_back(StatsEntry{.id = address_of(counted)}));
  }
}

void appear_in_top() try { self(); } catch (const std::exception&) {
}

void send_stats(LocalProcess& process, std::unique_ptr<Channel> channel) {
  std::vector<StatsEntry> entries{{.kind = StatsEntry::Kind::process}};
  entries[0].name = program_invocation_short_name;
  entries[0].state = side_name(settings().side);
  entries[0].node = settings().node;
  for (const std::shared_ptr<Endpoint>& endpoint : process.scheduler().endpoints()) {
    if (const std::optional<StatsEntry> entry = endpoint->stats()) entries.push_back(*entry);
  }
  StatsSource::describe_all(entries);
  entries.push_back({.kind = StatsEntry::Kind::end});
  std::make_shared<StatsSender>(std::move(entries))->start(std::move(channel));
}

}  // namespace softdpu::fabric

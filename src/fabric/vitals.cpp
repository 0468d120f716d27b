#include "fabric/vitals.hpp"

#include <pthread.h>

#include <cerrno>
#include <mutex>
#include <unordered_set>

#include "base/address_range.hpp"
#include "base/immortal.hpp"
#include "base/settings.hpp"
#include "fabric/node.hpp"

namespace softdpu::fabric {
namespace {

struct CountedObjects {
  CountedObjects();
  std::mutex mutex;
  std::unordered_set<const VitalsSource*> all;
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
class VitalsSender final : public Agent {
 public:
  explicit VitalsSender(std::vector<VitalsEntry> entries) : entries_(std::move(entries)) {}

  void start(std::unique_ptr<Channel> channel) {
    const auto locked = lock();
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

  bool describe(VitalsEntry&) override { return false; }

  std::vector<VitalsEntry> entries_;
  size_t sent_ = 0;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<Agent> self_;
};

}  // namespace

VitalsSource::VitalsSource(std::function<void(VitalsEntry&)> describe)
    : describe_(std::move(describe)) {
  const std::lock_guard lock(counted_objects().mutex);
  counted_objects().all.insert(this);
}

VitalsSource::~VitalsSource() {
  const std::lock_guard lock(counted_objects().mutex);
  counted_objects().all.erase(this);
}

void VitalsSource::describe_all(std::vector<VitalsEntry>& entries) {
  const std::lock_guard lock(counted_objects().mutex);
  for (const VitalsSource* counted : counted_objects().all) {
    counted->describe_(entries.emplace_back(VitalsEntry{.id = address_of(counted)}));
  }
}

void send_vitals(Node& node, std::unique_ptr<Channel> channel) {
  std::vector<VitalsEntry> entries{{.kind = VitalsEntry::Kind::process}};
  entries[0].name = program_invocation_short_name;
  entries[0].state = side_name(settings().side);
  for (const std::shared_ptr<Agent>& agent : node.scheduler().agents()) {
    if (const std::optional<VitalsEntry> entry = agent->vitals()) entries.push_back(*entry);
  }
  VitalsSource::describe_all(entries);
  entries.push_back({.kind = VitalsEntry::Kind::end});
  std::make_shared<VitalsSender>(std::move(entries))->start(std::move(channel));
}

}  // namespace softdpu::fabric

#include "doca/core/sync_event_link.hpp"

namespace softdpu::core {
namespace {

constexpr size_t value_note = 0;

std::string sync_event_port(uint64_t serial) { return fmt::format("sync-event/{}", serial); }

}  // namespace

SyncEventAddress SyncEventExport::open() {
  static std::atomic<uint64_t> exports{0};
  const SyncEventAddress address{fabric::self(), ++exports};
  listener_ = fabric::Listener::open(sync_event_port(address.serial),
                                     [this](std::unique_ptr<fabric::Channel> importer, ConstBytes) {
                                       const auto held = lock();
                                       publish_value();
                                       importer->set_note(value_note, published_);
                                       importers_.emplace_back(std::move(importer))->attach(*this);
                                       for (const auto& each : importers_) each->flush();
                                     });
  return address;
}

void SyncEventExport::close() {
  listener_.reset();
  const auto held = lock();
  if (!importers_.empty()) publish_value();
  importers_.clear();
}

void SyncEventExport::publish_value() {
  const uint64_t value = counter_->value();
  if (std::exchange(published_, value) == value) return;
  for (const auto& importer : importers_) importer->set_note(value_note, value);
}

bool SyncEventExport::serve(fabric::Channel& importer) {
  const fabric::Message* request = importer.in().peek();
  if (!request || !importer.out().reserve(0)) return false;
  importer.in().commit();
  const uint64_t before = counter_->apply(request->header<SyncUpdate>());
  publish_value();
  importer.out().publish(before);
  importer.in().consume();
  return true;
}

bool SyncEventExport::progress() {
  if (importers_.empty()) return false;
  bool worked = false;
  for (const auto& importer : importers_) worked |= serve(*importer);
  publish_value();
  std::erase_if(importers_, [](const auto& importer) { return importer->ended(); });
  return worked;
}

bool SyncEventImport::open(const SyncEventAddress& address) {
  auto channel = fabric::Channel::open(address.exporter, sync_event_port(address.serial));
  if (!channel) return false;
  {
    const auto held = lock();
    channel_ = std::move(channel);
    channel_->attach(*this);
  }
  run();
  return await_answer();
}

void SyncEventImport::close() {
  const auto held = lock();
  channel_.reset();
  answer(Answer::never);
}

std::optional<uint64_t> SyncEventImport::update(SyncUpdate update) {
  const std::lock_guard turn(asking_);
  {
    const auto held = lock();
    if (!channel_) return std::nullopt;
    value_when_asked_ = channel_->peer_note(value_note);
    if (!channel_->try_send(update)) return std::nullopt;
    asked_ = update;
    answer_.store(Answer::awaited, std::memory_order_relaxed);
    channel_->flush();
  }
  return await_answer() ? std::optional(before_) : std::nullopt;
}

bool SyncEventImport::await_answer() {
  answered_.wait([this] { return answer_.load(std::memory_order_acquire) != Answer::awaited; });
  return answer_.load(std::memory_order_acquire) == Answer::given;
}

void SyncEventImport::answer(Answer answer) {
  if (answer_.load(std::memory_order_relaxed) != Answer::awaited) return;
  asked_.reset();
  answer_.store(answer, std::memory_order_release);
  answered_.notify_all();
}

bool SyncEventImport::progress() {
  if (!channel_) return false;
  // In the reverse of the order in which the exporter writes them.
  const bool ended = channel_->ended();
  const fabric::Message* reply = channel_->in().peek();
  const bool accepted = channel_->accepted();
  const uint64_t value = channel_->peer_note(value_note);

  const bool changed = value != counter_->value();
  if (changed) counter_->apply({SyncUpdate::Kind::set, value});
  if (accepted && !std::exchange(accepted_, true)) answer(Answer::given);
  if (reply) {
    if (asked_) before_ = reply->header<uint64_t>();
    channel_->in().consume();
    answer(Answer::given);
  }
  if (ended) {
    // The exporter may have left on seeing our update, before it could answer.
    if (asked_ && channel_->out().committed() == channel_->out().published()) {
      // It may or may not have got as far as the note.
      before_ = value_when_asked_;
      if (value == value_when_asked_) counter_->apply(*asked_);
      answer(Answer::given);
    }
    channel_.reset();
    answer(Answer::never);
    counter_->abandon();
  }
  return changed || reply || ended;
}

}  // namespace softdpu::core

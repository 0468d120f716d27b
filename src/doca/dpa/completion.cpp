// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/completion.hpp"

#include "base/os/light_mutex.hpp"

#include <vector>

#include "base/os/tsan.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/dpa/thread.hpp"
#include "doca/dpa/trigger.hpp"

namespace softdpu::dpa {
namespace {

/// An element's handle: a tag, its context's index in the handle table, and the low bits of its
/// position there. So any value that a kernel passes can be checked.
struct ElementName {
  static constexpr unsigned position_bits = 28, tag_shift = position_bits + handles::index_bits;
  static constexpr uint64_t tag = 0x2e1, position_mask = (1U << position_bits) - 1;

  static uint64_t of(Handle completion, uint64_t position) {
    return tag << tag_shift | uint64_t{handles::index_of(completion)} << position_bits |
           (position & position_mask);
  }

  static Pin<Completion> completion(uint64_t name) {
    if (name >> tag_shift != tag) return {};
    const handles::Slot* slot =
        handles::slot_of(Handle{name >> position_bits << handles::index_shift});
    return slot ? Pin<Completion>(slot->handle.load()) : Pin<Completion>();
  }
};

Status not_an_element(uint64_t name) {
  return misuse(rules::dpa_element_was_read, "{:#x} is not a completion element", name);
}

}  // namespace

/// The entries of a completion context. Positions count up for ever: those below `acknowledged_`
/// are free, those up to `read_` have been handed to a kernel, and those up to `filled_` are
/// unread.
///
/// Entries move in from the sources only when someone needs to know: a kernel that reads or arms,
/// or the idle thread. The lock is taken before any source's.
class CompletionQueue final : public Trigger {
 public:
  CompletionQueue(const Object& owner, uint32_t size) : Trigger(owner), ring_(size) {}

  void add(Source& source) {
    const Lock lock(mutex_);
    sources_.push_back(&source);
    poke();
  }

  void remove(Source& source) {
    const Lock lock(mutex_);
    std::erase(sources_, &source);
  }

  /// Copies the oldest unread entry and gives its position.
  std::optional<uint64_t> read(Element& element) {
    const Lock lock(mutex_);
    if (read_ == filled_) fill();
    if (read_ == filled_) return std::nullopt;
    element = at(read_);
    return read_++;
  }

  Result<Element> element_named(uint64_t name) {
    const Lock lock(mutex_);
    const uint64_t age = (read_ - name) & ElementName::position_mask;
    if (age == 0 || age > read_) return not_an_element(name);
    if (filled_ - (read_ - age) > ring_.size()) {
      Activation::current().warn(misuse(
          rules::dpa_read_before_ack, "a newer entry has taken the place of element {:#x}", name));
    }
    return at(name);
  }

  /// Returns how many could be acknowledged.
  uint64_t acknowledge(uint64_t count) {
    const Lock lock(mutex_);
    const bool was_full = room() == 0;
    count = std::min(count, read_ - acknowledged_);
    acknowledged_ += count;
    if (was_full && armed()) poke();
    return count;
  }

  void request_notification() {
    const Lock lock(mutex_);
    arm();
    fire_if_unread();
    if (armed()) poke();
  }

  void look() override {
    const Lock lock(mutex_);
    fire_if_unread();
  }

  std::optional<uint64_t> oldest_unread() override {
    const Lock lock(mutex_);
    if (read_ == filled_) fill();
    return read_ == filled_ ? std::nullopt : std::optional(read_);
  }

  void before_sleep(const Runner& runner) override {
    const Lock lock(mutex_);
    if (room() == 0) return;  // acknowledging pokes
    for (Source* source : sources_) {
      source->arm();
      if (source->descriptor() >= 0) runner.poke_when_readable(source->descriptor());
    }
  }

 private:
  Element& at(uint64_t position) SOFTDPU_REQUIRES(mutex_) {
    return ring_[position & (ring_.size() - 1)];
  }
  size_t room() const SOFTDPU_REQUIRES(mutex_) { return ring_.size() - (filled_ - acknowledged_); }

  void fire_if_unread() SOFTDPU_REQUIRES(mutex_) {
    if (read_ == filled_) {
      fill();
    } else {
      fire();
    }
  }

  /// Takes a batch from the first source that has any. They take turns, so none is starved.
  void fill() SOFTDPU_REQUIRES(mutex_) {
    constexpr size_t batch = 16;
    Element* const next = &at(filled_);
    const size_t until_wrap = ring_.data() + ring_.size() - next;
    const std::span space(next, std::min(batch, std::min(room(), until_wrap)));
    for (size_t untried = space.empty() ? 0 : sources_.size(); untried > 0; --untried) {
      if (++turn_ >= sources_.size()) turn_ = 0;
      const size_t count = sources_[turn_]->poll(space);
      if (count == 0) continue;
      const uint64_t now = nanoseconds_now();
      for (Element& element : space.first(count)) {
        if (element.timestamp == 0) element.timestamp = now;
      }
      filled_ += count;
      fire();
      return;
    }
  }

  LightMutex mutex_;
  std::vector<Element> ring_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t acknowledged_ SOFTDPU_GUARDED_BY(mutex_) = 0, read_ SOFTDPU_GUARDED_BY(mutex_) = 0,
                         filled_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  std::vector<Source*> sources_ SOFTDPU_GUARDED_BY(mutex_);
  size_t turn_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

Attachment::Attachment(std::shared_ptr<CompletionQueue> queue, Source& source)
    : queue_(std::move(queue)), source_(source) {
  queue_->add(source_);
}

Attachment::~Attachment() { queue_->remove(source_); }

void Attachment::signal() const { queue_->poke(); }

Result<std::unique_ptr<Completion>> Completion::create(Context& context, uint32_t queue_size) {
  const auto size = rounded_size("the queue size", queue_size);
  SOFTDPU_TRY(size);
  return std::make_unique<Completion>(context, *size);
}

Completion::Completion(Context& context, uint32_t queue_size, const Object* owner)
    : Resource(kind, context, HoldsContext::yes),
      queue_size_(queue_size),
      queue_(std::make_shared<CompletionQueue>(owner ? *owner : *this, queue_size)) {}

Completion::~Completion() { queue_->disconnect(); }

Result<std::unique_ptr<Attachment>> Completion::attach(Source& source) {
  SOFTDPU_TRY(require_started());
  return std::make_unique<Attachment>(queue_, source);
}

Status Completion::set_thread(Thread& thread) {
  SOFTDPU_TRY(require_stopped());
  SOFTDPU_TRY(require_same_process(thread));
  thread_ = thread;
  return {};
}

Status Completion::start() {
  SOFTDPU_TRY(running_process());
  if (started()) return {};
  std::shared_ptr<Runner> runner;
  if (thread_.was_set()) {
    const auto thread = Thread::find_started(thread_, *this);
    SOFTDPU_TRY(thread);
    runner = (*thread)->runner();
  }
  set_started(true);
  if (runner) queue_->connect(std::move(runner));
  return {};
}

Status Completion::stop() {
  SOFTDPU_TRY(require_context());
  queue_->disconnect();
  set_started(false);
  return {};
}

Result<int> Completion::read(uint64_t& element) {
  SOFTDPU_TRY(require_usable());
  Activation& activation = Activation::current();
  const auto position = queue_->read(activation.last_read.element);
  record_poll(position.has_value());
  if (!position) {
    SOFTDPU_TRY(activation.may_wait());
    return 0;
  }
  tsan::acquire(&tsan::device_work);
  element = activation.last_read.handle = ElementName::of(handle(), *position);
  return 1;
}

Result<Element> Completion::element_at(uint64_t element) const {
  return queue_->element_named(element);
}

Status Completion::acknowledge(uint64_t count) {
  SOFTDPU_TRY(require_usable());
  if (const uint64_t done = queue_->acknowledge(count); done != count) [[unlikely]] {
    Activation::current().warn(misuse(rules::dpa_ack_after_read,
                                      "{} entries of {} were acknowledged, but {} had been read",
                                      count, name(), done));
  }
  return {};
}

Status Completion::request_notification() {
  SOFTDPU_TRY(require_usable());
  queue_->request_notification();
  return {};
}

uint64_t nanoseconds_now() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

Result<Element> find_element(doca_dpa_dev_completion_element_t handle) {
  const auto& last_read = Activation::current().last_read;
  if (handle == last_read.handle && handle != 0) return last_read.element;
  const Pin<Completion> completion = ElementName::completion(handle);
  if (!completion) return not_an_element(handle);
  return completion->element_at(handle);
}

}  // namespace softdpu::dpa

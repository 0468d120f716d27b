// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <span>

#include "doca/dpa/element.hpp"
#include "doca/dpa/resource.hpp"

namespace softdpu::dpa {

class CompletionQueue;
class Thread;

/// Something whose results go to a completion context. It keeps them until they are asked for, so
/// none is lost when the context is full.
///
/// The context calls these on any thread, one at a time, holding its own lock. So never attach or
/// detach while holding a lock that they take.
class Source {
 public:
  virtual ~Source() = default;

  /// Moves the oldest entries into `room`, which is not empty, and says how many. Returns 0 only if
  /// there is none. Never blocks.
  virtual size_t poll(std::span<Element> room) = 0;

  /// A thread is about to sleep on this source: discard what made descriptor() readable, without
  /// blocking, and have the next entry make it readable again. A poll() follows.
  virtual void arm() {}

  /// The source's own, and the same while it is attached. -1 if it only uses Attachment::signal().
  virtual int descriptor() const { return -1; }
};

/// Joins a source to a completion context. Either may go first.
class Attachment {
 public:
  Attachment(std::shared_ptr<CompletionQueue> queue, Source& source);
  /// Once this returns the source is not being called, and never will be.
  ~Attachment();
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;

  /// Says that poll() has something which the descriptor does not announce. Cheap; any thread; any
  /// locks held.
  void signal() const;

 private:
  std::shared_ptr<CompletionQueue> queue_;
  Source& source_;
};

/// A doca_dpa_completion: a queue of entries from its sources, which may activate a thread.
class Completion final : public Resource {
 public:
  static constexpr Kind kind{"DPA completion context", &Resource::kind};

  static Result<std::unique_ptr<Completion>> create(Context& context, uint32_t queue_size);
  /// `owner` is what the program knows it as, if that is another object.
  Completion(Context& context, uint32_t queue_size, const Object* owner = nullptr);
  ~Completion() override;

  /// Takes entries from `source` for as long as the result exists. BAD_STATE unless started.
  Result<std::unique_ptr<Attachment>> attach(Source& source);

  uint32_t queue_size() const { return queue_size_; }
  Ref<Thread> thread() const { return thread_; }
  Status set_thread(Thread& thread);
  Status start();
  Status stop();
  Status prepare_destroy() { return stop(); }

  // For kernels.
  Result<int> read(uint64_t& element);
  Result<Element> element_at(uint64_t element) const;
  Status acknowledge(uint64_t count);
  Status request_notification();

 private:
  uint32_t queue_size_;
  Ref<Thread> thread_;
  std::shared_ptr<CompletionQueue> queue_;
};

}  // namespace softdpu::dpa

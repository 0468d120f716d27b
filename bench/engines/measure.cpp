// SPDX-License-Identifier: Apache-2.0
#include <poll.h>

#include <random>

#include "doca/buffers.hpp"
#include "engines/work.hpp"

namespace softdpu::bench {
namespace {

/// Words from a small vocabulary, which deflate to about a third.
Octets text_of_size(size_t size) {
  std::minstd_rand random;
  Octets words(2048), text;
  for (uint8_t& letter : words) letter = 'a' + random() % 26;
  while (text.size() < size) {
    const auto word = words.begin() + static_cast<ptrdiff_t>(random() % 128 * 16);
    text.insert(text.end(), word, word + static_cast<ptrdiff_t>(3 + random() % 12));
  }
  text.resize(size);
  return text;
}

/// Each task has a destination of its own, since workers run side by side.
Layout slots_of(const Settings& settings, size_t count) {
  const size_t size = std::max<size_t>(settings.size, 1024);
  return Layout({.size = size + size / 8 + 1024, .verify = true}, count);
}

std::span<uint8_t> octets_of(const Memory& memory, size_t slot) {
  return {reinterpret_cast<uint8_t*>(memory.slot(slot).data()), memory.layout.size};
}

/// A window of tasks, which share a source.
class Tasks {
 public:
  Tasks(const Device& device, Work& work, const Memory& from, const Memory& to)
      : device_(device),
        work_(work),
        from_(from),
        sources_(device, from),
        destinations_(device, to),
        context_(work.create(device, to.layout.slots)) {
    MUST(doca_ctx_set_user_data(context_, {.ptr = &work.completed}));
    device.start(context_);
    for (size_t slot = 0; slot < to.layout.slots; ++slot)
      tasks_.push_back(
          work.new_task(sources_.as_destination(0), destinations_.as_destination(slot)));
  }
  ~Tasks() {
    for (doca_task* task : tasks_) doca_task_free(task);
    device_.stop(context_);
  }

  void set_source(const Octets& bytes) const {
    std::ranges::copy(bytes, octets_of(from_, 0).begin());
    MUST(doca_buf_set_data(sources_.as_destination(0), from_.start(), bytes.size()));
  }

  /// They complete in order, so the slot of message n is n modulo the window.
  void perform(uint64_t count, Way way) {
    for (const uint64_t goal = submitted_ + count; work_.completed < goal;) {
      for (; submitted_ < goal && submitted_ - work_.completed < tasks_.size(); ++submitted_) {
        const size_t slot = submitted_ % tasks_.size();
        MUST(doca_buf_reset_data_len(destinations_.as_destination(slot)));
        work_.set_number(slot, submitted_);
        MUST(doca_task_submit(tasks_[slot]));
      }
      if (!doca_pe_progress(device_.engine()) && way == Way::sleeping) sleep();
    }
  }

  size_t result_size(size_t slot) const {
    size_t size = 0;
    MUST(doca_buf_get_data_len(destinations_.as_destination(slot), &size));
    return size;
  }

 private:
  void sleep() const {
    pollfd handle{.events = POLLIN};
    MUST(doca_pe_get_notification_handle(device_.engine(), &handle.fd));
    MUST(doca_pe_request_notification(device_.engine()));
    poll(&handle, 1, -1);
    MUST(doca_pe_clear_notification(device_.engine(), handle.fd));
  }

  const Device& device_;
  Work& work_;
  const Memory& from_;
  Buffers sources_, destinations_;
  doca_ctx* context_;
  std::vector<doca_task*> tasks_;
  uint64_t submitted_ = 0;
};

}  // namespace

void measure_work(Run& run, const Device& device, Work& work, Way way) {
  const size_t window = run.settings.window;
  const Memory from(slots_of(run.settings, 1)), to(slots_of(run.settings, window));
  Tasks tasks(device, work, from, to);
  Octets plain = text_of_size(run.settings.size), source = work.source_for(plain);
  tasks.set_source(source);
  uint64_t number = 0;

  // Each way is checked against the other.
  const auto verify_one = [&] {
    run.fill(std::as_writable_bytes(std::span(plain)), number);
    tasks.set_source(source = work.source_for(plain));
    tasks.perform(1, way);
    Octets expected(to.layout.size);
    expected.resize(work.do_bare(source, expected, number));
    const auto made = octets_of(to, number % window).first(tasks.result_size(number % window));
    if (work.meaning_of(expected, plain.size()) !=
        work.meaning_of({made.begin(), made.end()}, plain.size()))
      fail("the engine and the library disagree");
    run.check(std::as_bytes(std::span(plain)), number);
  };
  run.measure([&](uint64_t count) {
    if (!run.settings.verify && way != Way::bare) return tasks.perform(count, way);
    for (const uint64_t goal = number + count; number < goal; ++number)
      run.settings.verify ? verify_one()
                          : void(work.do_bare(source, octets_of(to, number % window), number));
  });
}

}  // namespace softdpu::bench

#pragma once

#include <array>
#include <vector>

#include "base/object.hpp"
#include "doca/core/memory_probe.hpp"

namespace softdpu::core {

class Buffer;
class Task;

/// Notices what the program does to a task's buffers between its submission and its callback.
/// Every flight compares a counter of each buffer. A close one also looks at the memory.
class FlightWatch {
 public:
  enum class Role { source, destination };

  void begin(bool closely) {
    count_ = 0;
    closely_ = closely;
  }
  /// The task has failed with a finding of its own, so end() need not look at the memory.
  void note_explained() { closely_ = false; }

  /// Call in launch(), after any copying that it does, for up to three lists. Null is ignored.
  void add(const Buffer* list, Role role);

  /// Reports the worst that happened, if anything did.
  void end(const Task& task) const;

 private:
  struct Loan {
    bool kept() const;

    Ref<const Buffer> buffer;
    uint32_t releases;
  };
  struct Snapshot {
    std::string buffer;  // its name
    AddressRange bytes;
    HeapBlock block;
    std::optional<uint64_t> fingerprint;  // of a source
  };

  [[gnu::cold, gnu::noinline]] void report_worst(const Task& task) const;
  [[gnu::cold, gnu::noinline]] void take_snapshots(const Buffer& list, Role role);
  [[gnu::cold, gnu::noinline]] Status compare_snapshots(const Task& task) const;

  std::array<Loan, 3> loans_{};
  uint8_t count_ = 0;
  bool closely_ = false;
  std::vector<Snapshot> snapshots_;
};

}  // namespace softdpu::core

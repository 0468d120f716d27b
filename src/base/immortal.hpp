#pragma once

#include <utility>

namespace softdpu {

/// A static that is never destroyed, since our threads and the program's exit handlers may still
/// use it while the process exits.
template <class Value>
class Immortal {
 public:
  template <class... Args>
  explicit Immortal(Args&&... args) : value_(std::forward<Args>(args)...) {}
  ~Immortal() {}  // leaves the union's member alive

  Value& operator*() { return value_; }
  Value* operator->() { return &value_; }

 private:
  union {
    Value value_;
  };
};

}  // namespace softdpu

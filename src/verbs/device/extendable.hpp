// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>

namespace softdpu::verbs::device {

/// A C struct with room after it to be its extended form too. Programs cast between the two, so
/// both must be at one address.
template <class Plain, class Extended>
class Extendable : public Plain {
 public:
  explicit Extendable(const Plain& plain) : Plain(plain) {}

  Extended& extended() { return *reinterpret_cast<Extended*>(static_cast<Plain*>(this)); }

 private:
  std::array<std::byte, sizeof(Extended) - sizeof(Plain)> extension_{};
};

}  // namespace softdpu::verbs::device

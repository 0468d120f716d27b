// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>

#include "verbs/device/rules.hpp"

/// Programs find out what a device offers, and how much inline data it takes, by asking. So such a
/// refusal is no finding yet. It becomes one at exit if it was the program's only answer since the
/// last such object that it made: the program was then not searching, and has given up.
///
/// Asking for libmlx5's kind of device is no finding in a program that also opens one in the
/// standard way, earlier or later.
namespace softdpu::verbs::device::trials {

/// A call, its extended form and libmlx5's form count as one `function`.
void refused(const char* function, const Refusal& refusal) noexcept;
void succeeded(std::string_view function);

}  // namespace softdpu::verbs::device::trials

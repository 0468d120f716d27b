// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>

#include "support/command.hpp"

namespace softdpu::test {

/// Puts this test and its peers in one of the places where users run softdpu:
///
///   unprivileged     an ordinary user
///   no-cross-memory  process_vm_readv and process_vm_writev are refused, as by seccomp or Yama
///   containers       each peer has PID and network namespaces of its own

///   tunnel           the test is node 1, and its peers are node 2, on a fabric beyond a tunnel
///
/// Call before any thread starts. Returns why this machine cannot do it, or nothing.
std::string confine(std::string_view name);

bool peers_get_containers();

/// The variables that a peer gets.
Words peers_place();

bool is_tunnelled();

/// For a test or its peer: the address of the other's first device, given that of its own.
std::string other_end(const std::string& own_address);

/// Refuses the cross-memory calls to every thread of this process, and to its children.
void refuse_cross_memory_calls();

}  // namespace softdpu::test

#pragma once

#include <string>
#include <string_view>

namespace softdpu::test {

/// Puts this test and its peers in one of the places where users run softdpu:
///
///   unprivileged     an ordinary user
///   no-cross-memory  process_vm_readv and process_vm_writev are refused, as by seccomp or Yama
///   containers       each peer has PID and network namespaces of its own
///
/// Call before any thread starts. Returns why this machine cannot do it, or nothing.
std::string confine(std::string_view name);

bool peers_get_containers();

/// Refuses the cross-memory calls to every thread of this process, and to its children.
void refuse_cross_memory_calls();

}  // namespace softdpu::test

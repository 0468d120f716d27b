// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <string>

namespace softdpu::command {

/// Says what is wrong with the name of a service, such as comch:NAME, or nothing.
std::string service_problem(const std::string& service);

/// Returns once it is being served. Throws with what there is instead if `limit` passes first; a
/// limit of 0 never does.
void await_service(const std::string& service, std::chrono::nanoseconds limit);

}  // namespace softdpu::command

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <variant>

#include "checker_options.hpp"
#include "environment.hpp"
#include "programs.hpp"
#include "top.hpp"
#include "wire/options.hpp"

namespace softdpu::command {

enum class Verb { run, env, demo, doctor, devices, top, nvmf, link_sdk, wait, up, tunnel, wire };

struct TunnelOptions {
  std::string listen, connect, key;
};

/// What the user asked for.
struct Request {
  Verb verb{};
  EnvironmentOptions environment;
  CheckerOptions checker;
  TopOptions top;
  bool link_sdk = false;
  std::string samples;
  std::string service, file, timeout;  // of `wait` and `up`
  TunnelOptions tunnel;
  WireOptions wire;        // of `flow` too
  char** words = nullptr;  // the command to run, or the arguments of `nvmf`; ends in null
};

/// Gives a status instead when it has printed help, the version or a mistake.
std::variant<Request, ExitStatus> read_command_line(int argc, char** argv);

/// Throws std::runtime_error unless they are options of `run`.
EnvironmentOptions read_run_options(std::vector<std::string> options);

}  // namespace softdpu::command

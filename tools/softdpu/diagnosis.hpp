// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

#include "probe.hpp"

namespace softdpu::command {

/// What one check of `softdpu doctor` found.
struct Diagnosis {
  enum class Grade {
    ok,
    slower,    // everything works, at a cost
    optional,  // only some uses need it
    broken,    // softdpu cannot work
  };

  Grade grade;
  std::string found;
  std::string advice{};

  /// For a probe that failed. A finding in its output gives the cause, and its rule the advice.
  static Diagnosis of_failure(Grade grade, const Probe::Outcome& outcome, std::string advice);
};

/// Both need the same two processes.
struct FabricDiagnoses {
  Diagnosis fabric, cross_memory;
};

// doctor_fabric.cpp
FabricDiagnoses check_fabric();

// doctor_running.cpp: what programs need.
Diagnosis check_demo();
Diagnosis check_descriptors();
Diagnosis check_cores();
Diagnosis check_rdma_devices();

// doctor_building.cpp: what builds need.
Diagnosis check_compiler();
Diagnosis check_pkg_config();
Diagnosis check_ucx();
Diagnosis check_sdk_link();
Diagnosis check_namespaces();

}  // namespace softdpu::command

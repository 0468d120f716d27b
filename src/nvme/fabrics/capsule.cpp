// SPDX-License-Identifier: Apache-2.0
#include "nvme/fabrics/capsule.hpp"

#include <fmt/format.h>

namespace softdpu::nvmf {
namespace {

const char* meaning(Status status) {
  switch (status) {
    case Status::success: return "success";
    case Status::invalid_opcode: return "the command is not supported";
    case Status::invalid_field: return "a field of the command is invalid";
    case Status::data_transfer_error: return "the data could not be transferred";
    case Status::internal_error: return "an error inside the target";
    case Status::invalid_namespace: return "no such namespace";
    case Status::sequence_error: return "the command is out of sequence";
    case Status::invalid_sgl_length: return "the SGL has the wrong length";
    case Status::invalid_sgl_type: return "the SGL has the wrong type";
    case Status::invalid_sgl_offset: return "the SGL has the wrong offset";
    case Status::write_protected: return "the namespace is write protected";
    case Status::lba_out_of_range: return "LBA out of range";
    case Status::capacity_exceeded: return "capacity exceeded: the target's disk is full";
    case Status::namespace_not_ready: return "the namespace is not ready";
    case Status::too_many_event_requests: return "too many asynchronous event requests";
    case Status::invalid_log_page: return "no such log page";
    case Status::feature_not_saveable: return "the feature cannot be saved";
    case Status::feature_not_changeable: return "the feature cannot be changed";
    case Status::connect_bad_format: return "the record format is not supported";
    case Status::connect_busy: return "the subsystem has no controller to spare";
    case Status::connect_bad_parameter: return "a parameter is invalid";
    case Status::connect_bad_host: return "the host is not allowed";
    case Status::write_fault: return "the target's disk failed to write";
    case Status::read_error: return "the target's disk failed to read";
  }
  return "an error";
}

}  // namespace

std::string describe(Status status) {
  return fmt::format("{} (NVMe status {:#x})", meaning(status), static_cast<unsigned>(status));
}

}  // namespace softdpu::nvmf

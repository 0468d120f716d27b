// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/allgather.hpp"

#include <algorithm>

#include "doca/urom/rules.hpp"

namespace softdpu::urom {
namespace {

/// The first round. It also shows an allgather that misplaces its data.
struct Announcement {
  static constexpr uint32_t mark = 0x55524f00, version_mask = 0xff, version = 1;  // "URO"
  uint32_t format;  // the mark and the version
  uint32_t index;
  uint64_t length;
};

}  // namespace

Status Allgather::begin_round(std::string contribution) {
  ++rounds_begun_;
  sent_ = std::move(contribution);
  received_.assign(sent_.size() * oob_.n_oob_indexes, '\0');
  void* request = nullptr;
  const doca_error_t code =
      oob_.allgather(sent_.data(), received_.data(), sent_.size(), oob_.coll_info, &request);
  if (code != DOCA_SUCCESS && code != DOCA_ERROR_IN_PROGRESS) {
    return misuse(rules::urom_domain_forms, "the program's allgather gave {}", error_name(code));
  }
  request_ = request;
  return DOCA_ERROR_IN_PROGRESS;
}

doca_error_t Allgather::settle() {
  if (!request_) return DOCA_SUCCESS;
  const doca_error_t code = oob_.req_test(*request_);
  if (code == DOCA_ERROR_IN_PROGRESS) return code;
  oob_.req_free(*request_);
  request_.reset();
  return code;
}

Status Allgather::advance() {
  if (rounds_begun_ == 0) {
    return begin_round(encode(
        Announcement{Announcement::mark | Announcement::version, oob_.oob_index, record_.size()}));
  }
  const doca_error_t code = settle();
  if (code == DOCA_ERROR_IN_PROGRESS) return code;
  if (code != DOCA_SUCCESS) {
    return misuse(rules::urom_domain_forms, "the program's req_test gave {}", error_name(code));
  }
  if (rounds_begun_ == 2) return {};
  const Result<size_t> longest = longest_record();
  SOFTDPU_TRY(longest);
  record_.resize(*longest);
  return begin_round(std::move(record_));
}

Result<size_t> Allgather::longest_record() const {
  size_t longest = record_.size();
  for (uint32_t index = 0; index < oob_.n_oob_indexes; ++index) {
    const auto said = decode<Announcement>(record(index)).value_or(Announcement{});
    const uint32_t version = said.format & Announcement::version_mask;
    const bool marked = said.format - version == Announcement::mark;
    if (marked && version != Announcement::version) {
      return misuse(rules::urom_domain_forms,
                    "process {} speaks version {} of a domain's protocol, and this one {}", index,
                    version, Announcement::version);
    }
    if (!marked || said.index != index || said.length > INT32_MAX) {
      return misuse(rules::urom_domain_forms,
                    "the allgather did not put the data of process {} at index {}", index, index);
    }
    longest = std::max<size_t>(longest, said.length);
  }
  return longest;
}

ConstBytes Allgather::record(uint32_t index) const {
  return bytes_of(received_).subspan(index * sent_.size(), sent_.size());
}

}  // namespace softdpu::urom

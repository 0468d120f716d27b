// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"
#include "doca/urom/protocol.hpp"

namespace softdpu::urom {

/// Gives every process the records of all, whatever their lengths, with two rounds of the program's
/// allgather: the lengths, and then the records, padded to the longest.
class Allgather {
 public:
  Allgather(const doca_urom_domain_oob_coll& oob, std::string record)
      : oob_(oob), record_(std::move(record)) {}

  /// Never blocks. A bare IN_PROGRESS until the records are here; a failure names a rule.
  Status advance();

  /// The program's allgather holds our buffers.
  bool busy() const { return request_.has_value(); }
  /// Tests and frees the open request, as advance() does, but starts no other.
  doca_error_t settle();

  ConstBytes record(uint32_t index) const;

 private:
  Status begin_round(std::string contribution);
  Result<size_t> longest_record() const;

  const doca_urom_domain_oob_coll oob_;
  std::string record_;
  int rounds_begun_ = 0;
  std::string sent_, received_;
  std::optional<void*> request_;
};

}  // namespace softdpu::urom

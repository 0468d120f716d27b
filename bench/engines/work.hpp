// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_ctx.h>
#include <doca_pe.h>

#include <memory>
#include <span>
#include <vector>

#include "doca/device.hpp"

namespace softdpu::bench {

using Octets = std::vector<uint8_t>;

/// One kind of an engine's work, by DOCA and by the library that does it for softdpu. Both compute
/// the same checksums.
class Work {
 public:
  virtual ~Work() = default;

  virtual Octets source_for(const Octets& plain) const { return plain; }
  /// What two results must agree in.
  virtual Octets meaning_of(Octets result, size_t /*plain_size*/) const { return result; }
  /// Gives the length of the result. `number` counts the messages.
  virtual size_t do_bare(Octets& from, std::span<uint8_t> to, uint64_t number) = 0;

  /// The context, for `count` tasks, is not started. Its callbacks add 1 to `completed`.
  virtual doca_ctx* create(const Device& device, uint32_t count) = 0;
  virtual doca_task* new_task(doca_buf* from, doca_buf* to) = 0;
  virtual void set_number(size_t /*task*/, uint64_t /*number*/) {}

  uint64_t completed = 0;
};

std::unique_ptr<Work> deflate_work();
std::unique_ptr<Work> inflate_work();
std::unique_ptr<Work> lz4_work();
std::unique_ptr<Work> sha256_work();
std::unique_ptr<Work> aes_gcm_work();
std::unique_ptr<Work> erasure_coding_work();

enum class Way { bare, polling, sleeping };
void measure_work(Run& run, const Device& device, Work& work, Way way);

template <auto make, Way way>
void engine_case(Run& run) {
  const Device device(Side::dpu);
  measure_work(run, device, *make(), way);
}

}  // namespace softdpu::bench

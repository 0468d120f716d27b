// SPDX-License-Identifier: Apache-2.0
#include "doca/erasure_coding/erasure_coding.hpp"

#include <array>

#include "doca/accelerator/libraries.hpp"
#include "doca/erasure_coding/rules.hpp"

namespace softdpu::erasure_coding {

using accelerator::octets;

void Job::init(const Matrix* chosen, core::Buffer* from, core::Buffer* to) {
  accelerator::Job::init(from, to);
  matrix = chosen;
}

Status Job::check() const {
  if (!matrix.get())
    return misuse(rules::ec_matrix_fits, "the matrix {}",
                  matrix.was_set() ? "has been destroyed" : "is NULL");
  const uint64_t blocks = matrix.get()->coefficients->inputs, length = input.length();
  const uint64_t largest = owner<Context>().largest_block;
  if (length != 0 && length % (64 * blocks) == 0 && length / blocks <= largest) return {};
  return misuse(rules::ec_blocks_fit, "the source holds {} bytes, for {} blocks of at most {}",
                length, blocks, largest);
}

void Job::prepare() { in_use_ = matrix.get()->coefficients; }

std::optional<uint64_t> Job::result_size() const {
  const Coefficients& code = *matrix.get()->coefficients;
  return input.length() / code.inputs * code.outputs;
}

Result<uint64_t> Job::transform(ConstBytes from, Bytes to) {
  const Coefficients& code = *in_use_;
  const size_t block = from.size() / code.inputs;
  std::array<uint8_t*, most_inputs> inputs;
  std::array<uint8_t*, most_outputs> outputs;
  for (size_t i = 0; i < code.inputs; ++i) inputs[i] = octets(from) + i * block;
  for (size_t j = 0; j < code.outputs; ++j) outputs[j] = octets(to) + j * block;
  accelerator::isa_l().ec_encode_data(
      static_cast<int>(block), static_cast<int>(code.inputs), static_cast<int>(code.outputs),
      octets(std::as_bytes(std::span(code.tables))), inputs.data(), outputs.data());
  return to.size();
}

Result<std::unique_ptr<Context>> Context::create(const core::Device& device) {
  SOFTDPU_TRY(require_card(card, "erasure coding engine"));
  accelerator::isa_l();
  return std::make_unique<Context>(device);
}

Status Context::prepare_destroy() const {
  return core::Context::prepare_destroy(rules::ec_is_idle_to_destroy);
}

}  // namespace softdpu::erasure_coding

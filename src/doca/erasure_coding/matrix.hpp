// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <vector>

#include "base/api/api.hpp"

namespace softdpu::erasure_coding {

class Context;

inline constexpr size_t most_data_blocks = 128, most_outputs = 32;
inline constexpr size_t most_inputs = 2 * most_data_blocks + most_outputs;  // those of an update

/// Output block j is the sum, over the input blocks i, of at(j, i) times block i.
struct Coefficients {
  Coefficients(size_t input_count, size_t output_count)
      : inputs(input_count), outputs(output_count), values(inputs * outputs) {}

  uint8_t& at(size_t output, size_t input) { return values[output * inputs + input]; }
  uint8_t at(size_t output, size_t input) const { return values[output * inputs + input]; }

  size_t inputs, outputs;
  std::vector<uint8_t> values;
  std::vector<uint8_t> tables;  // the same, as ISA-L multiplies by them
};

/// A doca_ec_matrix. It never changes, and tasks in flight share its coefficients.
class Matrix final : public Object {
 public:
  static constexpr Kind kind{"erasure coding matrix"};
  using Made = Result<std::unique_ptr<Matrix>>;
  using Indices = api::Required<const uint32_t*>;

  static Made of_type(const Context&, uint32_t type, size_t data_blocks, size_t redundancy_blocks);
  static Made from_raw(const Context&, api::Required<const uint8_t*> values, size_t inputs,
                       size_t outputs);
  static Made for_update(const Context&, const Matrix& coding, Indices changed, size_t count);
  static Made for_recovery(const Context&, const Matrix& coding, Indices missing, size_t count);

  explicit Matrix(Coefficients made);

  const std::shared_ptr<const Coefficients> coefficients;
};

}  // namespace softdpu::erasure_coding

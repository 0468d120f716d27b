// SPDX-License-Identifier: Apache-2.0
#include "doca/erasure_coding/matrix.hpp"

#include <doca_erasure_coding.h>

#include <algorithm>

#include "doca/accelerator/libraries.hpp"
#include "doca/erasure_coding/rules.hpp"

namespace softdpu::erasure_coding {
namespace {

using accelerator::isa_l;

std::shared_ptr<const Coefficients> with_tables(Coefficients matrix) {
  matrix.tables.resize(32 * matrix.values.size());
  isa_l().ec_init_tables(static_cast<int>(matrix.inputs), static_cast<int>(matrix.outputs),
                         matrix.values.data(), matrix.tables.data());
  return std::make_shared<const Coefficients>(std::move(matrix));
}

Status require_shape(size_t inputs, size_t outputs, size_t most = most_data_blocks) {
  if (inputs >= 1 && inputs <= most && outputs >= 1 && outputs <= most_outputs) return {};
  return misuse(rules::ec_matrix_fits, "it has {} data and {} redundancy blocks", inputs, outputs);
}

Status require_ascending(std::span<const uint32_t> indices, size_t blocks) {
  if (indices.empty() || indices.size() > blocks)
    return misuse(rules::ec_indices_ascend, "{} indices were given, for {} blocks", indices.size(),
                  blocks);
  if (const auto before = std::ranges::adjacent_find(indices, std::greater_equal{});
      before != indices.end())
    return misuse(rules::ec_indices_ascend, "the index {} comes after {}", before[1], before[0]);
  if (indices.back() < blocks) return {};
  return misuse(rules::ec_indices_ascend, "the index {} is not among the {} blocks", indices.back(),
                blocks);
}

/// The factor of a data block in any block, whose index may be a data block's too.
uint8_t factor(const Coefficients& coding, size_t block, size_t data) {
  return block < coding.inputs ? block == data : coding.at(block - coding.inputs, data);
}

}  // namespace

Matrix::Matrix(Coefficients made) : Object(kind), coefficients(with_tables(std::move(made))) {}

Matrix::Made Matrix::of_type(const Context&, uint32_t type, size_t data_blocks,
                             size_t redundancy_blocks) {
  if (type != DOCA_EC_MATRIX_TYPE_CAUCHY && type != DOCA_EC_MATRIX_TYPE_VANDERMONDE)
    return misuse(rules::ec_matrix_fits, "its type is {}", type);
  SOFTDPU_TRY(require_shape(data_blocks, redundancy_blocks));
  // ISA-L's own Vandermonde matrix has other powers than DOCA's.
  Coefficients made(data_blocks, redundancy_blocks);
  for (size_t j = 0; j < redundancy_blocks; ++j) {
    for (size_t i = 0; i < data_blocks; ++i) {
      if (type == DOCA_EC_MATRIX_TYPE_CAUCHY) {
        made.at(j, i) = isa_l().gf_inv(i ^ (data_blocks + j));
      } else {
        made.at(j, i) = j == 0 ? 1 : isa_l().gf_mul(made.at(j - 1, i), i + 1);
      }
    }
  }
  return std::make_unique<Matrix>(std::move(made));
}

Matrix::Made Matrix::from_raw(const Context&, api::Required<const uint8_t*> values, size_t inputs,
                              size_t outputs) {
  SOFTDPU_TRY(require_shape(inputs, outputs, most_inputs));  // it may be for an update
  Coefficients made(inputs, outputs);
  for (size_t j = 0; j < outputs; ++j) {
    for (size_t i = 0; i < inputs; ++i) made.at(j, i) = values.pointer[i * outputs + j];
  }
  return std::make_unique<Matrix>(std::move(made));
}

Matrix::Made Matrix::for_update(const Context&, const Matrix& coding, Indices changed,
                                size_t count) {
  const Coefficients& code = *coding.coefficients;
  SOFTDPU_TRY(require_shape(code.inputs, code.outputs));
  SOFTDPU_TRY(require_ascending({changed.pointer, count}, code.inputs));
  // To add is to subtract, so a block's old and new bytes have the same factor.
  Coefficients made(2 * count + code.outputs, code.outputs);
  for (size_t j = 0; j < code.outputs; ++j) {
    for (size_t i = 0; i < 2 * count; ++i) made.at(j, i) = code.at(j, changed.pointer[i / 2]);
    made.at(j, 2 * count + j) = 1;
  }
  return std::make_unique<Matrix>(std::move(made));
}

Matrix::Made Matrix::for_recovery(const Context&, const Matrix& coding, Indices missing,
                                  size_t count) {
  const Coefficients& code = *coding.coefficients;
  const std::span lost(missing.pointer, count);
  const size_t k = code.inputs;
  SOFTDPU_TRY(require_ascending(lost, k + code.outputs));
  if (count > code.outputs) {
    return misuse(rules::ec_loss_is_recoverable, "{} blocks are missing, and {} are redundant",
                  count, code.outputs);
  }

  Coefficients survivors(k, k), inverse(k, k), made(k, count);
  for (size_t block = 0, row = 0; row < k; ++block) {
    if (std::ranges::binary_search(lost, block)) continue;
    for (size_t i = 0; i < k; ++i) survivors.at(row, i) = factor(code, block, i);
    ++row;
  }
  if (isa_l().gf_invert_matrix(survivors.values.data(), inverse.values.data(),
                               static_cast<int>(k)) != 0) {
    return misuse(rules::ec_loss_is_recoverable,
                  "the first {} survivors under {} do not determine the data", k, coding.name());
  }
  for (size_t row = 0; row < count; ++row) {
    for (size_t data = 0; data < k; ++data) {
      for (size_t i = 0; i < k; ++i)
        made.at(row, i) ^= isa_l().gf_mul(factor(code, lost[row], data), inverse.at(data, i));
    }
  }
  return std::make_unique<Matrix>(std::move(made));
}

}  // namespace softdpu::erasure_coding

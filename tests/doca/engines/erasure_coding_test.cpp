// SPDX-License-Identifier: Apache-2.0
#include <bit>

#include "rig.hpp"

namespace softdpu::test {
namespace {

uint8_t times(uint8_t a, uint8_t b) {
  unsigned product = 0;
  for (int bit = 7; bit >= 0; --bit) {
    product <<= 1;
    if (product & 0x100) product ^= 0x11d;
    if (b >> bit & 1) product ^= a;
  }
  return product;
}

uint8_t power(uint8_t base, size_t exponent) {
  return exponent == 0 ? 1 : times(base, power(base, exponent - 1));
}

/// `factor(i, j)` is that of input block i in output block j.
std::string multiplied(const std::string& blocks, size_t inputs, size_t outputs, auto factor) {
  const size_t size = blocks.size() / inputs;
  std::string product(outputs * size, 0);
  for (size_t j = 0; j < outputs; ++j) {
    for (size_t i = 0; i < inputs; ++i) {
      const uint8_t by = factor(i, j);
      for (size_t at = 0; at < size; ++at)
        product[j * size + at] ^= static_cast<char>(times(by, blocks[i * size + at]));
    }
  }
  return product;
}

struct ErasureCoding : testing::Test, Coder {
  std::string result_of(auto allocate, auto as_task, const Matrix& by, const std::string& blocks,
                        size_t size) {
    doca_buf* to = room(size, 1 + ++runs % 2);
    EXPECT_OK(perform(task_by(allocate, as_task, by, holding(blocks, 1 + runs % 3), to)));
    std::string result = contents(to);
    free_tasks();
    clear();
    return result;
  }
  std::string redundancy_of(const Matrix& by, const std::string& blocks, size_t size) {
    return result_of(doca_ec_task_create_allocate_init, doca_ec_task_create_as_task, by, blocks,
                     size);
  }

  size_t runs = 0;
};

TEST_F(ErasureCoding, EachKindOfMatrixAgreesWithAPlainMultiply) {
  for (const auto& [k, m, size] :
       {std::tuple<size_t, size_t, size_t>{1, 1, 64}, {2, 2, 128}, {10, 4, 4160}, {128, 32, 64}}) {
    const std::string data = random_bytes(k * size, k);
    std::string raw = random_bytes(k * m, m);
    doca_ec_matrix* made = nullptr;
    ASSERT_OK(doca_ec_matrix_create_from_raw(handle, reinterpret_cast<uint8_t*>(raw.data()), k, m,
                                             &made));
    const auto cauchy = [k = k](size_t i, size_t j) { return power(i ^ (k + j), 254); };
    const auto vandermonde = [](size_t i, size_t j) { return power(i + 1, j); };
    const auto given = [&raw, m = m](size_t i, size_t j) { return raw[i * m + j]; };

    EXPECT_TRUE(redundancy_of(matrix(k, m), data, m * size) == multiplied(data, k, m, cauchy));
    EXPECT_TRUE(redundancy_of(matrix(k, m, DOCA_EC_MATRIX_TYPE_VANDERMONDE), data, m * size) ==
                multiplied(data, k, m, vandermonde));
    EXPECT_TRUE(result_of(doca_ec_task_galois_mul_allocate_init, doca_ec_task_galois_mul_as_task,
                          Matrix(made), data, m * size) == multiplied(data, k, m, given));
  }
}

TEST_F(ErasureCoding, EveryLossOfUpToThreeOfEightBlocksIsRecovered) {
  constexpr size_t k = 5, m = 3, size = 192;
  const Matrix coding = matrix(k, m);
  std::string all = random_bytes(k * size, 1);
  all += redundancy_of(coding, all, m * size);
  for (unsigned lost = 1; lost < 1U << (k + m); ++lost) {
    if (std::popcount(lost) > int{m}) continue;
    std::vector<uint32_t> missing;
    std::string survivors, expected;
    for (uint32_t block = 0; block < k + m; ++block) {
      (lost >> block & 1 ? expected : survivors) += all.substr(block * size, size);
      if (lost >> block & 1) missing.push_back(block);
    }
    EXPECT_TRUE(result_of(doca_ec_task_recover_allocate_init, doca_ec_task_recover_as_task,
                          derived(doca_ec_matrix_create_recover, coding, missing),
                          survivors.substr(0, k * size), expected.size()) == expected)
        << lost;
  }
}

TEST_F(ErasureCoding, AnUpdateGivesWhatCodingAfreshGives) {
  constexpr size_t k = 6, m = 2, size = 64;
  const Matrix coding = matrix(k, m);
  const std::string before = random_bytes(k * size, 1);
  std::string after = before, source;
  for (const size_t block : {1, 4}) {
    after.replace(block * size, size, random_bytes(size, block + 1));
    source += before.substr(block * size, size) + after.substr(block * size, size);
  }
  source += redundancy_of(coding, before, m * size);

  EXPECT_EQ(result_of(doca_ec_task_update_allocate_init, doca_ec_task_update_as_task,
                      derived(doca_ec_matrix_create_update, coding, {1, 4}), source, m * size),
            redundancy_of(coding, after, m * size));
}

}  // namespace
}  // namespace softdpu::test

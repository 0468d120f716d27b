// SPDX-License-Identifier: Apache-2.0
#include <array>

#include "support/doca_dpa.hpp"
#include "tools/dpacc/device/parameters.h"

extern "C" {
extern doca_dpa_app* parameters_app;
doca_dpa_func_t no_parameters, narrow_integers, floating, structures, arrays, functions,
    marked_on_prototype, marked_by_typedef, defined_elsewhere, oddly_declared, times_3, times_5,
    last_seen, takes_nothing, takes_short, takes_pointer, takes_two, wake;
}

namespace softdpu::test {
namespace {

class Parameters : public testing::Test {
 protected:
  template <class... Arguments>
  uint64_t rpc(doca_dpa_func_t* entry, const Arguments&... arguments) {
    return test::rpc(dpa_.get(), entry, arguments...);
  }

  bool sees(uint64_t value) {
    return eventually([&] { return rpc(last_seen) == value; });
  }

  void expect_thread_sees(doca_dpa_func_t* entry, uint64_t argument, uint64_t value) {
    const DpaThread thread = started_dpa_thread(dpa_.get(), entry, argument);
    const DpaNotification notification = started_notification(dpa_.get(), thread.get());
    ASSERT_OK(doca_dpa_thread_run(thread.get()));
    rpc(wake, dpa_handle(notification.get()));
    EXPECT_TRUE(sees(value)) << value;
  }

  Dev device_ = open_device();
  Dpa dpa_ = started_dpa(device_.get(), parameters_app);
};

const wide ascending{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}};

TEST_F(Parameters, NarrowIntegersKeepTheirValues) {
  EXPECT_EQ(rpc(narrow_integers, int8_t{-5}, uint16_t{65535}, true, int8_t{-128}, uint16_t{40000},
                green, -7, -(1LL << 40)),
            1U);
}

TEST_F(Parameters, FloatingValuesMixWithIntegers) {
  EXPECT_EQ(rpc(floating, 0.25F, 20U, 37.5, 250.0L), 4321U);
}

TEST_F(Parameters, StructuresPassByValue) {
  EXPECT_EQ(rpc(structures, ascending, mixed_t{2.5F, 40}, wide{{7}}, aligned{80000}), 87155U);
}

TEST_F(Parameters, ArraysAndFunctionsPassAsPointers) {
  const std::array<uint64_t, 4> grid{0, 0, 1000, 0};
  EXPECT_EQ(rpc(arrays, 4, &ascending.words[0], &ascending.words[4], grid.data(), +"xA"),
            10U + 7 + 1000 + 'A');
  EXPECT_EQ(rpc(
                functions, +[](uint64_t a, uint64_t b) { return a - b; },
                +[](uint64_t a) { return a * a; }, +[](uint64_t a) { return a + 1; }, uint64_t{9}),
            71U);
}

TEST_F(Parameters, AnEntryIsFoundHoweverItIsDeclared) {
  const uint64_t ten = 10;
  EXPECT_EQ(rpc(no_parameters), uint64_t{'_' + 3});
  EXPECT_EQ(rpc(marked_on_prototype, 10U), 11U);
  EXPECT_EQ(rpc(marked_by_typedef, ten), 12U);
  EXPECT_EQ(rpc(defined_elsewhere, ten), 13U);
  EXPECT_EQ(rpc(oddly_declared, ten, 24UL), 14U);
  EXPECT_EQ(rpc(times_3, ten), 30U);
  EXPECT_EQ(rpc(times_5, ten), 50U);
}

TEST_F(Parameters, ALaunchCopiesItsArguments) {
  ASSERT_OK(doca_dpa_kernel_launch_update_set(dpa_.get(), nullptr, 0, nullptr, 0, 1, takes_two,
                                              500U, ascending));
  EXPECT_TRUE(sees(510));
}

TEST_F(Parameters, AThreadsArgumentIsCutToItsParameter) {
  expect_thread_sees(takes_nothing, 99, 1);
  expect_thread_sees(takes_short, 0x1234'fffe, static_cast<uint64_t>(-2));
  expect_thread_sees(takes_pointer, reinterpret_cast<uintptr_t>(&ascending.words[6]), 7);
}

}  // namespace
}  // namespace softdpu::test

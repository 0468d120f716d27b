// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/mman.h>

#include "doca/memory/fixture.hpp"
#include "support/rule_case.hpp"

/// The call fails in the faulty twin, and succeeds in the corrected one.
#define FAILS_IF_FAULTY(...)                                                      \
  do {                                                                            \
    const doca_error_t outcome_of_call = __VA_ARGS__;                             \
    EXPECT_EQ(outcome_of_call != DOCA_SUCCESS, ::softdpu::test::is_faulty_twin()) \
        << #__VA_ARGS__ << " gave " << doca_error_get_name(outcome_of_call);      \
  } while (false)

namespace softdpu::test {

/// An out argument that hands what the call made, if anything, to a unique_ptr.
template <class Owner>
class Into {
 public:
  explicit Into(Owner& owner) : owner_(owner) {}
  ~Into() { owner_.reset(made_); }
  Into(const Into&) = delete;
  Into& operator=(const Into&) = delete;

  operator typename Owner::pointer *() { return &made_; }

 private:
  Owner& owner_;
  typename Owner::pointer made_ = nullptr;
};

/// Address space that takes no memory until it is written.
struct Pages {
  Pages(size_t length, int protection)
      : size(length),
        start(mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    EXPECT_NE(start, MAP_FAILED);
  }
  ~Pages() { munmap(start, size); }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  size_t size;
  void* start;
};

/// What a call that exports memory gives.
struct Export {
  const void* bytes = nullptr;
  size_t size = 0;
};

}  // namespace softdpu::test

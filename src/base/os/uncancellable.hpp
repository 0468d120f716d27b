// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <pthread.h>

namespace softdpu {

/// Holds off the thread's cancellation while we make calls that are cancellation points.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  ~Uncancellable() { pthread_setcancelstate(before_, nullptr); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;

 private:
  int before_ = 0;
};

}  // namespace softdpu

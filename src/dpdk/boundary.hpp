// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <dlfcn.h>
#include <doca_error.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

/// Marks a definition that takes the place of DPDK's.
#define SOFTDPU_REPLACES extern "C" [[gnu::visibility("default")]]

/// DPDK's own definition of a function that we replace.
#define SOFTDPU_ORIGINAL(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace softdpu::dpdk {

/// Why a call that sets things up has failed. The burst functions never throw it.
struct Refusal : std::runtime_error {
  Refusal(doca_error_t error, const std::string& reason) : runtime_error(reason), code(error) {}

  doca_error_t code;
};

inline void require(doca_error_t result, const char* step) {
  if (result != DOCA_SUCCESS) throw Refusal(result, std::string("cannot ") + step);
}

template <class Value>
Value& required(Value* pointer, const char* name) {
  if (!pointer) throw Refusal(DOCA_ERROR_INVALID_VALUE, std::string(name) + " is NULL");
  return *pointer;
}

/// Runs the body of a C function, and prints why it failed if it throws.
template <class Body>
doca_error_t attempt(const char* function, const Body& body) noexcept {
  const auto report = [function](doca_error_t code, const char* reason) {
    std::fprintf(stderr, "softdpu: %s: %s: %s\n", function, doca_error_get_name(code), reason);
    return code;
  };
  try {
    return body();
  } catch (const Refusal& refusal) {
    return report(refusal.code, refusal.what());
  } catch (const std::bad_alloc&) {
    return report(DOCA_ERROR_NO_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return report(DOCA_ERROR_UNEXPECTED, error.what());
  }
}

inline int to_errno(doca_error_t code) {
  switch (code) {
    case DOCA_ERROR_NO_MEMORY: return ENOMEM;
    case DOCA_ERROR_NOT_SUPPORTED: return ENOTSUP;
    case DOCA_ERROR_NOT_FOUND: return ENODEV;
    case DOCA_ERROR_IN_USE:
    case DOCA_ERROR_ALREADY_EXIST: return EBUSY;
    default: return EINVAL;
  }
}

/// attempt(), for a function that fails with a negative errno.
template <class Body>
int attempt_with_errno(const char* function, const Body& body) noexcept {
  int result = 0;
  const doca_error_t code = attempt(function, [&] {
    result = body();
    return DOCA_SUCCESS;
  });
  return code == DOCA_SUCCESS ? result : -to_errno(code);
}

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, Releaser<release>>;

}  // namespace softdpu::dpdk

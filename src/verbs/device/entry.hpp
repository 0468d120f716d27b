// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/os/tsan.hpp"
#include "verbs/device/rules.hpp"
#include "verbs/device/trials.hpp"

/// The verbs boundary: a refusal or an exception is reported, and becomes an errno.
namespace softdpu::verbs::device::entry {

/// Reports the exception being handled, sets errno for it and returns that.
[[gnu::cold, gnu::noinline]] int translate_exception(const char* function);

/// For a function that returns 0 or an error number. `body` returns one, or nothing.
template <class Body>
int status(const char* function, Body body) try {
  const tsan::InLibrary ours;
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
    return 0;
  } else {
    return body();
  }
} catch (...) {
  return translate_exception(function);
}

/// For a function that returns an object, or null with errno set.
template <class Body>
auto object(const char* function, Body body) -> decltype(body()) try {
  const tsan::InLibrary ours;
  const auto made = body();
  if (made) trials::succeeded(function);
  return made;
} catch (...) {
  translate_exception(function);
  return nullptr;
}

/// Makes an object that is the program's until it passes it to destroy().
template <class Object, class... Args>
Object* create(const char* function, Args&&... args) {
  return object(function,
                [&] { return std::make_unique<Object>(std::forward<Args>(args)...).release(); });
}

/// `prepare` may refuse.
template <class Object, class Given, class Prepare>
int destroy(const char* function, Given* given, Prepare prepare) {
  return status(function, [&] {
    prepare(own(*static_cast<Object*>(given), "object"));
    const std::unique_ptr<Object> taken_back(static_cast<Object*>(given));
  });
}

}  // namespace softdpu::verbs::device::entry

// SPDX-License-Identifier: Apache-2.0
#include "base/os/late_library.hpp"

#include <dlfcn.h>

namespace softdpu {

LateLibrary::LateLibrary(const char* soname, const Rule& is_installed)
    : is_installed_(is_installed), handle_(require_loaded(dlopen(soname, RTLD_NOW))) {}

void* LateLibrary::address_of(const char* name) const {
  return require_loaded(dlsym(handle_, name));
}

void* LateLibrary::require_loaded(void* result) const {
  if (!result) throw Failure(misuse(is_installed_, "{}", dlerror()));
  return result;
}

}  // namespace softdpu

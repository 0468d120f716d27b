// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu {

/// A shared library that is loaded at first need, so that programs which never use it do not depend
/// on it. It stays loaded for good. A look-up through its handle starts at the library itself, so
/// nothing that is preloaded can answer in its place.
///
/// A missing library or function throws a Failure that breaks `is_installed`.
class LateLibrary {
 public:
  LateLibrary(const char* soname, const Rule& is_installed);

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }
  template <class Function>
  void find(const char* name, Function*& function) const {
    function = find<Function>(name);
  }

 private:
  void* address_of(const char* name) const;
  void* require_loaded(void* result) const;

  const Rule& is_installed_;
  void* handle_;
};

}  // namespace softdpu

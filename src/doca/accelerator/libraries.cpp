// SPDX-License-Identifier: Apache-2.0
#include "doca/accelerator/libraries.hpp"

#include "doca/accelerator/rules.hpp"

namespace softdpu::accelerator {
namespace {

template <class Library>
const Library& loaded(const char* soname) {
  static const Library library(soname, rules::accelerator_library_is_installed);
  return library;
}

}  // namespace

OpenSsl::OpenSsl(const char* soname, const Rule& is_installed) : LateLibrary(soname, is_installed) {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);  // a worker may be in a job at exit
}

const IsaL& isa_l() { return loaded<IsaL>("libisal.so.2"); }
const Lz4& lz4() { return loaded<Lz4>("liblz4.so.1"); }
const XxHash& xxhash() { return loaded<XxHash>("libxxhash.so.0"); }
const OpenSsl& openssl() {
  return loaded<OpenSsl>("libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION));
}

}  // namespace softdpu::accelerator

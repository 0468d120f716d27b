// SPDX-License-Identifier: Apache-2.0
#include <doca_error.h>
#include <doca_version.h>

#include "base/api/api.hpp"
#include "base/api/release.hpp"

const char* doca_error_get_name(doca_error_t error) { return softdpu::error_name(error); }

const char* doca_error_get_descr(doca_error_t error) { return softdpu::error_description(error); }

const char* doca_version_runtime() {
  using namespace softdpu;
  return api::value<const char*>(__func__, DOCA_VERSION_STRING,
                                 [] { return version_of(release_from_environment()); });
}

// SPDX-License-Identifier: Apache-2.0
#include "base/api/api.hpp"

namespace softdpu::api {

Status detail::null_argument(int position) {
  return misuse(rules::argument_not_null, "argument {} is NULL", position);
}

doca_error_t detail::null_result(Call function) {
  return call(function, [] {
    return misuse(rules::argument_not_null, "the pointer for the result is NULL");
  });
}

Status not_modelled(const char* what) {
  return misuse(rules::hardware_is_modelled, "softdpu has no {}", what);
}

doca_error_t not_supported(Call function, const char* what) {
  return call(function, [what] { return not_modelled(what); });
}

}  // namespace softdpu::api

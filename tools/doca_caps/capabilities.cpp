// SPDX-License-Identifier: Apache-2.0
#include "capabilities.hpp"

#include <tuple>
#include <type_traits>

#include "library_headers.inc"

namespace softdpu::caps {
namespace {

/// A query answers by its return code, or by a flag or a number in its last argument.
template <class Value, class Query>
std::string answer_in(Query query) {
  Value value = 0;
  if (query(&value) != DOCA_SUCCESS) return "unsupported";
  if (std::is_same_v<Value, uint8_t>) return value != 0 ? "supported" : "unsupported";
  return std::to_string(value);
}

template <class... Parameters>
auto last_parameter(doca_error_t (*)(Parameters...))
    -> std::tuple_element_t<sizeof...(Parameters) - 1, std::tuple<Parameters...>>;

/// `arguments` follow the device, if the query takes one.
template <auto query, auto... arguments>
std::string ask(const doca_devinfo* device) {
  using Value = std::remove_pointer_t<decltype(last_parameter(query))>;
  if constexpr (requires { query(device, arguments...); }) {
    return query(device, arguments...) == DOCA_SUCCESS ? "supported" : "unsupported";
  } else if constexpr (requires(Value * value) { query(value); }) {
    return answer_in<Value>(query);
  } else {
    return answer_in<Value>([&](Value* value) { return query(device, arguments..., value); });
  }
}

}  // namespace

std::vector<Library> libraries() {
  return {
#include "libraries.inc"
  };
}

}  // namespace softdpu::caps

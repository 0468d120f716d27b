// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <utility>

#include "doca/core/memory/raw_access.hpp"
#include "doca/verbs/attributes.hpp"

/// The bodies of the entry points that create, set and read an attribute object.
namespace softdpu::doca_verbs {

/// What each of the API's opaque types holds. These are only named, never called.
struct Holds {
  static CqInit of(const doca_verbs_cq_attr*);
  static SrqInit of(const doca_verbs_srq_init_attr*);
  static QpInit of(const doca_verbs_qp_init_attr*);
  static Path of(const doca_verbs_ah_attr*);
  static QpSettings of(const doca_verbs_qp_attr*);
  static EthSqInit of(const doca_verbs_eth_sq_init_attr*);
  static EthRqInit of(const doca_verbs_eth_rq_init_attr*);
};
template <class Opaque>
using AttributesOf = Attributes<decltype(Holds::of(std::declval<Opaque*>()))>;

template <class Opaque>
doca_error_t create_attributes(Call function, Opaque** attr) {
  return api::get(function, attr, [] { return std::make_unique<AttributesOf<Opaque>>(); });
}

template <class Opaque, class Field, class Value>
doca_error_t set_value(Call function, Opaque* attr, Field field, Value value) {
  return api::call(
      function, [&](AttributesOf<Opaque>& all) { all.*field = value; }, attr);
}

/// NULL takes the object away again.
template <class Opaque, class Values, class T>
doca_error_t set_object(Call function, Opaque* attr, Ref<T> Values::*field, const void* object) {
  const auto set = [field](AttributesOf<Opaque>& all, T* given) { all.*field = given; };
  return api::call(function, set, attr, object);
}

template <class Opaque, class Field>
doca_error_t set_memory(Call function, Opaque* attr, Field field, doca_umem* umem,
                        uint64_t offset) {
  const auto set = [&](AttributesOf<Opaque>& all, core::UserMemory* given) {
    all.*field = {given, offset};
  };
  return api::call(function, set, attr, umem);
}

template <class Opaque, class Field, class Out>
doca_error_t get_field(Call function, const Opaque* attr, Field field, Out* out) {
  return api::get(
      function, out, [field](const AttributesOf<Opaque>& all) { return all.*field; }, attr);
}

template <class Out, class Opaque, class Field>
Out value_of(Call function, const Opaque* attr, Field field) {
  Out value{};
  get_field(function, attr, field, &value);
  return value;
}

template <class Opaque>
doca_error_t get_memory(Call function, const Opaque* attr, doca_umem** umem, uint64_t* offset) {
  const auto get = [](const AttributesOf<Opaque>& all, uint64_t& start) {
    start = all.ring.offset;
    return all.ring.umem;
  };
  return api::get(function, umem, get, attr, offset);
}

}  // namespace softdpu::doca_verbs

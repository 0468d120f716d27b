// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>
#include <type_traits>

#include "base/api/object.hpp"
#include "base/api/rules.hpp"
#include "base/check/report.hpp"
#include "base/inject/call_faults.hpp"
#include "base/os/tsan.hpp"

/// The C boundary. An entry point names a member function, function or lambda and passes its own
/// arguments on, in their order; a member function's object comes first:
///
///   return api::call(__func__, &Mmap::add_device, mmap, dev);
///   return api::get(__func__, num_bufs, &Mmap::buffer_count, mmap);
///
/// The body's parameter types say how each argument is checked:
///
///   Mmap&             a live handle of that class        uint32_t&     a pointer, not NULL
///   Mmap*             the same, or NULL                  string_view   a C string, not NULL
///   Pin<Mmap>         a live handle, pinned              Required<P>   any pointer, not NULL
///
/// Anything else passes unchanged. A broken rule or an exception is reported under the entry
/// point's name and becomes its error code.
namespace softdpu::api {

template <class Pointer>
struct Required {
  Pointer pointer;
  operator Pointer() const { return pointer; }
};

namespace detail {

[[gnu::cold, gnu::noinline]] Status null_argument(int position);
[[gnu::cold, gnu::noinline]] doca_error_t null_result(Call function);

/// Turns one C argument into a parameter of the body.
template <class Param, class Given>
struct Argument {
  Given given;
  bool valid() const { return true; }
  Status why(int) const { return {}; }
  Param get() const { return given; }
};

template <class Param, class Pointer>
struct PointerArgument {
  Pointer given;
  bool valid() const { return given != nullptr; }
  Status why(int position) const { return null_argument(position); }
  Param get() const {
    if constexpr (std::is_reference_v<Param>) {
      return *given;
    } else {
      return Param{given};
    }
  }
};

template <class Param, class T, bool pinned>
struct HandleArgument {
  template <class Given>
  HandleArgument(Given given) : handle(to_handle(given)), object(look_up()) {}

  auto look_up() const {
    if constexpr (pinned) {
      return Pin<T>(handle);
    } else {
      return handles::find<T>(handle);
    }
  }
  bool valid() const { return object || (std::is_pointer_v<Param> && handle == Handle::null); }
  Status why(int) const { return handles::explain(handle, T::kind); }
  Param get() {
    if constexpr (std::is_reference_v<Param>) {
      return *object;
    } else if constexpr (std::is_pointer_v<Param>) {
      return object ? &*object : nullptr;
    } else {
      return std::move(object);
    }
  }

  Handle handle;
  std::conditional_t<pinned, Pin<T>, T*> object;
};

template <class Param, class Given>
struct ArgumentFor {
  using type = Argument<Param, Given>;
};
template <class T, class Pointee>
requires(!ObjectClass<T>) struct ArgumentFor<T&, Pointee*> {
  using type = PointerArgument<T&, Pointee*>;
};
template <class Char>
struct ArgumentFor<std::string_view, Char*> {
  using type = PointerArgument<std::string_view, Char*>;
};
template <class Pointer, class Given>
struct ArgumentFor<Required<Pointer>, Given> {
  using type = PointerArgument<Required<Pointer>, Given>;
};
template <ObjectClass T, class Given>
struct ArgumentFor<T&, Given> {
  using type = HandleArgument<T&, T, T::pinned_in_calls>;
};
template <ObjectClass T, class Given>
struct ArgumentFor<T*, Given> {
  using type = HandleArgument<T*, T, T::pinned_in_calls>;
};
template <class T, class Given>
struct ArgumentFor<Pin<T>, Given> {
  using type = HandleArgument<Pin<T>, T, true>;
};

template <class... Params>
struct List {};

template <class Lambda>
struct Signature {
  using Params = typename Signature<decltype(&Lambda::operator())>::Explicit;
};
template <class Value, class... P, bool nothrow>
struct Signature<Value (*)(P...) noexcept(nothrow)> {
  using Params = List<P...>;
};
template <class Value, class Class>
struct Signature<Value Class::*> {
  using Params = List<const Class&>;
};
template <class Value, class Class, class... P, bool nothrow>
struct Signature<Value (Class::*)(P...) noexcept(nothrow)> {
  using Params = List<Class&, P...>;
};
template <class Value, class Class, class... P, bool nothrow>
struct Signature<Value (Class::*)(P...) const noexcept(nothrow)> {
  using Params = List<const Class&, P...>;
  using Explicit = List<P...>;
};

template <class Body, class First, class... Rest>
requires std::is_member_pointer_v<Body>
decltype(auto) invoke_body(Body member, First& object, Rest&... rest) {
  if constexpr (std::is_member_function_pointer_v<Body>) {
    return (object.get().*member)(rest.get()...);
  } else {
    return (object.get().*member);
  }
}
template <class Body, class... Arguments>
requires(!std::is_member_pointer_v<Body>) decltype(auto)
    invoke_body(Body body, Arguments&... arguments) {
  return body(arguments.get()...);
}

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_a<Template<Args...>, Template> = true;

/// Stores what a body returned in the caller's variable, as the API spells it.
template <class Out, class Value>
doca_error_t deliver(Call function, Out* out, Value&& value) {
  using Plain = std::remove_cvref_t<Value>;
  if constexpr (std::is_same_v<Plain, Status>) {
    static_assert(std::is_void_v<Out>, "a body that can fail and give a value returns a Result");
    return value.ok() ? DOCA_SUCCESS : report(function, value);
  } else if constexpr (is_a<Plain, Result>) {
    if (!value.ok()) return report(function, value.status());
    return deliver(function, out, std::move(*value));
  } else {
    if constexpr (is_a<Plain, std::unique_ptr>) {
      *out = handles::adopt(std::forward<Value>(value)).template handle_as<Out>();
    } else if constexpr (is_a<Plain, Ref>) {
      *out = spell<Out>(value.handle());
    } else if constexpr (ObjectClass<std::remove_pointer_t<Plain>> && std::is_pointer_v<Plain>) {
      *out = value ? value->template handle_as<Out>() : Out{};
    } else if constexpr (ObjectClass<Plain>) {
      *out = value.template handle_as<Out>();
    } else {
      *out = value;
    }
    return DOCA_SUCCESS;
  }
}

template <class... Arguments>
[[gnu::cold, gnu::noinline]] doca_error_t refuse(Call function, const Arguments&... arguments) {
  int position = 0;
  doca_error_t code = DOCA_SUCCESS;
  (void)((++position,
          arguments.valid() || (code = report(function, arguments.why(position)), false)) &&
         ...);
  return code;
}

template <class Out, class Body, class... Arguments>
doca_error_t run_checked(Call function, Out* out, Body body, Arguments&&... arguments) {
  if constexpr (sizeof...(Arguments) > 0) {
    if (!(arguments.valid() && ...)) [[unlikely]]
      return refuse(function, arguments...);
  }
  if constexpr (std::is_void_v<decltype(invoke_body(body, arguments...))>) {
    static_assert(std::is_void_v<Out>);
    invoke_body(body, arguments...);
    return DOCA_SUCCESS;
  } else {
    return deliver(function, out, invoke_body(body, arguments...));
  }
}

template <class... Params, class Out, class Body, class... Given>
doca_error_t cross(List<Params...>, Call function, Out* out, Body body, Given... given) try {
  static_assert(sizeof...(Params) == sizeof...(Given), "pass one argument for each parameter");
  const bool watched = faults::calls_are_watched.load(std::memory_order_relaxed);
  const tsan::InLibrary ours(watched);
  if (watched) [[unlikely]] {
    if (const doca_error_t injected = faults::inject_into_call(function.function)) return injected;
  }
  return run_checked(function, out, body, typename ArgumentFor<Params, Given>::type{given}...);
} catch (...) {
  return report_current_exception(function);
}

}  // namespace detail

/// For a body that returns a Status or nothing.
template <class Body, class... Given>
doca_error_t call(Call function, Body body, Given... given) {
  using Params = typename detail::Signature<Body>::Params;
  return detail::cross(Params{}, function, static_cast<void*>(nullptr), body, given...);
}

/// For a body that returns a value or a Result, to be stored in `*out`; a data member will do.
/// An object, or a pointer or Ref to one, is stored as its handle. A unique_ptr to one becomes the
/// program's, until api::destroy().
template <class Out, class Body, class... Given>
doca_error_t get(Call function, Out* out, Body body, Given... given) {
  if (!out) [[unlikely]]
    return detail::null_result(function);
  return detail::cross(typename detail::Signature<Body>::Params{}, function, out, body, given...);
}

/// As get(), for an entry point that returns the value itself: `on_failure` if the call failed.
template <class Out, class Body, class... Given>
Out value(Call function, Out on_failure, Body body, Given... given) {
  get(function, &on_failure, body, given...);
  return on_failure;
}

/// Destroys an object that the program owns, unless its `Status prepare_destroy()` refuses.
/// A class with nothing to refuse or undo needs no such member.
template <ObjectClass T, class Opaque>
doca_error_t destroy(Call function, Opaque* given) {
  return call(function, [given]() -> Status {
    T* object = handles::find<T>(to_handle(given));
    if (!object) return handles::explain(to_handle(given), T::kind);
    if constexpr (requires { object->prepare_destroy(); }) SOFTDPU_TRY(object->prepare_destroy());
    handles::destroy(*object);
    return {};
  });
}

/// For a request that needs hardware we do not model. `what` completes "softdpu has no ...".
Status not_modelled(const char* what);

/// The same, as the whole body of an entry point.
doca_error_t not_supported(Call function, const char* what);

}  // namespace softdpu::api

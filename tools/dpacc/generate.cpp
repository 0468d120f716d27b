// SPDX-License-Identifier: Apache-2.0
#include "dpacc/generate.hpp"

namespace softdpu::dpacc::generate {
namespace {

/// Escapes text for a string of C or of the assembler.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    result += plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return result;
}

// The user's macros are still in force here, so our names are reserved ones, and the plain words
// of dpa_image.h are freed first.
constexpr std::string_view callers_opening = R"(#undef name
#undef kind
#undef pack
#undef call
#undef block
#undef argument
#undef arguments
#undef version
#undef entries
#undef magic
#undef image
#undef stubs
#undef attributes
#undef block_size
#undef entry_count
#undef image_size
#include <softdpu/dpa_image.h>

/* A value of a parameter's type: arrays and functions decay, and qualifiers go. */
#define __softdpu_value(...) ((void)0, *(__typeof__(__VA_ARGS__)*)0)
/* The type in which a variadic call passes it. */
#define __softdpu_promoted(value)                                                              \
  __typeof__(_Generic(value, _Bool: 0, char: 0, signed char: 0, unsigned char: 0, short: 0,    \
                      unsigned short: 0, float: 0.0, default: value))
/* Keeps a function from being inlined here, so that a stack can leave our frame out. */
#define __softdpu_apart(function) (*(__typeof__(&function) volatile){&function})
#define __softdpu_result(call) \
  __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(call), void), (call, 0), call)
)";

constexpr std::string_view member_form = "  __typeof__(__softdpu_value({type})) __{index};\n";

// A copy, as a structure with a const member cannot be assigned.
constexpr std::string_view packing_form = R"(  {{
    __typeof__(__block->__{index}) __value =
        __builtin_va_arg(__list, __softdpu_promoted(__softdpu_value({type})));
    __builtin_memcpy((void*)&__block->__{index}, &__value, sizeof __value);
  }}
)";

constexpr std::string_view global_call_form = R"(  {call};
  return 0;)";

// Classes from 8 up are floating types and aggregates.
constexpr std::string_view rpc_call_form =
    R"(  _Static_assert(__builtin_classify_type(__softdpu_result({call})) < 8,
                 "{position}: the RPC {name} must return uint64_t");
  return (uint64_t)__softdpu_result({call});)";

constexpr std::string_view entry_form = R"(
struct __softdpu_block_{name} {{
{members}}};

__attribute__((no_profile_instrument_function))
static void __softdpu_pack_{name}(void* __to, va_list __list) {{
  struct __softdpu_block_{name}* __block = __to;
{packing}}}

__attribute__((no_profile_instrument_function))
static uint64_t __softdpu_call_{name}(const void* __from) {{
  const struct __softdpu_block_{name}* __block = __from;
{calling}
}}

__attribute__((no_profile_instrument_function))
static void __softdpu_thread_{name}(uint64_t __argument) {{
  union {{
    uint64_t __word;
    struct __softdpu_block_{name} __block;
  }} __both = {{__argument}};
  __softdpu_call_{name}(&__both.__block);
}}

const struct softdpu_dpa_entry __softdpu_entry_{name} = {{
    "{name}", {kind}, {count},
    sizeof(struct __softdpu_block_{name}), __alignof__(struct __softdpu_block_{name}),
    __softdpu_pack_{name}, __softdpu_call_{name},
    {count} <= 1 && sizeof(struct __softdpu_block_{name}) <= 8 ? __softdpu_thread_{name} : 0}};
)";

constexpr std::string_view table_form = R"(#include <softdpu/dpa_image.h>

{declarations}
static const struct softdpu_dpa_entry* const entries[] = {{{addresses}0}};

__attribute__((visibility("default"))) const struct softdpu_dpa_image softdpu_dpa_image = {{
    SOFTDPU_DPA_IMAGE_VERSION, {count}, entries}};

/* The C library's would end the host program. Weak, as device code may have its own. */
__attribute__((weak, visibility("hidden"))) void abort(void) {{
  softdpu_dpa_abort(0, __builtin_return_address(0));
}}
__attribute__((weak, visibility("hidden"))) void __assert_fail(
    const char* assertion, const char* file, unsigned line, const char* function) {{
  softdpu_dpa_abort(assertion, __builtin_return_address(0));
}}
)";

// Weak, so that two apps in one program may have an entry of the same name. Each body differs, so
// that no linker folds two stubs into one address.
constexpr std::string_view stub_form = R"(
void softdpu_stub_{index}(void) __asm__("{name}") __attribute__((weak, visibility("default")));
void softdpu_stub_{index}(void) {{ refuse_call("{name}"); }}
)";

constexpr std::string_view host_form = R"(#include <softdpu/dpa_image.h>
#include <stdio.h>
#include <stdlib.h>

static void refuse_call(const char* name) {{
  fprintf(stderr, "softdpu: %s is a DPA function, which the host cannot call directly\n", name);
  abort();
}}
{stubs}
static void (*const softdpu_stubs[])(void) = {{{addresses}0}};

__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        "softdpu_image_bytes:\n"
        ".incbin \"{image_path}\"\n"
        ".popsection");
extern const unsigned char softdpu_image_bytes[] __attribute__((visibility("hidden")));

static struct doca_dpa_app softdpu_app = {{
    SOFTDPU_DPA_APP_MAGIC, SOFTDPU_DPA_IMAGE_VERSION, {count}, "{app}",
    softdpu_image_bytes, {image_size}, softdpu_stubs, {has_attributes}, {attributes}}};

__attribute__((visibility("default"))) struct doca_dpa_app* softdpu_app_pointer __asm__("{app}") =
    &softdpu_app;
)";

template <class... Args>
std::string fill(std::string_view form, Args... args) {  // fmt knows no const named argument
  return fmt::vformat(form, fmt::make_format_args(args...));
}

std::string entry_caller(const Entry& entry) {
  using fmt::arg;
  std::string members, packing, arguments;
  size_t index = 0;
  for (const std::string& type : entry.parameter_types) {
    members += fill(member_form, arg("type", type), arg("index", index));
    packing += fill(packing_form, arg("type", type), arg("index", index));
    arguments += fmt::format("{}__block->__{}", index ? ", " : "", index);
    ++index;
  }
  if (members.empty()) members = "  char __unused;\n";
  const bool rpc = entry.kind == EntryKind::rpc;
  const std::string calling =
      fill(rpc ? rpc_call_form : global_call_form,
           arg("call", fmt::format("__softdpu_apart({})({})", entry.name, arguments)),
           arg("name", entry.name), arg("position", escaped(entry.position)));
  return fill(entry_form, arg("name", entry.name), arg("members", members), arg("packing", packing),
              arg("calling", calling), arg("count", index),
              arg("kind", rpc ? "SOFTDPU_DPA_ENTRY_RPC" : "SOFTDPU_DPA_ENTRY_GLOBAL"));
}

}  // namespace

std::string entry_callers(const std::vector<Entry>& entries, size_t source) {
  std::string callers;
  for (const Entry& entry : entries) {
    if (entry.source == source) callers += entry_caller(entry);
  }
  return callers.empty() ? callers : std::string(callers_opening) + callers;
}

std::string image_table(const std::vector<Entry>& entries) {
  using fmt::arg;
  std::string declarations, addresses;
  for (const Entry& entry : entries) {
    declarations +=
        fmt::format("extern const struct softdpu_dpa_entry __softdpu_entry_{};\n", entry.name);
    addresses += fmt::format("&__softdpu_entry_{}, ", entry.name);
  }
  return fill(table_form, arg("declarations", declarations), arg("addresses", addresses),
              arg("count", entries.size()));
}

std::string host_part(const std::vector<Entry>& entries, const std::string& app_name,
                      const std::string& image_path, std::optional<uint32_t> attributes) {
  using fmt::arg;
  std::string stubs, addresses;
  for (size_t index = 0; index < entries.size(); ++index) {
    if (entries[index].name == app_name) {
      throw Error(entries[index].position,
                  fmt::format("the entry '{}' has the same name as the app", app_name));
    }
    stubs += fill(stub_form, arg("name", entries[index].name), arg("index", index));
    addresses += fmt::format("softdpu_stub_{}, ", index);
  }
  return fill(host_form, arg("stubs", stubs), arg("addresses", addresses), arg("app", app_name),
              arg("count", entries.size()), arg("image_path", escaped(escaped(image_path))),
              arg("image_size", read_file(image_path).size()),
              arg("has_attributes", attributes ? 1 : 0), arg("attributes", attributes.value_or(0)));
}

}  // namespace softdpu::dpacc::generate

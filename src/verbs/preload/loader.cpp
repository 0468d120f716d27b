// SPDX-License-Identifier: Apache-2.0
// A program that loads rdma-core with dlopen() would look its functions up in that library alone.
// It gets the handle of an empty library instead, which needs ours and then that one.
//
// The loader takes a call's return address for the module whose RUNPATH and RTLD_NEXT are meant. So
// all other calls must be passed on with a jump, which this file's compiler options ensure.

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "verbs/preload/libc.hpp"

namespace softdpu::verbs::preload {
namespace {

struct Library {
  std::string_view name, versions;  // how each begins
  const char* front;
};
constexpr std::array libraries{Library{"libibverbs.so", "IBVERBS_", "libsoftdpu_front_ibverbs.so"},
                               Library{"librdmacm.so", "RDMACM_", "libsoftdpu_front_rdmacm.so"},
                               Library{"libmlx5.so", "MLX5_", "libsoftdpu_front_mlx5.so"}};

[[gnu::noinline]] const char* front_of(const char* file) {
  const std::string_view path = file ? file : "";
  for (const Library& library : libraries) {
    if (path.substr(path.rfind('/') + 1).starts_with(library.name)) return library.front;
  }
  return nullptr;
}

[[gnu::noinline]] bool is_rdma_cores(std::string_view version) {
  return std::ranges::any_of(
      libraries, [&](const Library& library) { return version.starts_with(library.versions); });
}

/// No search path need lead to our folder.
std::string beside_us(const char* file) {
  Dl_info ours{};
  dladdr(&libraries, &ours);
  return std::filesystem::path(ours.dli_fname).replace_filename(file);
}

[[gnu::noinline]] void* open_behind_us(decltype(::dlopen)* open, const char* file, int flags) {
  if (open(file, flags)) return open(beside_us(front_of(file)).c_str(), flags & ~RTLD_NOLOAD);
  // Perhaps only the caller's RUNPATH leads to it. Ours has all but the calls that take no object.
  const bool is_bare = std::string_view(file).find('/') == std::string_view::npos;
  return is_bare && !(flags & RTLD_NOLOAD) ? open("libsoftdpu_verbs.so", flags) : nullptr;
}

/// Ours have no version, so only dlsym() finds them.
void* find_ours(decltype(::dlvsym)* find, void* handle, const char* name, const char* version) {
  return find(handle, name, version) ? dlsym(handle, name) : nullptr;
}

}  // namespace

SOFTDPU_INTERPOSE_LIBC(void*, dlopen, (const char* file, int flags) noexcept,
                       front_of(file) ? open_behind_us(next.get(), file, flags)
                                      : next.get()(file, flags))

SOFTDPU_INTERPOSE_LIBC(void*, dlvsym,
                       (void* handle, const char* name, const char* version) noexcept,
                       handle != RTLD_NEXT && is_rdma_cores(version)
                           ? find_ours(next.get(), handle, name, version)
                           : next.get()(handle, name, version))

}  // namespace softdpu::verbs::preload

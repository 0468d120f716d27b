// A program that loads rdma-core with dlopen() would look its functions up in that library alone.
// It gets the handle of the whole process instead, in which ours come first.
//
// The loader takes a call's return address for the module whose RUNPATH and RTLD_NEXT are meant. So
// all other calls must be passed on with a jump, which this file's compiler options ensure.

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "verbs/preload/libc.hpp"

namespace softdpu::verbs::preload {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

[[gnu::noinline]] bool is_rdma_core(const char* file) {
  const std::string_view path = file ? file : "";
  return starts_with_any(path.substr(path.rfind('/') + 1),
                         {"libibverbs.so", "librdmacm.so", "libmlx5.so"});
}

[[gnu::noinline]] bool is_rdma_cores(const char* version) {
  return starts_with_any(version, {"IBVERBS_", "RDMACM_", "MLX5_"});
}

void* open_behind_us(decltype(::dlopen)* open, const char* file, int flags) {
  return open(file, flags | RTLD_GLOBAL) ? open(nullptr, RTLD_LAZY) : nullptr;
}

/// Ours have no version, so only dlsym() finds them.
void* find_ours(decltype(::dlvsym)* find, void* handle, const char* name, const char* version) {
  return find(handle, name, version) ? dlsym(handle, name) : nullptr;
}

}  // namespace

SOFTDPU_INTERPOSE_LIBC(void*, dlopen, (const char* file, int flags) noexcept,
                       is_rdma_core(file) ? open_behind_us(next.get(), file, flags)
                                          : next.get()(file, flags))

SOFTDPU_INTERPOSE_LIBC(void*, dlvsym,
                       (void* handle, const char* name, const char* version) noexcept,
                       handle != RTLD_NEXT && is_rdma_cores(version)
                           ? find_ours(next.get(), handle, name, version)
                           : next.get()(handle, name, version))

}  // namespace softdpu::verbs::preload

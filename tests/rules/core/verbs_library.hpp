// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <dlfcn.h>
#include <infiniband/verbs.h>

#include <stdexcept>

namespace softdpu::test {

inline constexpr const char* our_verbs = SOFTDPU_SDK_DIR "/lib/libsoftdpu_verbs.so";
inline constexpr const char* mock_nic_verbs = MOCK_NIC_DIR "/libibverbs.so.1";

/// A program's own protection domain, on the first device of a verbs library. The library is loaded
/// and not linked, because the cases of one program need different ones.
class OwnDomain {
 public:
  explicit OwnDomain(const char* library) : library_(dlopen(library, RTLD_NOW)) {
    if (!library_) throw std::runtime_error(dlerror());
    ibv_device** devices = call<ibv_device**, int*>("ibv_get_device_list", nullptr);
    context_ = call<ibv_context*>("ibv_open_device", devices[0]);
    call<void>("ibv_free_device_list", devices);
    pd_ = call<ibv_pd*>("ibv_alloc_pd", context_);
  }
  ~OwnDomain() {
    call<int>("ibv_dealloc_pd", pd_);
    call<int>("ibv_close_device", context_);
  }
  OwnDomain(const OwnDomain&) = delete;
  OwnDomain& operator=(const OwnDomain&) = delete;

  ibv_pd* get() const { return pd_; }

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

 private:
  template <class Result, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return find<Result(Arguments...)>(name)(arguments...);
  }

  void* library_;
  ibv_context* context_ = nullptr;
  ibv_pd* pd_ = nullptr;
};

}  // namespace softdpu::test

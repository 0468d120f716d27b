// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/memory_window.hpp"

#include "base/check/report.hpp"
#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {
namespace {

constexpr uint32_t tag_mask = 0xff;
constexpr unsigned changing_rights = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC;
constexpr unsigned window_rights = changing_rights | IBV_ACCESS_REMOTE_READ;

struct Windows {
  Mutex mutex;  // taken after a queue pair's lock
  std::unordered_map<uint32_t, Window*> by_untagged_key SOFTDPU_GUARDED_BY(mutex);
  std::atomic<bool> ever_used{false};  // spares most programs the mutex
};

Windows& all_windows() {
  static Immortal<Windows> windows;
  return *windows;
}

}  // namespace

Window::Window(Pd& pd, ibv_mw_type type)
    : ibv_mw{.context = pd.context, .pd = &pd, .type = type},
      uses_pd_(&pd.users, "a memory window"),
      domain_(pd.domain),
      // `on_remote_store` bars peers from using this key directly, so the responder checks each
      // access to the window.
      placeholder_({.domain = pd.domain, .on_remote_store = [] {}}) {
  require_within("the window's type", type, IBV_MW_TYPE_1, IBV_MW_TYPE_2);
  rkey = static_cast<uint32_t>(placeholder_.key());
  handle = rkey & ~tag_mask;
  const Lock lock(all_windows().mutex);
  all_windows().by_untagged_key[handle] = this;
  all_windows().ever_used = true;
}

Window::~Window() {
  const Lock lock(all_windows().mutex);
  all_windows().by_untagged_key.erase(handle);
}

const char* Window::obstacle(User user, const ibv_mw_bind_info& to) const {
  if (user.domain != domain_) return "the queue pair is in another protection domain";
  if (type == IBV_MW_TYPE_2 && binding_) return "it is bound already";
  if (type == IBV_MW_TYPE_1 && (to.mw_access_flags & IBV_ACCESS_ZERO_BASED)) {
    return "only type 2 may be zero-based";
  }
  if (to.length == 0) return type == IBV_MW_TYPE_1 ? nullptr : "the length is 0";
  if (!to.mr || to.mr->pd != pd) return "the region is not in its protection domain";
  const Mr& mr = *static_cast<Mr*>(to.mr);
  if (!(mr.access() & IBV_ACCESS_MW_BIND)) return "the region lacks IBV_ACCESS_MW_BIND";
  if ((to.mw_access_flags & changing_rights) && !(mr.access() & IBV_ACCESS_LOCAL_WRITE)) {
    return "the region lacks IBV_ACCESS_LOCAL_WRITE";
  }
  return mr.spec().range.contains(to.addr, to.length) ? nullptr : "it lies outside the region";
}

ibv_wc_status Window::bind(User user, uint32_t key, const ibv_mw_bind_info& to) {
  const Lock lock(all_windows().mutex);
  if (const char* reason = obstacle(user, to)) {
    report_as("the RDMA device", "IBV_WC_MW_BIND_ERR",
              misuse(rules::verbs_window_fits, "window {:#x} cannot be bound: {}", rkey, reason));
    return IBV_WC_MW_BIND_ERR;
  }
  binding_.reset();
  if (to.length == 0) return IBV_WC_SUCCESS;
  Mr& mr = *static_cast<Mr*>(to.mr);
  fabric::Region::Spec spec = mr.spec();
  spec.memory = pointer_to(address_of(spec.memory) + (to.addr - spec.range.start));
  spec.range = {to.mw_access_flags & IBV_ACCESS_ZERO_BASED ? 0 : to.addr, to.length};
  spec.pass_locks = nullptr;  // a binding ends under a queue pair's lock
  spec.access = fabric::Access{to.mw_access_flags & window_rights};
  binding_.emplace(mr, std::move(spec), handle | (key & tag_mask), user.qp_number);
  return IBV_WC_SUCCESS;
}

Window* Window::bound_under(fabric::Key key) {
  all_windows().mutex.assume_held();
  const auto number = static_cast<uint32_t>(key);
  const auto found = all_windows().by_untagged_key.find(number & ~tag_mask);
  if (found == all_windows().by_untagged_key.end()) return nullptr;
  Window* window = found->second;
  return window->binding_ && window->binding_->key == number ? window : nullptr;
}

bool Window::invalidate(fabric::Domain domain, fabric::Key key) {
  const Lock lock(all_windows().mutex);
  Window* window = bound_under(key);
  if (!window || window->type != IBV_MW_TYPE_2 || window->domain_ != domain) return false;
  window->binding_.reset();
  return true;
}

fabric::Key Window::translate(uint32_t qp_number, fabric::Key key) {
  if (!all_windows().ever_used) return key;
  const Lock lock(all_windows().mutex);
  const Window* window = bound_under(key);
  if (!window) return key;
  const Binding& binding = *window->binding_;
  return window->type == IBV_MW_TYPE_1 || binding.qp_number == qp_number ? binding.region.key()
                                                                         : key;
}

}  // namespace softdpu::verbs::device

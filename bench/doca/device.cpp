// SPDX-License-Identifier: Apache-2.0
#include "doca/device.hpp"

#include <poll.h>

#include <algorithm>
#include <cstdlib>

namespace softdpu::bench {
namespace {

doca_ctx_states state_of(const doca_ctx* context) {
  doca_ctx_states state{};
  MUST(doca_ctx_get_state(context, &state));
  return state;
}

}  // namespace

Device::Device(Side side, Sees sees) {
  setenv("SOFTDPU_SIDE",
         sees == Sees::both_sides ? "both"
         : side == Side::host     ? "host"
                                  : "dpu",
         1);
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  MUST(doca_devinfo_create_list(&list, &count));
  const auto is_on_side = [side](const doca_devinfo* device) {
    uint8_t has_representors = 0;
    MUST(doca_devinfo_rep_cap_is_filter_net_supported(device, &has_representors));
    return (has_representors != 0) == (side == Side::dpu);
  };
  doca_devinfo** const first = std::find_if(list, list + count, is_on_side);
  if (first == list + count) fail("this side has no device");
  MUST(doca_dev_open(*first, Into(device_)));
  MUST(doca_devinfo_destroy_list(list));
  MUST(doca_pe_create(Into(engine_)));
}

void Device::sleep_for(Seconds duration) const {
  pollfd handle{.events = POLLIN};
  MUST(doca_pe_get_notification_handle(engine(), &handle.fd));
  const auto end = Clock::now() + duration;
  for (auto now = Clock::now(); now < end; now = Clock::now()) {
    if (doca_pe_progress(engine())) continue;
    MUST(doca_pe_request_notification(engine()));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - now);
    if (::poll(&handle, 1, static_cast<int>(left.count())) == 1) {
      MUST(doca_pe_clear_notification(engine(), handle.fd));
    }
  }
}

void Device::start(doca_ctx* context) const {
  MUST(doca_pe_connect_ctx(engine(), context));
  const doca_error_t result = doca_ctx_start(context);
  if (result != DOCA_ERROR_IN_PROGRESS) require_success(result, "doca_ctx_start");
  while (state_of(context) == DOCA_CTX_STATE_STARTING) poll();
  if (state_of(context) != DOCA_CTX_STATE_RUNNING) fail("a context did not start");
}

void Device::stop(doca_ctx* context) const {
  const doca_error_t result = doca_ctx_stop(context);
  if (result != DOCA_ERROR_IN_PROGRESS) require_success(result, "doca_ctx_stop");
  while (state_of(context) != DOCA_CTX_STATE_IDLE) poll();
}

}  // namespace softdpu::bench

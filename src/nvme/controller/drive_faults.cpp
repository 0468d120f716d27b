// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/drive_faults.hpp"

#include <thread>

#include "base/inject/faults.hpp"
#include "doca/sta/direct_drive.hpp"
#include "nvme/controller/backing_file.hpp"
#include "nvme/controller/volatile_cache.hpp"

namespace softdpu::nvme {

DriveFault DriveFault::of(const char* kind, const DriveCommand& command) {
  return {faults::inject_into_drive(kind, command), std::string_view(kind) == "read"};
}

StatusCode DriveFault::strike() const {
  switch (effect.drive) {
    case DriveEffect::power_cut: VolatileCache::cut_power();
    case DriveEffect::media_error: return status_for_error(EIO, is_read);
    case DriveEffect::full: return status_for_error(ENOSPC, false);
    case DriveEffect::hang: return NVME_SC_ABORT_REQ;
    case DriveEffect::none: break;
  }
  return NVME_SC_SUCCESS;
}

StatusCode DriveFault::wait_and_strike() const {
  std::this_thread::sleep_for(effect.drive == DriveEffect::hang ? sta::drive_timeout()
                                                                : effect.delay);
  return strike();
}

Clock::time_point DriveFault::due() const {
  return effect.drive == DriveEffect::hang ? Clock::time_point::max() : Clock::now() + effect.delay;
}

}  // namespace softdpu::nvme

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>

#include "base/api/object.hpp"
#include "base/os/mutex.hpp"
#include "doca/urom/protocol.hpp"

namespace softdpu::urom {

/// One run of a service, as its workers need it. They may be on any thread, and outlive the
/// service.
class Session {
 public:
  struct Facts {
    fabric::Address daemon;
    Catalog catalog;
    size_t message_size;  // the program's
    uint32_t max_workers;
    std::vector<std::string> net_devices;
  };

  explicit Session(Facts given) : facts(std::move(given)) {}

  Status require_plugins(uint64_t mask) const;
  Status require_cpus(const std::vector<uint32_t>& cpus) const;
  /// "0x1 (echo), 0x4 (sum)", for messages.
  std::string plugin_names(uint64_t mask) const;

  /// Counts a context's worker against the limit. Contexts that share a worker share its seat.
  Status take_seat(const Object& context, uint64_t worker_id);
  void name_seat(const Object& context, uint64_t worker_id);
  void leave_seat(const Object& context);

  const Facts facts;

 private:
  Mutex mutex_;
  std::map<Handle, uint64_t> seats_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::urom

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/os/mutex.hpp"
#include "doca/core/device/device.hpp"
#include "doca/urom/client.hpp"
#include "doca/urom/request.hpp"
#include "doca/urom/session.hpp"

namespace softdpu::urom {

class GroupTask final : public Request<GroupTask, doca_urom_service_get_workers_by_gid_task> {
 public:
  static constexpr Kind kind{"group query", &Task::kind};

  explicit GroupTask(core::TaskPoolBase& pool) : Request(pool) {}
  void init(uint32_t wanted, Callback chosen);

  size_t count() const { return ids.size(); }
  const uint64_t* first() const { return ids.data(); }

  uint32_t group = 0;
  std::vector<uint64_t> ids;

 private:
  Status validate() override { return require_callback(); }
  Status post(uint32_t) override;
  bool try_cancel() override;
};

/// A doca_urom_service.
class Service final : public Client {
 public:
  static constexpr Kind kind{"UROM service", &Context::kind};

  Service() : Client(kind) {}

  Status set_device(const core::Device& device);
  Status set_max_workers(uint32_t count);
  Status set_message_size(size_t size);
  Status list_plugins(const doca_urom_service_plugin_info*& plugins, size_t& count) const;
  Result<doca_cpu_set_t> cpus() const;

  /// Any thread. Null unless the service is running.
  std::shared_ptr<Session> session() const;

  core::TaskPool<GroupTask> queries{*this};

 private:
  friend class GroupTask;

  Status on_start() override;
  void on_stop() override { unanswered_.fail_all(flushed); }
  void take(LinkId from, const Frame& frame, ConstBytes body) override;
  std::optional<Catalog> fetch_catalog(fabric::Address daemon);

  std::optional<PciAddress> device_;
  uint32_t max_workers_ = 256;
  size_t message_size_ = default_message_size;

  LinkId daemon_ = LinkId::none;
  std::optional<Catalog> catalog_;  // on its way to fetch_catalog()
  Unanswered<GroupTask> unanswered_;

  mutable Mutex session_mutex_;       // held to change `session_`, and by other threads to read it
  std::shared_ptr<Session> session_;  // kept after a stop, as programs keep its list of plugins
};

}  // namespace softdpu::urom

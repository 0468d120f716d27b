// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_pe.h>
#include <doca_sta.h>
#include <doca_sta_be.h>
#include <doca_sta_event.h>
#include <doca_sta_io.h>
#include <doca_sta_subsystem.h>

#include <set>

#include "nvme/target/connection.hpp"
#include "nvme/target/drive.hpp"

namespace softdpu::nvmf::target {

/// The STA engine, set up to serve one subsystem from the drive. Its constructor and destructor are
/// the order of calls that any STA program follows. Connections are in io_queue.hpp.
///
/// The program has one thread, so the main context and the one I/O context share a progress engine.
class Offload {
 public:
  /// By verbs' name. They must outlive the drive, whose queue is registered with one.
  using Devices = std::map<std::string, Owned<doca_dev, doca_dev_close>>;
  /// `device` is the only one to take connections on; all of them, if it is null.
  Offload(const Subsystem& subsystem, Drive& drive, Devices& opened, ibv_context* device, Log warn);
  /// The I/O queues must have gone.
  ~Offload();

  Limits limits() const;
  doca_sta_io* io() const { return io_.get(); }
  doca_sta_subs_handle* subsystem() const { return subsystem_; }
  /// DOCA's device for one of verbs'. Throws if the engine does not have it.
  doca_dev* device_for(ibv_context* device) const;

  /// Runs the callbacks that are due. Reads and writes do not need it. Throws if the engine failed.
  void progress();
  /// A descriptor that becomes readable when progress() next has work.
  int request_notification();

  /// The sum over the engine's execution units of the counter with this name.
  uint64_t count(std::string_view name) const;
  Traffic traffic(uint32_t nsid) const;

 private:
  /// Keeps a context running while it lives.
  class Running {
   public:
    Running(doca_pe* engine, doca_ctx* context);
    ~Running();
    Running(const Running&) = delete;

   private:
    void settle() const;
    doca_pe* engine_;
    doca_ctx* context_;
  };

  void open_devices(ibv_context* only);
  void start_engine();
  void map_namespaces(const Subsystem& subsystem, Drive& drive);
  void unmap_namespaces();
  void start_io();

  static void on_timeout(const doca_sta_event_be_timeout* event, doca_data self);
  static void on_engine_error(const doca_sta_event_eu_err* event, doca_data self);
  static void on_failed_command(const doca_sta_event_cqe_notify* event, doca_data self);

  const Log warn_;
  std::set<Status> reported_;
  bool failed_ = false;

  Devices& devices_;
  Owned<doca_pe, doca_pe_destroy> engine_;
  Owned<doca_sta, doca_sta_destroy> sta_;
  std::optional<Running> sta_running_;
  // These belong to sta_.
  doca_sta_be_handle* back_end_ = nullptr;
  doca_sta_be_q_handle* back_end_queue_ = nullptr;
  doca_sta_subs_handle* subsystem_ = nullptr;
  std::vector<doca_sta_ns_handle*> namespaces_;
  Owned<doca_sta_io, doca_sta_io_destroy> io_;
  std::optional<Running> io_running_;
};

}  // namespace softdpu::nvmf::target

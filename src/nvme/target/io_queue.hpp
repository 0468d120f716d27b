// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta_io_non_offload.h>
#include <doca_sta_io_qp.h>

#include <list>

#include "nvme/target/doca.hpp"
#include "nvme/target/offload.hpp"

namespace softdpu::nvmf::target {

/// A host's I/O queue, whose connection STA owns. Reads, writes and flushes never come here. What
/// does is Connect, discard, Write Zeroes, and commands that must be refused.
class IoQueue final : public Connection, public std::enable_shared_from_this<IoQueue> {
 public:
  /// For an I/O context that has not started.
  static void register_callbacks(doca_sta_io* io);

  /// Accepts the connection. If it fails and has left `id`, the request can still be rejected.
  IoQueue(Shared& shared, Offload& offload, Drive& drive, CmId& id, const QueueRequest& request);
  ~IoQueue() override;

  void established() override;
  void close() override;
  /// Its controller has been reset, or has gone.
  bool is_orphan() const { return attachment_ && attachment_->ended; }

 private:
  /// A command that the engine has passed up. Its data is the engine's until it is answered.
  struct Request {
    IoQueue* queue;
    Command command;
    Bytes data;
    doca_data token;
  };

  static IoQueue& of(const doca_sta_qp_handle* handle);
  /// No exception may pass through a C callback; one costs this connection only.
  void guarded(const std::function<void()>& work);

  static void on_command(doca_sta_qp_handle* handle, doca_data, const uint8_t* command,
                         uint8_t* payload, uint32_t length, bool has_data, doca_data token);
  template <bool succeeded>
  static void on_fetched(Task task, doca_data request);
  static void on_responded(Task task, doca_data);
  static void on_disconnected(Task task, doca_data queue);
  static void on_transport_error(const doca_sta_event_transport_err* event, doca_data);

  void fetch(const Request& request);
  void execute(const Request& request);
  Reply connect(const Request& request);
  void discard(const Request& request, const Namespace& space);
  void respond(const Request& request, const Reply& reply);
  Drive::Done respond_later(const Request& request);

  Offload& offload_;
  Drive& drive_;
  doca_sta_qp_handle* handle_ = nullptr;
  std::shared_ptr<Attachment> attachment_;
  std::list<Request> fetching_;
  bool closing_ = false;
};

}  // namespace softdpu::nvmf::target

// SPDX-License-Identifier: Apache-2.0
#include "tunnel/carrier.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <netinet/in.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/check/report.hpp"
#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"

extern "C" {
#include <ucs/async/async_fwd.h>
}

namespace softdpu::tunnel {
namespace {

constexpr unsigned batch_message = 0;

UcxError ucx_error(const char* doing, ucs_status_t status) {
  return UcxError(fmt::format("UCX cannot {}: {}; UCX_LOG_LEVEL=warn shows more", doing,
                              ucs_status_string(status)));
}

void require(ucs_status_t status, const char* doing) {
  if (status != UCS_OK) throw ucx_error(doing, status);
}

/// As UCX names them, each after a comma.
std::string rdma_ports() {
  using std::filesystem::directory_iterator;
  std::string devices;
  std::error_code none;
  for (const auto& device : directory_iterator("/sys/class/infiniband", none)) {
    for (const auto& port : directory_iterator(device.path() / "ports", none)) {
      devices +=
          fmt::format(",{}:{}", device.path().filename().string(), port.path().filename().string());
    }
  }
  return devices;
}

std::set<int> tcp_listeners() {
  const auto option = [](int fd, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    getsockopt(fd, SOL_SOCKET, name, &value, &size);
    return value;
  };
  std::set<int> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int fd = std::stoi(entry.path().filename());
    if (option(fd, SO_ACCEPTCONN) && option(fd, SO_PROTOCOL) == IPPROTO_TCP) found.insert(fd);
  }
  return found;
}

struct Abandoned {
  static constexpr size_t most = 8;  // each keeps UCX's buffers and queue pairs

  Mutex mutex;
  std::vector<std::unique_ptr<Carrier>> carriers SOFTDPU_GUARDED_BY(mutex);
};

Abandoned& abandoned() {
  static Immortal<Abandoned> instance;
  return *instance;
}

}  // namespace

bool Carrier::may_use_rdma() {
  Abandoned& all = abandoned();
  const Lock lock(all.mutex);
  return all.carriers.size() < Abandoned::most && !rdma_ports().empty();
}

void Carrier::abandon(std::unique_ptr<Carrier> carrier) {
  carrier->stop_listening();
  Abandoned& all = abandoned();
  const Lock lock(all.mutex);
  all.carriers.push_back(std::move(carrier));
  if (all.carriers.size() == Abandoned::most) {
    print_note(fmt::format("{} links have failed with RDMA devices, so new ones use only TCP",
                           Abandoned::most));
  }
}

Carrier::Carrier(const Socket::Interface& interface, Devices devices)
    : has_rdma_(devices == Devices::any && may_use_rdma()) {
  // One at a time, or the new listeners could be another's.
  static std::mutex making;
  const std::lock_guard lock(making);
  const std::set<int> earlier = tcp_listeners();

  ucp_config_t* read = nullptr;
  require(ucp_config_read(nullptr, nullptr, &read), "read its settings");
  const std::unique_ptr<ucp_config_t, void (*)(ucp_config_t*)> config(read, ucp_config_release);
  const std::string rdma = rdma_ports(), names = interface.name + (has_rdma_ ? rdma : "");
  const bool avoids_rdma = !has_rdma_ && !rdma.empty();
  if (avoids_rdma || !std::getenv("UCX_NET_DEVICES"))
    require(ucp_config_modify(read, "NET_DEVICES", names.c_str()), "choose its devices");
  require(ucp_config_modify(read, "MAX_EAGER_RAILS", "1"), "keep batches in order");
  // A batch then takes one TCP segment of UCX's, and so one copy.
  for (const char* segment : {"TX_SEG_SIZE", "RX_SEG_SIZE"})
    require(ucp_config_modify(read, segment, std::to_string(Batch::capacity + 1024).c_str()),
            "size its segments");
  if (interface.by_ipv6) require(ucp_config_modify(read, "AF_PRIO", "inet6"), "use IPv6");
  const ucp_params_t wanted{.field_mask = UCP_PARAM_FIELD_FEATURES,
                            .features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP};
  ucp_context_h context = nullptr;
  require(ucp_init(&wanted, read, &context), ("start on " + interface.name).c_str());
  context_.reset(context);

  const ucp_worker_params_t threads{.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                    .thread_mode = UCS_THREAD_MODE_SERIALIZED};
  ucp_worker_h worker = nullptr;
  require(ucp_worker_create(context, &threads, &worker), "make a worker");
  worker_.reset(worker);
  std::ranges::set_difference(tcp_listeners(), earlier, std::back_inserter(listeners_));

  const ucp_am_handler_param_t handler{.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                     UCP_AM_HANDLER_PARAM_FIELD_CB |
                                                     UCP_AM_HANDLER_PARAM_FIELD_ARG,
                                       .id = batch_message,
                                       .cb = on_batch,
                                       .arg = this};
  require(ucp_worker_set_am_recv_handler(worker, &handler), "take messages");
}

Carrier::~Carrier() {
  if (!endpoint_) return;
  take_ = nullptr;
  const ucp_request_param_t at_once{.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                    .flags = UCP_EP_CLOSE_FLAG_FORCE};
  ucs_status_ptr_t closing = ucp_ep_close_nbx(endpoint_, &at_once);
  if (UCS_PTR_IS_PTR(closing)) {
    while (ucp_request_check_status(closing) == UCS_INPROGRESS) ucp_worker_progress(worker_.get());
    ucp_request_free(closing);
  }
  for (const Sending& sending : in_flight_) {
    if (UCS_PTR_IS_PTR(sending.request)) ucp_request_free(sending.request);
  }
}

std::string Carrier::address() const {
  ucp_address_t* own = nullptr;
  size_t size = 0;
  require(ucp_worker_get_address(worker_.get(), &own, &size), "give its address");
  std::string copy(reinterpret_cast<const char*>(own), size);
  ucp_worker_release_address(worker_.get(), own);
  return copy;
}

void Carrier::connect(const std::string& far_address) {
  const auto on_failure = [](void* self, ucp_ep_h, ucs_status_t status) {
    auto& failure = static_cast<Carrier*>(self)->failure_;
    if (!failure) failure = std::make_exception_ptr(ucx_error("reach the far side", status));
  };
  const ucp_ep_params_t params{
      .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                    UCP_EP_PARAM_FIELD_ERR_HANDLER,
      .address = reinterpret_cast<const ucp_address_t*>(far_address.data()),
      .err_mode = UCP_ERR_HANDLING_MODE_PEER,
      .err_handler = {on_failure, this}};
  require(ucp_ep_create(worker_.get(), &params, &endpoint_), "reach the far side");
  send(std::make_unique<Batch>());
}

void Carrier::stop_listening() {
  for (const int listener : std::exchange(listeners_, {})) {
    ucs_async_remove_handler(listener, 1);  // or UCX would take this for a failure
    shutdown(listener, SHUT_RD);
  }
}

void Carrier::send(std::unique_ptr<Batch> batch) {
  Sending& sending = in_flight_.emplace_back(Sending{sent_++, std::move(batch)});
  const ucp_request_param_t eager{.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                  .flags = UCP_AM_SEND_FLAG_EAGER};
  sending.request =
      ucp_am_send_nbx(endpoint_, batch_message, &sending.number, sizeof sending.number,
                      sending.batch->bytes.data(), sending.batch->size, &eager);
}

void Carrier::retire() {
  while (!in_flight_.empty()) {
    Sending& oldest = in_flight_.front();
    const bool was_queued = UCS_PTR_IS_PTR(oldest.request);
    const ucs_status_t status =
        was_queued ? ucp_request_check_status(oldest.request) : UCS_PTR_STATUS(oldest.request);
    if (status == UCS_INPROGRESS) return;
    if (was_queued) ucp_request_free(oldest.request);
    outbox.recycle(std::move(oldest.batch));
    in_flight_.pop_front();
    require(status, "reach the far side");
  }
}

ucs_status_t Carrier::on_batch(void* self, const void* header, size_t header_size, void* data,
                               size_t size, const ucp_am_recv_param_t* param) {
  auto& carrier = *static_cast<Carrier*>(self);
  if (carrier.failure_ || !carrier.take_) return UCS_OK;
  try {
    if ((param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) ||
        payload_as<uint64_t>({static_cast<const std::byte*>(header), header_size}) !=
            carrier.received_++)
      throw ProtocolError("a batch came out of turn");
    (*carrier.take_)({static_cast<const std::byte*>(data), size});
  } catch (...) {
    carrier.failure_ = std::current_exception();
  }
  return UCS_OK;
}

bool Carrier::progress(const std::function<void(ConstBytes)>& take) {
  const uint64_t sent_before = sent_;
  while (std::unique_ptr<Batch> batch = outbox.take()) send(std::move(batch));
  take_ = &take;
  const bool worked = ucp_worker_progress(worker_.get()) != 0;
  if (failure_) std::rethrow_exception(failure_);
  retire();
  return worked || sent_ != sent_before;
}

int Carrier::arm() const {
  int fd = -1;
  const bool is_idle =
      ucp_worker_get_efd(worker_.get(), &fd) == UCS_OK && ucp_worker_arm(worker_.get()) == UCS_OK;
  return is_idle ? fd : -1;
}

}  // namespace softdpu::tunnel

// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/controller.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <climits>

#include "nvme/host/waiter.hpp"

namespace softdpu::nvmf::host {
namespace {

using std::chrono::milliseconds;

constexpr Queue::Shape admin_shape{.id = 0, .last_entry = 31, .depth = 1, .buffer_size = page_size};

Command get_property(uint32_t offset) {
  const bool is_wide = offset == NVME_REG_CAP;
  return {.opcode = nvme_admin_fabrics,
          .nsid = nvme_fabrics_type_property_get,
          .cdw10 = is_wide,
          .cdw11 = offset};
}

std::string why_connect_failed(const Completion& response, const Destination& destination) {
  const auto parameter = static_cast<BadParameter>(response.result);
  if (response.status() == Status::connect_bad_parameter &&
      parameter == BadParameter::subsystem_nqn) {
    return "it has no such subsystem (NVMe status 0x182); `softdpu nvmf identify` lists them";
  }
  if (response.status() == Status::connect_bad_host) {
    return fmt::format("{}; this host is {}", describe(response.status()), destination.host_nqn);
  }
  return describe(response.status());
}

}  // namespace

std::string default_host_nqn() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return "nqn.2014-08.org.nvmexpress:uuid:" + Uuid::of(name.data()).text();
}

Completion send_connect(Queue& queue, const Destination& destination, uint16_t controller_id,
                        milliseconds keep_alive) {
  nvmf_connect_data data{.cntlid = controller_id};
  std::ranges::copy(Uuid::of(destination.host_nqn).bytes, data.hostid);
  set_text(data.subsysnqn, destination.subsystem_nqn, '\0');
  set_text(data.hostnqn, destination.host_nqn, '\0');
  std::ranges::copy(bytes_of(data), queue.buffer(0).begin());
  return queue.execute({.opcode = nvme_admin_fabrics,
                        .nsid = nvme_fabrics_type_connect,
                        .cdw10 = uint32_t{queue.shape().id} << 16,
                        .cdw11 = queue.shape().last_entry,
                        .cdw12 = static_cast<uint32_t>(keep_alive.count())},
                       sizeof data);
}

Controller::Controller(Destination destination)
    : destination_(std::move(destination)),
      admin_(destination_.address, admin_shape, destination_.timeout),
      id_(connect(admin_, any_controller)) {
  enable();
  identity_ = identify<nvme_id_ctrl>(NVME_IDENTIFY_CNS_CTRL, 0);
  keeper_ = std::jthread([this](const std::stop_token& stop) { keep_alive(stop); });
}

uint16_t Controller::connect(Queue& queue, uint16_t controller_id) {
  const auto keep_alive = std::chrono::ceil<milliseconds>(destination_.timeout);
  const Completion response = send_connect(queue, destination_, controller_id,
                                           queue.shape().id == 0 ? keep_alive : milliseconds{});
  const auto refuse = [&](const std::string& why) {
    throw std::runtime_error(fmt::format("cannot connect to {} at {}: {}",
                                         printable(destination_.subsystem_nqn),
                                         destination_.address.text(), why));
  };
  if (response.status() != Status::success) refuse(why_connect_failed(response, destination_));
  if (response.result >> 16 & 0xffff) refuse("it asks for authentication, which this host lacks");
  return static_cast<uint16_t>(response.result);
}

void Controller::enable() {
  capabilities_ = require("read the controller's capabilities", get_property(NVME_REG_CAP));
  const uint32_t smallest_page = NVME_GET(capabilities_, CAP_MPSMIN);
  const uint32_t configuration = NVME_SET(1, CC_EN) | NVME_SET(smallest_page, CC_MPS) |
                                 NVME_SET(6, CC_IOSQES) | NVME_SET(4, CC_IOCQES);
  require("enable the controller", {.opcode = nvme_admin_fabrics,
                                    .nsid = nvme_fabrics_type_property_set,
                                    .cdw11 = NVME_REG_CC,
                                    .cdw12 = configuration});
  const Clock::time_point deadline = Clock::now() + destination_.timeout;
  for (;;) {
    const uint64_t status = require("read the controller's status", get_property(NVME_REG_CSTS));
    if (NVME_GET(status, CSTS_RDY)) return;
    if (NVME_GET(status, CSTS_CFS) || Clock::now() > deadline) {
      throw std::runtime_error("the target's controller did not become ready");
    }
    std::this_thread::sleep_for(milliseconds(10));  // there is no event for this
  }
}

void Controller::keep_alive(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  const Clock::duration interval = destination_.timeout / destination_.keep_alives_per_timeout;
  const auto is_over = [&] { return stop.stop_requested(); };
  try {
    while (!stopped.wait_for(lock, stop, interval, is_over)) {
      // Not execute(): a silent target must not hold up the destructor.
      admin_.submit(0, {.opcode = nvme_admin_keep_alive}, 0);
      Waiter waiter({&admin_});
      while (admin_.poll().empty() && !is_over()) waiter.idle(Clock::now());
    }
  } catch (const std::exception&) {
    admin_failure_ = std::current_exception();
  }
}

uint32_t Controller::max_transfer() const {
  constexpr unsigned longest_sgl = 23;  // as a power of two
  const unsigned limit = 12 + NVME_GET(capabilities_, CAP_MPSMIN) + identity_.mdts;
  return 1U << (identity_.mdts == 0 ? longest_sgl : std::min(limit, longest_sgl));
}

uint32_t Controller::max_depth() const {
  const uint32_t entries = NVME_GET(capabilities_, CAP_MQES) + 1;
  return std::min<uint32_t>(entries, identity_.maxcmd == 0 ? UINT16_MAX - 1 : identity_.maxcmd);
}

uint32_t Controller::in_capsule_limit() const {
  if (!(identity_.sgls & NVME_CTRL_SGLS_OFFSET) || identity_.icdoff != 0) return 0;
  const uint64_t capsule = std::max<uint64_t>(identity_.ioccsz * uint64_t{16}, sizeof(Command));
  return std::min<uint64_t>(capsule - sizeof(Command), max_transfer());
}

Completion Controller::execute(const Command& command, std::span<std::byte> data) {
  const std::lock_guard lock(mutex_);
  if (admin_failure_) std::rethrow_exception(admin_failure_);
  const std::span<std::byte> buffer = admin_.buffer(0).first(data.size());
  std::ranges::copy(data, buffer.begin());
  const Completion response = admin_.execute(command, data.size());
  std::ranges::copy(buffer, data.begin());
  return response;
}

uint64_t Controller::require(const std::string& doing, const Command& command,
                             std::span<std::byte> data) {
  const Completion response = execute(command, data);
  if (response.status() != Status::success) {
    throw std::runtime_error(fmt::format("cannot {}: {}", doing, describe(response.status())));
  }
  return response.result;
}

template <class Page>
Page Controller::identify(uint8_t selector, uint32_t nsid) {
  Page page{};
  require(fmt::format("identify (CNS {}, namespace {})", selector, nsid),
          {.opcode = nvme_admin_identify, .nsid = nsid, .cdw10 = selector},
          std::as_writable_bytes(std::span(&page, 1)));
  return page;
}

std::vector<uint32_t> Controller::namespace_ids() {
  std::vector<uint32_t> ids;
  for (uint32_t last = 0; ids.size() < UINT16_MAX;) {
    const auto list = identify<nvme_ns_list>(NVME_IDENTIFY_CNS_NS_ACTIVE_LIST, last);
    for (const uint32_t id : list.ns) {
      if (id <= last) return ids;
      ids.push_back(last = id);
    }
  }
  return ids;
}

Namespace Controller::describe_namespace(uint32_t id) {
  const auto page = identify<nvme_id_ns>(NVME_IDENTIFY_CNS_NS, id);
  const nvme_lbaf& format = page.lbaf[(page.flbas & 0x0f) | (page.flbas & 0x60) >> 1];
  if (format.ds < 9 || format.ds > 20 || page.nsze >> (63 - format.ds) != 0) {
    throw std::runtime_error(fmt::format(
        "the target says that namespace {} has {} blocks of 2^{} bytes, which cannot be", id,
        page.nsze, format.ds));
  }
  return {id, page.nsze, 1U << format.ds, format.ms, load<Uuid>(bytes_of(page.nguid))};
}

Uuid Controller::namespace_uuid(uint32_t id) {
  std::array<std::byte, NVME_IDENTIFY_DATA_SIZE> page{};
  const Command command{
      .opcode = nvme_admin_identify, .nsid = id, .cdw10 = NVME_IDENTIFY_CNS_NS_DESC_LIST};
  if (execute(command, page).status() != Status::success) return {};  // older than NVMe 1.3
  constexpr size_t header = 4;
  for (Bytes rest = page; rest.size() >= header + sizeof(Uuid) && rest[1] != std::byte{};) {
    if (rest[0] == std::byte{NVME_NIDT_UUID}) return load<Uuid>(rest.subspan(header));
    rest = rest.subspan(std::min(rest.size(), header + static_cast<size_t>(rest[1])));
  }
  return {};
}

Namespace Controller::choose_namespace(std::optional<uint32_t> id) {
  const std::vector<uint32_t> ids = namespace_ids();
  if (ids.empty()) throw std::runtime_error("the subsystem has no namespace");
  if (!id && ids.size() > 1) {
    throw std::runtime_error(
        fmt::format("choose a namespace with --nsid; the subsystem has {}", fmt::join(ids, ", ")));
  }
  if (id && std::ranges::find(ids, *id) == ids.end()) {
    throw std::runtime_error(
        fmt::format("there is no namespace {}; the subsystem has {}", *id, fmt::join(ids, ", ")));
  }
  const Namespace chosen = describe_namespace(id.value_or(ids.front()));
  if (chosen.metadata_size != 0 || chosen.block_size > max_transfer()) {
    throw std::runtime_error(fmt::format(
        "this host cannot use namespace {}, whose blocks have {} bytes and {} of metadata",
        chosen.id, chosen.block_size, chosen.metadata_size));
  }
  return chosen;
}

void Controller::read_log(uint8_t page, uint64_t offset, std::span<std::byte> data) {
  const auto last_word = static_cast<uint32_t>(data.size() / 4 - 1);
  require(fmt::format("read log page {:#x}", page),
          {.opcode = nvme_admin_get_log_page,
           .cdw10 = page | last_word << 16,
           .cdw12 = static_cast<uint32_t>(offset),
           .cdw13 = static_cast<uint32_t>(offset >> 32)},
          data);
}

std::vector<std::unique_ptr<Queue>> Controller::open_queues(uint32_t count, uint32_t depth,
                                                            uint32_t buffer_size) {
  if (depth > max_depth()) {
    throw std::runtime_error(
        fmt::format("the target's queues have a depth of {}, not {}", max_depth(), depth));
  }
  const uint64_t offer = require("ask for I/O queues", {.opcode = nvme_admin_set_features,
                                                        .cdw10 = NVME_FEAT_FID_NUM_QUEUES,
                                                        .cdw11 = (count - 1) * 0x1'0001});
  const uint64_t granted = std::min(offer & 0xffff, offer >> 16 & 0xffff) + 1;
  if (count > granted) {
    throw std::runtime_error(fmt::format("the target grants {} queues, not {}", granted, count));
  }
  // A queue holds one command less than its size, but Linux fills it, so targets allow that.
  const auto last_entry = std::min<uint32_t>(depth, NVME_GET(capabilities_, CAP_MQES));
  std::vector<std::unique_ptr<Queue>> queues;
  for (uint32_t id = 1; id <= count; ++id) {
    const Queue::Shape shape{
        .id = static_cast<uint16_t>(id),
        .last_entry = static_cast<uint16_t>(last_entry),
        .depth = static_cast<uint16_t>(depth),
        .buffer_size = std::max<uint32_t>(buffer_size, sizeof(nvmf_connect_data)),
        .in_capsule_limit = in_capsule_limit()};
    queues.push_back(std::make_unique<Queue>(destination_.address, shape, destination_.timeout));
    connect(*queues.back(), id_);
  }
  return queues;
}

}  // namespace softdpu::nvmf::host

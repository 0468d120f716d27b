// SPDX-License-Identifier: Apache-2.0
// What an NVMe-oF host sends: a connection's private data, admin capsules and I/O capsules.

#include "base/util/address_range.hpp"
#include "doca/sta/capsule.hpp"
#include "doca/sta/limits.hpp"
#include "fuzz/target.hpp"
#include "nvme/target/controller.hpp"

namespace softdpu::nvmf::target {
namespace {

using test::Fuzz;
using test::Input;
using test::raw;
using test::spell;

const Limits fuzzed_limits{{4, 32, 128}, 64 << 10, 4096 + 64};
const Namespace fuzzed_namespace{1, "disk", 1000, 512, {}};

TEST_F(Fuzz, nvme_private_data) {
  const auto run = [](Input input) {
    const QueueLimits& limits = fuzzed_limits.queues;
    const auto parsed = parse_queue_request(raw(input.rest()), limits);
    const auto* request = std::get_if<QueueRequest>(&parsed);
    if (!request) {
      INVARIANT(!describe(std::get<Refusal>(parsed)).starts_with("reason"));
      return false;
    }
    INVARIANT(input.rest().starts_with(spell(*request)));
    INVARIANT(request->queue_id <= limits.io_queues && request->entries() >= 2);
    INVARIANT(request->entries() <= (request->queue_id ? limits.io_entries : limits.admin_entries));
    return true;
  };
  drive({run, {spell(QueueRequest{0, 0, 32, 31}), spell(QueueRequest{0, 4, 128, 127}) + "more"}});
}

void check_discard(const Command& command, Bytes data) {
  const auto parsed = parse_discard(command, data, fuzzed_namespace);
  const auto* ranges = std::get_if<std::vector<BlockRange>>(&parsed);
  if (!ranges) return;
  INVARIANT(ranges->size() <= data.size() / sizeof(nvme_dsm_range));
  for (const auto& [first, count] : *ranges) {
    INVARIANT(count > 0 && AddressRange{0, fuzzed_namespace.blocks}.contains(first, count));
  }
}

TEST_F(Fuzz, nvme_io_capsule) {
  using Type = sta::DataPlace::Type;
  const auto run = [](Input input) {
    const Bytes bytes = raw(input.rest());
    const std::optional<sta::Capsule> capsule = sta::parse_capsule(bytes);
    INVARIANT(capsule.has_value() == (bytes.size() >= 4));  // whatever has an id gets an answer
    if (!capsule) return false;
    const auto command = load<Command>(bytes);  // the target's own reading of the same bytes
    INVARIANT(capsule->connect_queue_id().has_value() == command.is_connect());
    const sta::DataPlace& data = capsule->data;
    if (capsule->fault) {
      INVARIANT(capsule->fault->status != NVME_SC_SUCCESS && data.type == Type::none);
      return false;
    }
    INVARIANT(bytes.size() >= sizeof command && (data.type == Type::none) == (data.length == 0));
    INVARIANT(data.type == Type::none || data.length == command.sgl.length());
    if (data.type == Type::keyed) {
      INVARIANT(data.key == command.sgl.key() && data.length <= sta::limits::io_size);
      INVARIANT(data.address + (data.length - 1) >= data.address);
    } else if (data.type == Type::in_capsule) {
      INVARIANT(data.address >= sizeof command);
      INVARIANT(AddressRange{0, bytes.size()}.contains(data.address, data.length));
      check_discard(command, bytes.subspan(data.address, data.length));
    }
    if (!capsule->is_offloadable()) return true;
    if (sta::check_data_length(*capsule, 512)) return false;
    INVARIANT(command.opcode == nvme_cmd_flush || data.length == command.block_count() * 512);
    return true;
  };
  Command read = block_command(nvme_cmd_read, 1, 0, 8),
          write = block_command(nvme_cmd_write, 1, 0, 1);
  read.sgl = Sgl::of_memory(0x1000, 4096, 7);
  write.sgl = Sgl::of_capsule(512);
  const Command discard{
      .opcode = nvme_cmd_dsm, .sgl = Sgl::of_capsule(32), .cdw10 = 1, .cdw11 = NVME_DSMGMT_AD};
  drive(
      {run,
       {spell(read), spell(write) + std::string(512, 'w'), spell(Command{.opcode = nvme_cmd_flush}),
        spell(discard, nvme_dsm_range{0, 8, 0}, nvme_dsm_range{0, 1, 999})}});
}

/// A host's admin queue, as AdminQueue serves it. A later Connect stands for an I/O queue's.
class AdminSession {
 public:
  AdminSession() = default;
  AdminSession(const AdminSession&) = delete;

  /// Whether the command succeeded, or waits for an event.
  bool serve(Bytes capsule) {
    const auto parsed = parse_admin_capsule(capsule, fuzzed_limits.max_transfer);
    if (const auto* refusal = std::get_if<Reply>(&parsed)) return refused(*refusal);
    const auto& [command, data] = std::get<AdminCapsule>(parsed);
    INVARIANT(data.empty() || AddressRange{address_of(capsule.data()), capsule.size()}.contains(
                                  address_of(data.data()), data.size()));
    if (command.is_connect()) return connect(command, data);
    if (!controller_) return false;
    if (command.id % 2 && flushed_) std::exchange(flushed_, {})(Status::success);

    const std::optional<Reply> reply = controller_->execute(command);
    if (!reply) {
      INVARIANT(command.opcode == nvme_admin_async_event);
      return true;
    }
    if (reply->status != Status::success) return refused(*reply);
    if (reply->data.empty()) return true;
    // The queue writes this data to the host's memory.
    INVARIANT(command.sgl.is_keyed() && reply->data.size() == command.sgl.length());
    INVARIANT(reply->data.size() <= fuzzed_limits.max_transfer);
    return true;
  }

 private:
  static bool refused(const Reply& reply) {
    INVARIANT(reply.status != Status::success && reply.data.empty());
    INVARIANT(reply.completion(0, 0).status() == reply.status);
    return false;
  }

  bool connect(const Command& command, Bytes data) {
    const QueueRequest queue{.queue_id = controller_ != nullptr, .last_entry = 31};
    const auto parsed = parse_connect(command, data, queue);
    if (const auto* refusal = std::get_if<Reply>(&parsed)) return refused(*refusal);
    const auto& request = std::get<ConnectRequest>(parsed);
    INVARIANT(request.last_entry > 0 && request.last_entry <= queue.last_entry);
    for (const char letter : printable(request.host_nqn)) INVARIANT(uint8_t(letter) >= ' ');
    if (controller_) {
      const auto attached = controllers_.attach(request);
      if (const auto* refusal = std::get_if<Reply>(&attached)) return refused(*refusal);
      INVARIANT(request.host_nqn == controller_->host_nqn() && !controller_->is_discovery());
      return true;
    }
    const auto created = controllers_.create(request, Address::parse("127.0.0.1"));
    if (const auto* refusal = std::get_if<Reply>(&created)) return refused(*refusal);
    controller_ = std::get<std::shared_ptr<Controller>>(created);
    INVARIANT(controller_->is_discovery() || request.host_nqn == "host");
    return true;
  }

  std::function<void(Status)> flushed_;
  const Subsystem subsystem_{.nqn = "subsystem",
                             .allowed_hosts = {"host"},
                             .namespaces = {fuzzed_namespace},
                             .limits = fuzzed_limits,
                             .traffic = [](uint32_t) { return Traffic{1, 2, 3, 4, 5, 6}; },
                             .flush =
                                 [this](std::function<void(Status)> done) {
                                   INVARIANT(!flushed_);  // a host cannot pile them up
                                   flushed_ = std::move(done);
                                 }};
  Controllers controllers_{subsystem_};
  std::shared_ptr<Controller> controller_;
};

/// Each capsule of an input follows its length.
std::string framed(const std::string& capsule) {
  return spell(static_cast<uint16_t>(capsule.size())) + capsule;
}

std::string connect_capsule(std::string_view nqn, uint16_t queue_id, uint16_t controller_id) {
  nvmf_connect_data data{.cntlid = controller_id};
  set_text(data.subsysnqn, nqn, '\0');
  set_text(data.hostnqn, "host", '\0');
  return framed(spell(Command{.opcode = nvme_admin_fabrics,
                              .nsid = nvme_fabrics_type_connect,
                              .sgl = Sgl::of_capsule(sizeof data),
                              .cdw10 = uint32_t{queue_id} << 16,
                              .cdw11 = 31},
                      data));
}

std::string admin_capsule(uint8_t opcode, uint32_t nsid, uint32_t length, uint32_t cdw10,
                          uint32_t cdw11 = 0, uint32_t cdw12 = 0) {
  return framed(spell(Command{.opcode = opcode,
                              .nsid = nsid,
                              .sgl = Sgl::of_memory(0x1000, length, 7),
                              .cdw10 = cdw10,
                              .cdw11 = cdw11,
                              .cdw12 = cdw12}));
}

TEST_F(Fuzz, nvme_admin) {
  const auto run = [](Input input) {
    AdminSession session;
    bool all_succeeded = true;
    while (!input.empty()) {
      const Bytes framed = raw(input.take(input.take<uint16_t>()));
      all_succeeded &= session.serve(std::vector(framed.begin(), framed.end()));
    }
    return all_succeeded;
  };
  const auto configure = [](uint32_t value) {
    return admin_capsule(nvme_admin_fabrics, nvme_fabrics_type_property_set, 0, 0, NVME_REG_CC,
                         value);
  };
  const auto property = [](uint32_t offset) {
    return admin_capsule(nvme_admin_fabrics, nvme_fabrics_type_property_get, 0, 0, offset);
  };
  const auto log = [](uint32_t id) {
    return admin_capsule(nvme_admin_get_log_page, 0, 512, 127 << 16 | id);
  };
  const auto identify = [](uint32_t what) {
    return admin_capsule(nvme_admin_identify, 1, 4096, what);
  };
  const std::string enabled = connect_capsule("subsystem", 0, any_controller) + configure(1);
  drive({run,
         {connect_capsule(NVME_DISC_SUBSYS_NAME, 0, any_controller) + configure(1) +
              identify(NVME_IDENTIFY_CNS_CTRL) + log(NVME_LOG_LID_DISCOVER),
          enabled + identify(NVME_IDENTIFY_CNS_CTRL) + identify(NVME_IDENTIFY_CNS_NS) +
              log(NVME_LOG_LID_SMART) + admin_capsule(nvme_admin_async_event, 0, 0, 0),
          enabled + identify(NVME_IDENTIFY_CNS_NS_DESC_LIST) +
              identify(NVME_IDENTIFY_CNS_NS_ACTIVE_LIST) + log(NVME_LOG_LID_FW_SLOT) +
              log(NVME_LOG_LID_CMD_EFFECTS),
          enabled + admin_capsule(nvme_admin_set_features, 0, 0, NVME_FEAT_FID_NUM_QUEUES) +
              admin_capsule(nvme_admin_get_features, 0, 0, NVME_FEAT_FID_VOLATILE_WC) +
              connect_capsule("subsystem", 1, 1) + property(NVME_REG_CAP) +
              configure(1 | NVME_SET(NVME_CC_SHN_NORMAL, CC_SHN)) + property(NVME_REG_CSTS) +
              configure(0)}});
}

}  // namespace
}  // namespace softdpu::nvmf::target

// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/capsules.hpp"

namespace softdpu::nvmf::target {

Parsed<AdminCapsule> parse_admin_capsule(Bytes capsule, uint32_t max_transfer) {
  const auto command = load<Command>(capsule);
  if (capsule.size() < sizeof command) return Reply{Status::invalid_field};
  if ((command.flags & (Command::fused | Command::pointer_kind)) != Command::uses_sgl) {
    return Reply{Status::invalid_field};
  }
  const Sgl& sgl = command.sgl;
  if (sgl.is_keyed()) {
    if (sgl.length() > max_transfer) return Reply{Status::invalid_field};
    return AdminCapsule{command};
  }
  if (sgl.type() != Sgl::in_capsule || command.direction() == NVME_DATA_TFR_CTRL_TO_HOST) {
    return Reply{Status::invalid_sgl_type};
  }
  const Bytes data = capsule.subspan(sizeof command);
  if (sgl.address > data.size()) return Reply{Status::invalid_sgl_offset};
  if (sgl.length() > data.size() - sgl.address) return Reply{Status::invalid_sgl_length};
  return AdminCapsule{command, data.subspan(sgl.address, sgl.length())};
}

Reply bad_parameter(BadParameter parameter) {
  return {Status::connect_bad_parameter, static_cast<uint32_t>(parameter)};
}

Parsed<ConnectRequest> parse_connect(const Command& command, Bytes data,
                                     const QueueRequest& queue) {
  if (data.size() != sizeof(nvmf_connect_data)) return Reply{Status::invalid_sgl_length};
  if ((command.cdw10 & 0xffff) != 0) return Reply{Status::connect_bad_format};
  const auto record = load<nvmf_connect_data>(data);
  ConnectRequest request{.queue_id = static_cast<uint16_t>(command.cdw10 >> 16),
                         .last_entry = static_cast<uint16_t>(command.cdw11),
                         .controller_id = record.cntlid,
                         .keep_alive_ms = command.cdw12,
                         .host_id = load<Uuid>(bytes_of(record.hostid)),
                         .subsystem_nqn = std::string(text_of(record.subsysnqn)),
                         .host_nqn = std::string(text_of(record.hostnqn))};
  if (request.queue_id != queue.queue_id) return bad_parameter(BadParameter::queue_id);
  if (request.last_entry == 0 || request.last_entry > queue.last_entry) {
    return bad_parameter(BadParameter::queue_size);
  }
  // An empty name is taken, as Linux's and SPDK's targets take it: SPDK's perf sends one.
  if (request.host_nqn.size() > NVMF_NQN_SIZE) return bad_parameter(BadParameter::host_nqn);
  return request;
}

Parsed<std::vector<BlockRange>> parse_discard(const Command& command, Bytes data,
                                              const Namespace& space) {
  const size_t count = (command.cdw10 & 0xff) + 1;
  // Some hosts send room for 256 ranges, however many they use.
  if (data.size() < count * sizeof(nvme_dsm_range)) return Reply{Status::invalid_sgl_length};
  std::vector<BlockRange> ranges;
  for (size_t i = 0; i < count; ++i) {
    const auto range = load<nvme_dsm_range>(data.subspan(i * sizeof(nvme_dsm_range)));
    if (range.slba > space.blocks || range.nlb > space.blocks - range.slba) {
      return Reply{Status::lba_out_of_range};
    }
    if (range.nlb > 0 && command.cdw11 & NVME_DSMGMT_AD) ranges.push_back({range.slba, range.nlb});
  }
  return ranges;
}

}  // namespace softdpu::nvmf::target

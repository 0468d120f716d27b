// SPDX-License-Identifier: Apache-2.0
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "nvme/host/discovery.hpp"
#include "units.hpp"

namespace softdpu::nvmf::tool {
namespace {

using Json = nlohmann::ordered_json;

Json namespace_facts(host::Controller& controller, uint32_t id) {
  const host::Namespace space = controller.describe_namespace(id);
  const Uuid uuid = controller.namespace_uuid(id);
  return {{"nsid", id},
          {"size", space.size()},
          {"blocks", space.blocks},
          {"block_size", space.block_size},
          {"uuid", uuid == Uuid{} ? Json() : Json(uuid.text())},
          {"nguid", space.nguid == Uuid{} ? Json() : Json(space.nguid.hex())}};
}

Json subsystem_facts(const host::Destination& destination) {
  host::Controller controller(destination);
  const nvme_id_ctrl& page = controller.identity();
  Json namespaces = Json::array();
  for (const uint32_t id : controller.namespace_ids()) {
    namespaces.push_back(namespace_facts(controller, id));
  }
  return {{"nqn", printable(text_of(page.subnqn))},
          {"model", printable(text_of(page.mn))},
          {"serial", printable(text_of(page.sn))},
          {"firmware", printable(text_of(page.fr))},
          {"nvme_version", fmt::format("{}.{}", page.ver >> 16, page.ver >> 8 & 0xff)},
          {"max_transfer", controller.max_transfer()},
          {"max_depth", controller.max_depth()},
          {"in_capsule_data", controller.in_capsule_limit()},
          {"discard", (page.oncs & NVME_CTRL_ONCS_DSM) != 0},
          {"write_zeroes", (page.oncs & NVME_CTRL_ONCS_WRITE_ZEROES) != 0},
          {"namespaces", namespaces}};
}

std::string row(const std::string& name, const Json& value) {
  if (value.is_null()) return {};
  const std::string text = value.is_string()    ? value.get<std::string>()
                           : value.is_boolean() ? (value.get<bool>() ? "yes" : "no")
                                                : value.dump();
  return fmt::format("{:<19}{}\n", name, text);
}

std::string subsystem_text(const Json& facts) {
  std::string text = "\n" + row("subsystem", facts["nqn"]) + row("  model", facts["model"]) +
                     row("  serial", facts["serial"]) + row("  firmware", facts["firmware"]) +
                     row("  NVMe version", facts["nvme_version"]) +
                     row("  largest command", size_text(facts["max_transfer"])) +
                     row("  queue depth", facts["max_depth"]) +
                     row("  in-capsule data", size_text(facts["in_capsule_data"])) +
                     row("  discard", facts["discard"]) +
                     row("  write zeroes", facts["write_zeroes"]);
  for (const Json& space : facts["namespaces"]) {
    text += row("  namespace " + space["nsid"].dump(),
                fmt::format("{}: {} blocks of {} bytes", size_text(space["size"]),
                            space["blocks"].dump(), space["block_size"].dump())) +
            row("    UUID", space["uuid"]) + row("    NGUID", space["nguid"]);
  }
  return text;
}

}  // namespace

void identify(const HostOptions& options) {
  host::Destination destination = options.destination;
  const std::vector<std::string> nqns = destination.subsystem_nqn.empty()
                                            ? host::discover(destination)
                                            : std::vector{destination.subsystem_nqn};
  Json report{{"address", destination.address.text()},
              {"host_nqn", destination.host_nqn},
              {"subsystems", Json::array()}};
  std::string text = row("target", report["address"]) + row("this host", report["host_nqn"]);
  for (const std::string& nqn : nqns) {
    destination.subsystem_nqn = nqn;
    report["subsystems"].push_back(subsystem_facts(destination));
    text += subsystem_text(report["subsystems"].back());
  }
  print(options.json ? report.dump(2) + '\n' : text);
}

}  // namespace softdpu::nvmf::tool

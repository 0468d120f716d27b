// SPDX-License-Identifier: Apache-2.0
// What users write to set softdpu up: fault rules, a device profile, and a DPA's resources.

#include <libflexio/flexio.h>

#include <set>

#include "base/api/rules.hpp"
#include "base/inject/fault_rule.hpp"
#include "fuzz/target.hpp"
#include "profile/profile_file.hpp"

namespace softdpu::test {
namespace {

bool breaks(const Failure& failure, const Rule& rule) {
  return failure.status().breach() && &failure.status().breach()->rule == &rule;
}

void check_fault(const FaultRule& rule) {
  using Subject = FaultRule::Subject;
  const FaultEffect& effect = rule.effect;
  INVARIANT(!rule.pattern.empty() && !rule.program.empty());
  INVARIANT(rule.nth.first >= 1 && rule.nth.first <= rule.nth.last);
  INVARIANT(effect.delay.count() >= 0 && effect.delay <= std::chrono::hours(1));
  INVARIANT(effect.code != DOCA_SUCCESS || effect.delay.count() > 0 || effect.disconnect ||
            effect.drive != DriveEffect::none || effect.corrupt_at);
  INVARIANT(!effect.fatal || rule.subject == Subject::task);
  const bool can_be_cut = rule.subject == Subject::send || rule.subject == Subject::link ||
                          rule.subject == Subject::frame;
  INVARIANT(can_be_cut ? effect.code == DOCA_SUCCESS : !effect.disconnect);

  // Messages quote a rule by its text, which must mean the same on its own.
  const auto meaning = [](const FaultRule& of) {
    return std::tie(of.text, of.subject, of.pattern, of.program, of.nth.first, of.nth.last,
                    of.effect.code, of.effect.delay, of.effect.fatal, of.effect.disconnect);
  };
  const std::vector<FaultRule> again = parse_fault_rules(rule.text);
  INVARIANT(again.size() == 1 && meaning(again[0]) == meaning(rule));
}

TEST_F(Fuzz, fault_rules) {
  const auto run = [](Input input) {
    std::vector<FaultRule> parsed;
    try {
      parsed = parse_fault_rules(input.rest());
    } catch (const Failure& failure) {
      INVARIANT(breaks(failure, rules::setting_is_valid));
      return false;
    }
    for (const FaultRule& rule : parsed) check_fault(rule);
    return true;
  };
  drive({run,
         {"call=doca_mmap_*,nth=2-5,code=no_memory", "send=comch,disconnect; send=rdma,delay=20ms",
          "link=1-2;drive=write,lba=8-9,full;frame=p0,corrupt=30;entry=A*,nth=2",
          " task = *memcpy* , nth=3-, delay=500us, fatal, program=app, code=DOCA_ERROR_AGAIN;;"}});
}

void check_profile(const Profile& profile) {
  INVARIANT(!profile.devices.empty());
  std::set<uint16_t> represented;
  for (const DeviceInfo& device : profile.devices) {
    INVARIANT(profile.find(device.id) == &device);
    INVARIANT(PciAddress::parse(device.pci.text()) == device.pci);
    for (const uint16_t id : device.represents) {
      INVARIANT(device.side == Side::dpu && id != device.id && profile.find(id));
      INVARIANT(represented.insert(id).second);
    }
  }
  std::set<std::string> names;
  for (const DeviceInfo& device : profile.seen_from(Side::both)) {
    INVARIANT(names.insert(device.name).second);
    INVARIANT(device.name.size() < 64 && device.interface.size() < 16);  // verbs' and Linux's room
  }
}

TEST_F(Fuzz, profile) {
  const auto run = [](Input input) {
    const std::string path = file_holding(input);
    try {
      check_profile(load_profile(path));
      return true;
    } catch (const Failure& failure) {
      INVARIANT(breaks(failure, rules::profile_is_valid));
      INVARIANT(failure.status().breach()->found.starts_with(path + ':'));
      return false;
    }
  };
  drive({run,
         {"version: 1\nlimits:\n  dma_max_buffer_size: 1 MiB\n  dpa_cores: 0x10\n",
          "version: 1\ndevices:\n"
          "  - {name: mlx5_0, side: host, pci: b1:00.0}\n"
          "  - {name: mlx5_1, side: host, pci: b1:00.2, type: vf, interface: v}\n"
          "  - {name: mlx5_0, side: dpu, pci: 03:00.0}\n"
          "  - {name: b, side: dpu, pci: 0000:03:00.1, representors: [v, s]}\n"
          "  - {name: c, side: DPU, pci: 03:00.0, type: sf, sf_index: 2, interface: s}\n"},
         {",", "{version: 1},"},  // yaml-cpp read these for ever
         200});
}

TEST_F(Fuzz, dpa_resources) {
  const auto run = [](Input input) {
    const std::string text(input.rest());
    flexio_resource* resource = nullptr;
    if (flexio_resources_create("app", text.data(), text.size(), &resource) != 0) {
      INVARIANT(resource == nullptr);
      return false;
    }
    const uint32_t* units = flexio_resources_get_eus(resource);
    const int count = flexio_resources_get_eus_num(resource);
    INVARIANT(count >= 0 && std::ssize(std::set(units, units + count)) == count);
    INVARIANT(flexio_resources_destroy(resource) == 0);
    return true;
  };
  drive({run,
         {"version: 1\n---\n- name: app\n  affinity_EUs: &units [9, 4-6]\n  groups: *units\n",
          "apps: {app: {number_of_EUs: 1, EUs: [0]}, other: {groups: [1]}}"},
         {},
         200});
}

}  // namespace
}  // namespace softdpu::test

// SPDX-License-Identifier: Apache-2.0
#include <array>

#include "argp_fixture.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

std::string name_and_close(const doca_argp_device_ctx& device) {
  std::array<char, DOCA_DEVINFO_IBDEV_NAME_SIZE> name{};
  EXPECT_OK(doca_devinfo_get_ibdev_name(doca_dev_as_devinfo(device.dev), name.data(), name.size()));
  EXPECT_OK(doca_dev_close(device.dev));
  return name.data() + (device.devargs ? std::string(" ") + device.devargs : "");
}

doca_error_t note_device(void* value, void* calls) {
  return note(calls, name_and_close(*static_cast<doca_argp_device_ctx*>(value)));
}

doca_error_t note_representor(void* value, void* calls) {
  const auto& given = *static_cast<doca_argp_device_rep_ctx*>(value);
  std::array<char, DOCA_DEVINFO_REP_PCI_ADDR_SIZE> address{};
  EXPECT_OK(
      doca_devinfo_rep_get_pci_addr_str(doca_dev_rep_as_devinfo(given.dev_rep), address.data()));
  EXPECT_OK(doca_dev_rep_close(given.dev_rep));
  return note(calls, address.data() + (" on " + name_and_close(given.dev_ctx)));
}

void register_device_flags() {
  doca_argp_param* device =
      make_flag("a", nullptr, DOCA_ARGP_TYPE_DEVICE, doca_argp_param_set_multiplicity);
  doca_argp_param* representor =
      make_flag("r", nullptr, DOCA_ARGP_TYPE_DEVICE_REP, doca_argp_param_set_multiplicity);
  doca_argp_param_set_callback(device, note_device);
  doca_argp_param_set_callback(representor, note_representor);
  EXPECT_OK(doca_argp_register_param(device));
  EXPECT_OK(doca_argp_register_param(representor));
}

TEST_F(ArgpTest, ADeviceFlagGivesAnOpenDeviceAndItsArguments) {
  register_device_flags();
  EXPECT_OK(start({"-a", "pci/B1:00.1", "-a", "pci/0000:b1:00.0,x=1,y=2"}));
  EXPECT_THAT(calls, ElementsAre("mlx5_1", "mlx5_0 x=1,y=2"));
}

TEST_F(ArgpTest, TheProgramCanOpenDevicesItself) {
  register_device_flags();
  const auto open = [](doca_devinfo* info, void* all, doca_dev** dev) {
    note(all, "opening");
    return doca_dev_open(info, dev);
  };
  ASSERT_OK(doca_argp_register_dev_open_callback(open, &calls));
  EXPECT_OK(start({"-a", "pci/b1:00.0"}));
  EXPECT_THAT(calls, ElementsAre("opening", "mlx5_0"));
}

TEST_F(ArgpTest, WhenNoDeviceMatchesBothSidesAreListed) {
  register_device_flags();
  EXPECT_REFUSED(start({"-a", "pci/03:00.0"}), DOCA_ERROR_NOT_FOUND, "argp.no-such-device");
  EXPECT_THAT(
      last_report(),
      HasSubstr("The host has pci/0000:b1:00.0, pci/0000:b1:00.1; the DPU has pci/0000:03:00.0"));
  EXPECT_REFUSED(start({"-r", "pci/b1:00.0,pf0"}), DOCA_ERROR_NOT_FOUND, "argp.no-such-device");
  for (const char* name :
       {"b1:00.0", "pci/b1", "aux/", "aux/2x", "pci/b1:00.0,pf0vf[1-0]", "pci/b1:00.0,pf0vf[0"}) {
    EXPECT_REFUSED(start({"-r", name}), DOCA_ERROR_INVALID_VALUE, "argp.bad-value");
  }
}

SOFTDPU_PEER(parse_on_the_dpu) {
  Words calls;
  ASSERT_OK(doca_argp_init(nullptr, &calls));
  register_device_flags();
  EXPECT_OK(start({"-a", "aux/88", "-a", "pci/03:00.0", "-r", "pci/03:00.0,pf0", "-r",
                   "pci/03:00.0,c1pf0vf[0-1],x=1", "-r", "pci/03:00.0,pf0sf88"}));
  EXPECT_THAT(calls, ElementsAre("sub", "port", "0000:b1:00.0 on port", "0000:b1:00.2 on port x=1",
                                 "0000:b1:00.3 on port x=1", "0000:03:00.0 on port"));
  EXPECT_REFUSED(start({"-r", "pci/03:00.0,pf0vf[1-2]"}), DOCA_ERROR_NOT_FOUND,
                 "argp.no-such-device");
  EXPECT_THAT(last_report(), HasSubstr("pf0, pf0vf0, pf0vf1, pf0sf88"));
  EXPECT_OK(doca_argp_destroy());
}

/// Closes the representors that the flags give, and no device.
void parse_and_leave_devices_open(const Words& words) {
  ASSERT_OK(doca_argp_init(nullptr, nullptr));
  doca_argp_param* device =
      make_flag("a", nullptr, DOCA_ARGP_TYPE_DEVICE, doca_argp_param_set_multiplicity);
  doca_argp_param* representor =
      make_flag("r", nullptr, DOCA_ARGP_TYPE_DEVICE_REP, doca_argp_param_set_multiplicity);
  doca_argp_param_set_callback(device, [](void*, void*) { return DOCA_SUCCESS; });
  doca_argp_param_set_callback(representor, [](void* value, void*) {
    return doca_dev_rep_close(static_cast<doca_argp_device_rep_ctx*>(value)->dev_rep);
  });
  EXPECT_OK(doca_argp_register_param(device));
  EXPECT_OK(doca_argp_register_param(representor));
  EXPECT_OK(start(words));
  EXPECT_OK(doca_argp_destroy());
}

SOFTDPU_PEER(leave_a_parent_open) {
  parse_and_leave_devices_open({"-r", "pci/03:00.0,pf0sf[0-1]"});
}

SOFTDPU_PEER(leave_a_named_device_open) {
  parse_and_leave_devices_open({"-a", "pci/03:00.0", "-r", "pci/03:00.0,pf0sf[0-1]"});
}

TEST_F(ArgpTest, ADeviceThatWasOpenedOnlyForRepresentorsIsNoLeak) {
  const Words strict_dpu{"SOFTDPU_SIDE=dpu", "SOFTDPU_STRICT=1"};
  EXPECT_EQ(Peer(leave_a_parent_open, strict_dpu).join(), 0);
  EXPECT_NE(Peer(leave_a_named_device_open, strict_dpu).join(), 0);
}

TEST_F(ArgpTest, OnTheDpuFlagsNameSubFunctionsAndRangesOfRepresentors) {
  const std::string profile = write_file(scratch() / "lab.yaml", R"(version: 1
devices:
  - {name: pf, side: host, pci: b1:00.0}
  - {name: vf0, side: host, pci: b1:00.2, type: vf}
  - {name: vf1, side: host, pci: b1:00.3, type: vf}
  - {name: sub, side: dpu, pci: 03:00.0, type: sf, sf_index: 88, interface: sf88}
  - {name: port, side: dpu, pci: 03:00.0, representors: [b1:00.0, b1:00.2, b1:00.3, sf88]}
)");
  EXPECT_EQ(Peer(parse_on_the_dpu, {"SOFTDPU_SIDE=dpu", "SOFTDPU_PROFILE=" + profile}).join(), 0);
}

}  // namespace
}  // namespace softdpu::test

// SPDX-License-Identifier: Apache-2.0
// Processes, descriptors and device code of another release, and processes with another profile.

#include <softdpu/dpa_image.h>

#include "doca/rdma/endpoint.hpp"
#include "fabric_socket.hpp"
#include "kernels.h"
#include "processes.hpp"
#include "support/doca_dpa.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

TEST(Versions, BothProcessesNameBothAndTheCallFails) {
  const Exporter exporter;
  // A relay takes the exporter's place, and raises the version that each hello begins with.
  const std::filesystem::path door = only_socket_in(scratch() / "fabric");
  std::filesystem::rename(door, scratch() / "moved");
  const FabricSocket relay = FabricSocket::listen_at(door);
  const Importer importer;
  importer.begin(exporter.blob);
  const FabricSocket near = relay.accept(), far = FabricSocket::connect_to(scratch() / "moved");
  std::string outward = near.receive(), inward = far.receive();
  const int ours = static_cast<uint8_t>(outward.at(0));
  ++outward.at(0);
  ++inward.at(0);
  far.send(outward);
  near.send(inward);

  const std::string both = "speaks version " + std::to_string(ours + 1) +
                           " of the fabric's protocol, and this one " + std::to_string(ours);
  const std::string outcome = importer.outcome();
  EXPECT_THAT(outcome, testing::StartsWith("DOCA_ERROR_UNSUPPORTED_VERSION"));
  EXPECT_THAT(outcome, HasSubstr(both));
  EXPECT_EQ(far.receive(), "");
  EXPECT_THAT(exporter.news(), HasSubstr(both));

  std::filesystem::rename(scratch() / "moved", door);
  EXPECT_EQ(importer.write_to(exporter), went_well);
}

/// `take` must refuse the descriptor of a later release by name, and then take the real one.
void expect_version_checked(const std::string& descriptor,
                            const std::function<doca_error_t(const std::string&)>& take) {
  constexpr size_t version_offset = 6;  // after the magic number and the kind
  std::string later = descriptor + "and more fields";
  const int ours = static_cast<uint8_t>(later.at(version_offset)++);
  EXPECT_NE(take(later), DOCA_SUCCESS);
  EXPECT_THAT(take_reports(), HasSubstr("has version " + std::to_string(ours + 1) +
                                        "; this softdpu reads " + std::to_string(ours)));
  EXPECT_OK(take(descriptor));
}

TEST(Versions, ADescriptorsIsNamedBesideOurs) {
  Endpoint end;
  end.start();
  doca_dev* dev = end.dev.get();
  expect_version_checked(end.export_connection(), [&](const std::string& bytes) {
    return doca_rdma_connect(end.rdma, bytes.data(), bytes.size(), end.connection);
  });
  expect_version_checked(export_rdma(end.mmap.get(), dev), [&](const std::string& bytes) {
    doca_mmap* made = nullptr;
    const auto code = doca_mmap_create_from_export(nullptr, bytes.data(), bytes.size(), dev, &made);
    const Mmap held(made);
    return code;
  });
  const OwnedSyncEvent event = started_sync_event(dev);
  const uint8_t* exported = nullptr;
  size_t size = 0;
  ASSERT_OK(doca_sync_event_export_to_remote_pci(event.get(), dev, &exported, &size));
  expect_version_checked({exported, exported + size}, [&](const std::string& bytes) {
    doca_sync_event* made = nullptr;
    const auto code = doca_sync_event_create_from_export(
        dev, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &made);
    const OwnedSyncEvent held(made);
    return code;
  });
}

TEST(Versions, ADpaAppsIsNamedBesideOurs) {
  const Dev dev = open_device();
  doca_dpa_app later = *limits_app;
  ++later.version;
  const Dpa dpa = new_dpa(dev.get(), limits_app);
  EXPECT_NE(doca_dpa_set_app(dpa.get(), &later), DOCA_SUCCESS);
  EXPECT_THAT(take_reports(),
              HasSubstr("has format " + std::to_string(later.version) +
                        ", but this library reads " + std::to_string(limits_app->version)));
  EXPECT_OK(doca_dpa_start(dpa.get()));
}

std::string with_profile(const std::string& name, const std::string& lines) {
  return "SOFTDPU_PROFILE=" + write_file(scratch() / name, "version: 1\n" + lines + "\n");
}

RULE_CASE(GivingOneSideAProfile, "fabric.profile-mismatch",
          .says = {"lab.yaml, and this one the standard profile; dma_max_tasks is 16 there and "
                   "65536 here",
                   "lab.yaml; dma_max_tasks is 65536 there and 16 here"}) {
  // What counts is what a profile says, and not its file.
  const Exporter exporter({with_profile(
      "lab.yaml", faulty ? "limits: {dma_max_tasks: 16}" : "limits: {dma_max_tasks: 65536}")});
  EXPECT_THAT(Importer().write_to(exporter), testing::StartsWith(went_well));
}

TEST(Profiles, OtherDevicesAreReportedOnBothSidesButNotToTop) {
  const Exporter exporter(
      {with_profile("lab.yaml", "devices: [{name: mlx5_7, side: host, pci: ca:00.0}]")});
  const Outcome top = run({softdpu_program, "top", "--once"});
  EXPECT_THAT(top.out, HasSubstr(std::to_string(exporter.pid())));
  EXPECT_EQ(top.err, "");
  EXPECT_EQ(exporter.news(), "untouched");

  EXPECT_THAT(Importer().write_to(exporter), HasSubstr("the devices differ"));
  EXPECT_THAT(exporter.news(), HasSubstr("the devices differ"));
}

}  // namespace
}  // namespace softdpu::test

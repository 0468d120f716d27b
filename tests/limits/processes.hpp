// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <string>

#include "support/command.hpp"
#include "support/peer.hpp"

/// Two small programs to set against each other, and the users that they run as.
namespace softdpu::test {

using testing::HasSubstr;

#define REQUIRE_ROOT() \
  if (geteuid() != 0) GTEST_SKIP() << "changing user and mounting need root"

/// Users with no rights, and no process outside this test. `which` is 0 or 1.
uid_t test_user(int which);
void become(uid_t user);
/// The setting that has a peer become `user` when it calls become_the_chosen_user().
std::string as_user(uid_t user);
void become_the_chosen_user();

/// All the reports that have not been taken yet.
std::string take_reports();

inline const std::string softdpu_program = SOFTDPU_SDK_DIR "/bin/softdpu";

/// A process that exports some memory over PCI, and then only waits.
class Exporter : public Peer {
 public:
  explicit Exporter(const Words& environment = {});
  ~Exporter() { send_bytes("", 0); }

  /// Its new reports, then "written" or "untouched" for its memory.
  std::string news() const;

  const std::string blob = receive_bytes();
};

/// A process that imports memory and overwrites it by DMA, whenever it is asked to.
class Importer : public Peer {
 public:
  explicit Importer(const Words& environment = {});
  ~Importer() { send_bytes("", 0); }

  void begin(const std::string& blob) const { send_bytes(blob.data(), blob.size()); }
  /// The name of the code, on a line, and then its reports.
  std::string outcome() const { return receive_bytes(); }
  std::string write_to(const Exporter& exporter) const {
    begin(exporter.blob);
    return outcome();
  }
};

inline const std::string went_well = "DOCA_SUCCESS\n";

}  // namespace softdpu::test

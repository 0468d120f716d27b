// SPDX-License-Identifier: Apache-2.0
#include "open_vswitch.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "support/eventually.hpp"

namespace softdpu::test {
namespace {

std::string as_hex(const std::string& frame) {
  std::ostringstream text;
  for (const unsigned char byte : frame)
    text << std::hex << std::setfill('0') << std::setw(2) << unsigned{byte};
  return text.str();
}

}  // namespace

OpenVswitch::OpenVswitch() : folder_(scratch() / "ovs") {
  std::filesystem::create_directory(folder_);
  environment_ = {"OVS_SYSLOG_METHOD=null",
                  "PATH=" + std::string(std::getenv("PATH")) + ":/usr/sbin"};
  for (const std::string name : {"OVS_RUNDIR", "OVS_DBDIR", "OVS_LOGDIR", "OVS_SYSCONFDIR"})
    environment_.push_back(name + "=" + folder_.string());

  call({"ovsdb-tool", "create"});
  // Through env, which searches the PATH above.
  database_.emplace(Words{"env", "ovsdb-server", "--remote=punix:db.sock"}, environment_);
  if (!patiently([&] { return std::filesystem::exists(folder_ / "db.sock"); }))
    throw std::runtime_error("ovsdb-server did not start: " + database_->output());
  call({"ovs-vsctl", "--retry", "--timeout=60", "--no-wait", "init"});
  switch_.emplace(Words{"env", "ovs-vswitchd", "--enable-dummy=override", "--disable-system",
                        "--disable-system-route", "--unixctl=control"},
                  environment_);
  const auto port = [](const std::string& name, const std::string& number) {
    return Words{"--",  "add-port",  "br0", name,         "--",
                 "set", "interface", name,  "type=dummy", "ofport_request=" + number};
  };
  call(Words{"ovs-vsctl", "--timeout=60", "add-br", "br0", "--", "set", "bridge", "br0",
             "datapath_type=dummy", "fail_mode=secure"} +
       port("in", "1") + port("out", "2") +
       Words{"options:tx_pcap=" + (folder_ / "out.pcap").string()});
}

Words OpenVswitch::through(const std::string& rules, const Words& frames) {
  // A port takes its frames in turn, so a marker tells when it has dealt with those before.
  const std::string marker = std::string(12, 2) + "\x88\xb5the end";
  const Words control{"ovs-appctl", "--target", folder_ / "control"};
  call({"ovs-ofctl", "--protocols=OpenFlow13", "replace-flows", "br0",
        write_file(folder_ / "rules", "dl_type=0x88b5,priority=65535,actions=output:2\n" + rules)});
  call(control + Words{"revalidator/purge"});  // of what it cached under the old rules

  const size_t earlier = frames_out().size();
  Words came;
  constexpr size_t most_queued = 99;  // a dummy port holds 100
  for (size_t next = 0, markers = 1; next < frames.size(); ++markers) {
    Words inject{"netdev-dummy/receive", "in"};
    for (size_t count = 0; count < most_queued && next < frames.size(); ++count)
      inject.push_back(as_hex(frames[next++]));
    call(control + inject + Words{as_hex(marker)});
    const auto has_all = [&] {
      came = frames_out();
      came.erase(came.begin(), came.begin() + static_cast<ptrdiff_t>(earlier));
      return std::erase(came, marker) == markers;
    };
    if (!patiently(has_all)) throw std::runtime_error("no marker came: " + switch_->output());
  }
  return came;
}

void OpenVswitch::call(const Words& command) const {
  const Outcome outcome = run(Words{"env"} + command, environment_);
  if (outcome.status != 0) {
    throw std::runtime_error(command[0] + ", of Debian's openvswitch-switch, failed: " +
                             outcome.err + (switch_ ? switch_->output() : ""));
  }
}

/// The file is still being written, so its last record may be cut short.
Words OpenVswitch::frames_out() const {
  constexpr size_t file_header = 24, record_header = 16, length_at = 8;
  const std::string file = read_file(folder_ / "out.pcap");
  Words frames;
  for (size_t at = file_header; at + record_header <= file.size();) {
    uint32_t length = 0;
    std::memcpy(&length, &file[at + length_at], sizeof length);
    at += record_header + length;
    if (at <= file.size()) frames.push_back(file.substr(at - length, length));
  }
  return frames;
}

}  // namespace softdpu::test

// SPDX-License-Identifier: Apache-2.0
#include "processes.hpp"

#include <grp.h>
#include <sys/prctl.h>

#include "doca/dma/copier.hpp"
#include "squeeze.hpp"

namespace softdpu::test {
namespace {

constexpr size_t exported_size = 4096;

void reply(const Wire& wire, const std::string& text) { wire.send_bytes(text.data(), text.size()); }

SOFTDPU_PEER(exports_memory) {
  become_the_chosen_user();
  keep_slack_in_the_heap();
  const Dev dev = open_device();
  Bytes memory(exported_size);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  reply(parent, export_pci(mmap.get(), dev.get()));
  while (!parent.receive_bytes().empty()) {
    const char* state = memory == pattern(exported_size, 1) ? "written"
                        : memory == Bytes(exported_size)    ? "untouched"
                                                            : "garbled";
    reply(parent, take_reports() + state);
  }
}

SOFTDPU_PEER(imports_memory) {
  become_the_chosen_user();
  Copier copier;
  Bytes memory = pattern(exported_size, 1);
  const Mmap local = started_mmap(copier.dev.get(), memory);
  for (std::string blob; !(blob = parent.receive_bytes()).empty();) {
    doca_mmap* made = nullptr;
    doca_error_t code =
        doca_mmap_create_from_export(nullptr, blob.data(), blob.size(), copier.dev.get(), &made);
    if (const Mmap remote{made}) {
      code = copier.copy(copier.source(local, 0, exported_size),
                         copier.room(remote, 0, exported_size));
    }
    reply(parent, doca_error_get_name(code) + ("\n" + take_reports()));
  }
}

}  // namespace

uid_t test_user(int which) { return 40'000 + getpid() % 10'000 * 2 + which; }

void become(uid_t user) {
  ASSERT_TRUE(setgroups(0, nullptr) == 0 && setgid(user) == 0 && setuid(user) == 0);
  prctl(PR_SET_DUMPABLE, 1);
}

std::string as_user(uid_t user) { return "SOFTDPU_TEST_USER=" + std::to_string(user); }

void become_the_chosen_user() {
  if (const char* user = std::getenv("SOFTDPU_TEST_USER")) become(std::stoi(user));
}

std::string take_reports() {
  std::string all;
  while (!take_broken_rule().empty()) all += last_report();
  return all;
}

Exporter::Exporter(const Words& environment) : Peer(exports_memory, environment) {}

std::string Exporter::news() const {
  signal();
  return receive_bytes();
}

Importer::Importer(const Words& environment) : Peer(imports_memory, environment) {}

}  // namespace softdpu::test

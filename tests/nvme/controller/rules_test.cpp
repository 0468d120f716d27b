// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/drive.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

RULE_CASE(ServingAMissingFile, "nvme.file", .says = {"disk.img: No such file"}) {
  const std::string path = scratch() / "disk.img";
  if (!faulty) sparse_file(path, 512);
  uint32_t nsid = 0;
  softdpu_nvme_add_namespace(new_controller().get(), path.c_str(), 512, 0, &nsid, nullptr, 0);
}

RULE_CASE_F(NvmeDrive, MakingAQueueOfOddDepth, "nvme.queue-depth") {
  softdpu_nvme_queue_create(controller.get(), dev.get(), faulty ? 1000 : 1024, &layout, &queue);
}

}  // namespace
}  // namespace softdpu::test

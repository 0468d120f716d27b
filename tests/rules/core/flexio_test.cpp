// SPDX-License-Identifier: Apache-2.0
// The rules of FlexIO's resources files.

#include <libflexio/flexio.h>
#include <string_view>
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

bool has_resources(const char* application, std::string_view file) {
  flexio_resource* resources = nullptr;
  return flexio_resources_create(application, file.data(), file.size(), &resources) ==
             FLEXIO_STATUS_SUCCESS &&
         flexio_resources_destroy(resources) == FLEXIO_STATUS_SUCCESS;
}

RULE_CASE(WritingARangeOfUnitsWithDots, "flexio.bad-resources-file", .says = {"line 2"}) {
  const std::string units = faulty ? "[0..3]" : "[0-3]";
  EXPECT_EQ(has_resources("echo", "- name: echo\n  affinity_EUs: " + units), !faulty);
}

RULE_CASE(AskingForAnotherApplicationsResources, "flexio.unknown-application") {
  EXPECT_EQ(has_resources(faulty ? "echo_app" : "echo", "- name: echo\n  affinity_EUs: [0-3]"),
            !faulty);
}

}  // namespace
}  // namespace softdpu::test

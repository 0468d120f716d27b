// SPDX-License-Identifier: Apache-2.0
#include <gmock/gmock.h>
#include <libflexio/flexio.h>

#include <string>
#include <vector>

#include "support/broken_rules.hpp"

namespace softdpu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

static_assert(FLEXIO_VER(25, 4, 0) < FLEXIO_VER(25, 10, 0) &&
              FLEXIO_VER(25, 10, 3060) < FLEXIO_VER(26, 1, 0));

const std::string two_applications = R"(version: 25.04
---
- name: first
  number_of_affinity_EUs: 5
  affinity_EUs: [9, 4-6, 0]
  groups: []
- name: second
  affinity_EUs:
  groups:
    - 1
    - 2
)";

flexio_resource* read(const char* key, const std::string& text) {
  flexio_resource* resource = nullptr;
  const std::vector<char> unterminated(text.begin(), text.end());
  const flexio_status status =
      flexio_resources_create(key, unterminated.data(), unterminated.size(), &resource);
  EXPECT_EQ(status, resource ? FLEXIO_STATUS_SUCCESS : FLEXIO_STATUS_FAILED);
  return resource;
}

std::vector<uint32_t> units_of(const char* key, const std::string& text) {
  flexio_resource* resource = read(key, text);
  if (!resource) return {};
  const uint32_t* first = flexio_resources_get_eus(resource);
  std::vector<uint32_t> units(first, first + flexio_resources_get_eus_num(resource));
  EXPECT_EQ(flexio_resources_destroy(resource), FLEXIO_STATUS_SUCCESS);
  return units;
}

TEST(Resources, AnApplicationGetsItsOwnUnitsInOrder) {
  EXPECT_THAT(units_of("first", two_applications), ElementsAre(9, 4, 5, 6, 0));
}

TEST(Resources, GroupsAreCountedApartFromUnits) {
  flexio_resource* resource = read("second", two_applications);
  EXPECT_EQ(flexio_resources_get_eugs_num(resource), 2);
  EXPECT_EQ(flexio_resources_get_eus_num(resource), 0);
  EXPECT_EQ(flexio_resources_destroy(resource), FLEXIO_STATUS_SUCCESS);
}

TEST(Resources, AnApplicationMayBeAKeyInAFileSavedOnWindows) {
  EXPECT_THAT(units_of("app", "\xEF\xBB\xBF# ours\r\nDPA_APPS:\r\n  app:\r\n    EUs: [1, 2]\r\n"),
              ElementsAre(1, 2));
}

TEST(Resources, AnUnknownApplicationIsNamed) {
  EXPECT_EQ(read("third", two_applications), nullptr);
  EXPECT_EQ(take_broken_rule(), "flexio.unknown-application");
  EXPECT_THAT(last_report(), HasSubstr("'third'"));
}

TEST(Resources, ABadFileGetsItsLineAndCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"app:\n  EUs: [1, two]\n", "line 2: 'two' is not an id"},
           {"app:\n  EUs: [-1]\n", "line 2: '-1' is not an id"},
           {"app:\n  EUs: [7-4]\n", "line 2: the range 7-4 runs backwards"},
           {"app:\n  EUs: [1-3, 2]\n", "line 2: 2 is listed twice"},
           {"app:\n  EUs: 4\n", "line 2: EUs must be a list"},
           {"app:\n  EUs: [1]\n  cores: [2]\n", "line 3: unknown list 'cores'"},
           {"app:\n  partition: ROOT\n", "line 2: the application lists no EUs"},
           {"- {name: app, EUs: [1]}\n- {name: app, EUs: [2]}\n", "line 2: 'app' appears twice"},
           {"{app: {EUs: [1]}},\n", "line 1: stray punctuation"},
           {"app:\n  EUs: [1, 2\n", "line 3: "}}) {
    EXPECT_EQ(read("app", text), nullptr) << text;
    EXPECT_EQ(take_broken_rule(), "flexio.bad-resources-file");
    EXPECT_THAT(last_report(), HasSubstr(cause));
  }
}

TEST(Resources, AliasesThatStandForBillionsOfItemsAreRefused) {
  std::string text = "&all [";
  for (int i = 0; i < 50; ++i) text += "*all, ";
  EXPECT_EQ(read("app", text + "]"), nullptr);
  EXPECT_EQ(take_broken_rule(), "flexio.bad-resources-file");
  EXPECT_THAT(last_report(), HasSubstr("line 1: the file has over 100000 items"));
}

TEST(Resources, BadArgumentsAreRefused) {
  flexio_resource* resource = read("first", two_applications);
  ASSERT_EQ(flexio_resources_destroy(resource), FLEXIO_STATUS_SUCCESS);
  EXPECT_EQ(flexio_resources_get_eus_num(resource), -1);
  EXPECT_EQ(take_broken_rule(), "handle.destroyed");
  EXPECT_EQ(flexio_resources_get_eus(nullptr), nullptr);
  EXPECT_EQ(take_broken_rule(), "handle.null");
  EXPECT_EQ(flexio_resources_create("first", nullptr, 1, &resource), FLEXIO_STATUS_FAILED);
  EXPECT_EQ(take_broken_rule(), "argument.null");
}

}  // namespace
}  // namespace softdpu::test

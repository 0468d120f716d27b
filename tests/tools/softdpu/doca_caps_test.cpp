// SPDX-License-Identifier: Apache-2.0
#include "launcher.hpp"

namespace softdpu::test {
namespace {

TEST(DocaCaps, AnswersForEveryDeviceWithoutBreakingARule) {
  const Outcome outcome = launch({"run", "--side", "both", "doca_caps"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out,
              ContainsRegex("mlx5_7.*task_memcpy +supported.*transport_type_dc +unsupported"));
}

TEST(DocaCaps, ListsEveryLibraryThatHasAModule) {
  const std::string listed = launch({"run", "doca_caps", "--list-libs"}).out;
  size_t modules = 0;
  for (const auto& file : std::filesystem::directory_iterator(sdk + "/lib/pkgconfig")) {
    std::string name = file.path().stem();
    if (!name.starts_with("doca-")) continue;
    std::ranges::replace(name, '-', '_');
    EXPECT_THAT(listed, ContainsRegex(name.substr(5) + " +installed"));
    ++modules;
  }
  EXPECT_EQ(modules, size_t(std::ranges::count(listed, '\n')));
  EXPECT_THAT(launch({"run", "doca_caps", "--lib", "sta"}).out,
              ContainsRegex("sta +supported.*max_io_size +1048576"));
}

TEST(DocaCaps, ListsOnlyWhatWasAskedFor) {
  EXPECT_THAT(launch({"run", "doca_caps", "--lib", "dma"}).out,
              AllOf(HasSubstr("task_memcpy"), Not(HasSubstr("task_send"))));
  EXPECT_THAT(launch({"run", "doca_caps", "--list-devs"}).out,
              AllOf(HasSubstr("127.0.0.2"), Not(HasSubstr("task_"))));
  EXPECT_THAT(launch({"run", "doca_caps", "--list-libs"}).out, ContainsRegex("rdma +installed"));
  EXPECT_THAT(launch({"run", "doca_caps", "--list-rep-devs"}).err, HasSubstr("--side dpu"));
  EXPECT_EQ(launch({"run", "doca_caps", "--lib", "gpunetio"}).status, 1);
  EXPECT_EQ(launch({"run", "doca_caps", "-p", "03:00.0"}).status, 1);
}

}  // namespace
}  // namespace softdpu::test

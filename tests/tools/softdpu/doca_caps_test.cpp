#include "launcher.hpp"

namespace softdpu::test {
namespace {

TEST(DocaCaps, AnswersForEveryDeviceWithoutBreakingARule) {
  const Outcome outcome = launch({"run", "--side", "both", "doca_caps"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out,
              ContainsRegex("mlx5_5.*task_memcpy +supported.*transport_type_dc +unsupported"));
}

TEST(DocaCaps, ListsOnlyWhatWasAskedFor) {
  EXPECT_THAT(launch({"run", "doca_caps", "--lib", "dma"}).out,
              AllOf(HasSubstr("task_memcpy"), Not(HasSubstr("task_send"))));
  EXPECT_THAT(launch({"run", "doca_caps", "--list-devs"}).out,
              AllOf(HasSubstr("127.0.0.2"), Not(HasSubstr("task_"))));
  EXPECT_THAT(launch({"run", "doca_caps", "--list-libs"}).out, ContainsRegex("rdma +installed"));
  EXPECT_THAT(launch({"run", "doca_caps", "--list-rep-devs"}).err, HasSubstr("--side dpu"));
  EXPECT_EQ(launch({"run", "doca_caps", "--lib", "flow"}).status, 1);
  EXPECT_EQ(launch({"run", "doca_caps", "-p", "03:00.0"}).status, 1);
}

}  // namespace
}  // namespace softdpu::test

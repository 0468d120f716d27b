// SPDX-License-Identifier: Apache-2.0
#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

class Attributes : public Toolchain {
 protected:
  Outcome convert(const std::string& text, const std::string& output = "out.blob") const {
    return run({sdk_ + "/tools/dpa-app-attributes2blob", write("in.yaml", text), output});
  }
};

TEST_F(Attributes, FilesAreReadAsPeopleSaveThem) {
  for (const auto& [text, features] : std::vector<std::pair<std::string, int>>{
           {"Feature_list:", 0},
           {"# old Mac\rFeature_list:\r\tDevice_Emulation:\xC2\xA0true\r", 2},
           {"# licence\n Feature_list:\n  Device_Emulation: false\n", 0},
           {"\xEF\xBB\xBF---\r\nFeature_list:\r\n  Generating_Empty_CQE: True # notify\r\n", 1},
           {"Feature_list: {Device_Emulation: yes, Programmable_Congestion_Control: \"true\"}", 6},
           {"Feature_list:\n    Congestion_Control_Flow_Context_Access: true\n\n", 8}}) {
    EXPECT_EQ(convert(text).err, "");
    EXPECT_EQ(read_file("out.blob"),
              "softdpu-dpa-attributes version=1 features=" + std::to_string(features) + "\n");
  }
}

TEST_F(Attributes, ABadFileGetsItsLineAndCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "in.yaml:1: error: expected 'Feature_list:'"},
           {"Feature_list:\n  Empty_CQE: true\n", ":2: error: unknown feature 'Empty_CQE'"},
           {"Feature_list:\nDevice_Emulation: true\n", ":2: error: unknown key 'Device_Emulation'"},
           {"Feature_list:\n  Device_Emulation: 2\n", ":2: error: Device_Emulation must be true"},
           {"Feature_list:\n  - Device_Emulation\n", ":2: error: Feature_list must hold"},
           {"Feature_list:\n  Device_Emulation: no\n  Device_Emulation: yes\n",
            ":3: error: Device_Emulation is listed twice"},
           {"{Feature_list: {}},\n", "in.yaml:1: error: stray punctuation"},
           {"Feature_list: {\n", "in.yaml:2: error: "}}) {
    const Outcome outcome = convert(text);
    EXPECT_EQ(outcome.status, 1) << text;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists("out.blob"));
  }
  EXPECT_THAT(convert("Feature_list:", "missing/out.blob").err, HasSubstr("cannot write"));
  EXPECT_THAT(convert("Feature_list:", "in.yaml").err, HasSubstr("would overwrite"));
  EXPECT_EQ(read_file("in.yaml"), "Feature_list:");
}

}  // namespace
}  // namespace softdpu::test

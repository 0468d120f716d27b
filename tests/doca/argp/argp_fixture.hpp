// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_argp.h>
#include <gmock/gmock.h>

#include "support/broken_rules.hpp"
#include "support/command.hpp"

namespace softdpu::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Callbacks write down what they were given; the list is the program's configuration.
inline doca_error_t note(void* calls, std::string text) {
  static_cast<Words*>(calls)->push_back(std::move(text));
  return DOCA_SUCCESS;
}

template <class Value>
doca_error_t note_value(void* value, void* calls) {
  return note(calls, testing::PrintToString(*static_cast<Value*>(value)));
}

inline doca_error_t note_text(void* value, void* calls) {
  return note(calls, static_cast<char*>(value));
}

inline doca_argp_param* make_flag(const char* short_name, const char* long_name,
                                  doca_argp_type type = DOCA_ARGP_TYPE_STRING,
                                  void (*mark)(doca_argp_param*) = nullptr) {
  doca_argp_param* param = nullptr;
  EXPECT_OK(doca_argp_param_create(&param));
  if (short_name) doca_argp_param_set_short_name(param, short_name);
  if (long_name) doca_argp_param_set_long_name(param, long_name);
  doca_argp_param_set_description(param, "What it is for");
  doca_argp_param_set_type(param, type);
  doca_argp_param_set_callback(param, note_text);
  if (type == DOCA_ARGP_TYPE_INT) doca_argp_param_set_callback(param, note_value<int>);
  if (type == DOCA_ARGP_TYPE_BOOLEAN) doca_argp_param_set_callback(param, note_value<bool>);
  if (type == DOCA_ARGP_TYPE_DOUBLE) doca_argp_param_set_callback(param, note_value<double>);
  if (mark) mark(param);
  return param;
}

inline doca_error_t start(Words words) {
  words.insert(words.begin(), "bin/program");
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  return doca_argp_start(static_cast<int>(argv.size()), argv.data());
}

/// A parser with a flag of each plain type.
class ArgpTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(doca_argp_init(nullptr, &calls));
    ASSERT_OK(doca_argp_register_param(make_flag("sat", "text")));
    ASSERT_OK(doca_argp_register_param(make_flag("s", "size", DOCA_ARGP_TYPE_INT)));
    ASSERT_OK(doca_argp_register_param(make_flag("q", "quick", DOCA_ARGP_TYPE_BOOLEAN)));
    ASSERT_OK(doca_argp_register_param(make_flag(nullptr, "ratio", DOCA_ARGP_TYPE_DOUBLE)));
    ASSERT_OK(doca_argp_register_param(
        make_flag("t", "tag", DOCA_ARGP_TYPE_STRING, doca_argp_param_set_multiplicity)));
  }
  void TearDown() override {
    EXPECT_OK(doca_argp_destroy());
    doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_INFO);
    doca_log_level_set_global_sdk_limit(DOCA_LOG_LEVEL_INFO);
  }

  Words calls;
};

}  // namespace softdpu::test

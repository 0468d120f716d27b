// SPDX-License-Identifier: Apache-2.0
// What users give the argument parser: a command line, and a JSON file.

#include <doca_argp.h>

#include <cmath>

#include "base/api/status.hpp"
#include "fuzz/target.hpp"
#include "support/broken_rules.hpp"
#include "support/command.hpp"

namespace softdpu::test {
namespace {

/// What a program's callbacks were told.
struct ArgpRun {
  bool accepted = false;
  Words heard;  // the command line that would say the same
  int complaints = 0;
};
ArgpRun argp_run;  // the logger's callback has no argument to carry it

doca_error_t hear(std::string word) {
  argp_run.heard.push_back(std::move(word));
  return DOCA_SUCCESS;
}

doca_error_t hear_device(void* value, void*) {
  const auto& named = *static_cast<doca_argp_device_rep_ctx*>(value);
  EXPECT_OK(doca_dev_rep_close(named.dev_rep));
  EXPECT_OK(doca_dev_close(named.dev_ctx.dev));
  return DOCA_SUCCESS;
}

doca_argp_param* fuzzed_flag(const char* name, doca_argp_type type, doca_argp_param_cb_t callback,
                             void (*mark)(doca_argp_param*) = doca_argp_param_set_inherited) {
  doca_argp_param* flag = nullptr;
  EXPECT_OK(doca_argp_param_create(&flag));
  doca_argp_param_set_short_name(flag, std::string(name, 1).c_str());
  doca_argp_param_set_long_name(flag, name);
  doca_argp_param_set_description(flag, "");
  doca_argp_param_set_type(flag, type);
  doca_argp_param_set_callback(flag, callback);
  doca_argp_param_set_inherited(flag);
  mark(flag);
  return flag;
}

void register_grammar() {
  for (doca_argp_param* flag :
       {fuzzed_flag("size", DOCA_ARGP_TYPE_INT,
                    [](void*value, void*) {
                      return hear(fmt::format("--size={}", *static_cast<int*>(value)));
                    }),
        fuzzed_flag("ratio", DOCA_ARGP_TYPE_DOUBLE,
                    [](void*value, void*) {
                      INVARIANT(std::isfinite(*static_cast<double*>(value)));
                      return hear(fmt::format("--ratio={}", *static_cast<double*>(value)));
                    }),
        fuzzed_flag(
            "tag", DOCA_ARGP_TYPE_STRING,
            [](void*value, void*) {
              return hear(fmt::format("--tag={}", static_cast<char*>(value)));
            },
            doca_argp_param_set_multiplicity),
        fuzzed_flag(
            "quick", DOCA_ARGP_TYPE_BOOLEAN,
            [](void*value, void*) {
              return *static_cast<bool*>(value) ? hear("--quick") : DOCA_SUCCESS;
            },
            doca_argp_param_set_singular),
        fuzzed_flag("device", DOCA_ARGP_TYPE_DEVICE_REP, hear_device)}) {
    EXPECT_OK(doca_argp_register_param(flag));
  }
  doca_argp_cmd* command = nullptr;
  EXPECT_OK(doca_argp_cmd_create(&command));
  doca_argp_cmd_set_name(command, "go");
  doca_argp_cmd_set_description(command, "");
  doca_argp_cmd_set_callback(command, [](void*) { return hear("go"); });
  const auto hear_name = [](void* value, void*) {
    return hear(fmt::format("--name={}", static_cast<char*>(value)));
  };
  EXPECT_OK(doca_argp_cmd_register_param(
      command,
      fuzzed_flag("name", DOCA_ARGP_TYPE_STRING, hear_name, doca_argp_param_set_mandatory)));
  EXPECT_OK(doca_argp_register_cmd(command));
}

ArgpRun parse_words(Words words) {
  argp_run = {};
  EXPECT_OK(doca_argp_init("program", nullptr));
  register_grammar();
  EXPECT_OK(doca_argp_register_version_callback([](void*, void*) { return DOCA_SUCCESS; }));
  EXPECT_OK(doca_argp_register_logger_callback([](doca_log_level, const char*, va_list) {
    ++argp_run.complaints;
    return DOCA_SUCCESS;
  }));
  doca_argp_set_dpdk_program([](int argc, char** argv) {
    INVARIANT(argc >= 1 && std::count(argv, argv + argc, nullptr) == 0 && !argv[argc]);
    return DOCA_SUCCESS;
  });
  words.insert(words.begin(), "program");
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  argp_run.accepted = doca_argp_start(static_cast<int>(argv.size()), argv.data()) == DOCA_SUCCESS;
  EXPECT_OK(doca_argp_destroy());
  return argp_run;
}

bool check_parse(const Words& words) {
  const ArgpRun first = parse_words(words);
  INVARIANT(first.complaints == (first.accepted ? 0 : 1));
  if (!first.accepted) return false;
  // Parsing what was heard also shows that it keeps the rules on repeats, and on missing flags.
  const ArgpRun second = parse_words(first.heard);
  INVARIANT(second.accepted && second.heard == first.heard);
  return true;
}

TEST_F(Fuzz, argp_words) {
  const auto run = [](Input input) {
    Words words;
    for (; !input.empty(); input.take(1)) {
      const std::string word(input.take(input.rest().find_first_of({" \0", 2})));
      // One would end the process, and the other open any file.
      for (const char* left_out : {"-h", "--help", "-j", "--json"}) {
        if (word.starts_with(left_out)) return false;
      }
      words.push_back(word);
    }
    return check_parse(words);
  };
  drive({run,
         {"-s -0x10 --ratio=+1.5e3 -t one --tag=two -l 60 --sdk-log-level 20", "--quick -v",
          "-a dpdk -- --size 1 go --name x", "--device pci/03:00.0,c1pf0,key=value",
          "-d pci/0000:03:00.1"},
         {},
         200});
}

TEST_F(Fuzz, argp_json) {
  const auto run = [](Input input) {
    return check_parse({"--size=1", "--json", file_holding(input)});
  };
  drive({run,
         {R"({"doca_general_flags": {"log-level": 60.0}, // a comment
              "doca_program_flags": {"size": -2, "ratio": -1e-3, /* and */ "tag": ["\u00e9\"", 7,],},})",
          R"({"doca_dpdk_flags": {"core-list": "0-1", "flags": "-v  -x", "devices": [
                {"device": "sf", "id": "4", "hws": true, "sft": false}]}})",
          std::string("\xff\xfe{\0\r\0\n\0}\0", 10)},
         {},
         200});
}

}  // namespace
}  // namespace softdpu::test

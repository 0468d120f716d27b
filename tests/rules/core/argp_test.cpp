// SPDX-License-Identifier: Apache-2.0
// The rules of the argument parser: first those for a program's author, then for its user.

#include "doca/argp/argp_fixture.hpp"
#include "twins.hpp"

namespace softdpu::test {
namespace {

RULE_CASE(ParsingBeforeInit, "argp.not-initialised") {
  if (!faulty) doca_argp_init("program", nullptr);
  FAILS_IF_FAULTY(start({}));
  if (!faulty) doca_argp_destroy();
}

RULE_CASE_F(ArgpTest, InitialisingTheParserTwice, "argp.init-once") {
  if (!faulty) doca_argp_destroy();
  FAILS_IF_FAULTY(doca_argp_init("program", nullptr));
}

RULE_CASE_F(ArgpTest, RegisteringAFlagWithoutAName, "argp.incomplete") {
  FAILS_IF_FAULTY(doca_argp_register_param(make_flag(nullptr, faulty ? nullptr : "peer")));
}

RULE_CASE_F(ArgpTest, RegisteringAFlagThatTakesJson, "argp.unsupported-type") {
  const doca_argp_type type = faulty ? DOCA_ARGP_TYPE_JSON_OBJ : DOCA_ARGP_TYPE_STRING;
  FAILS_IF_FAULTY(doca_argp_register_param(make_flag(nullptr, "routes", type)));
}

RULE_CASE_F(ArgpTest, RegisteringAFlagTwice, "argp.already-registered") {
  doca_argp_param *first = make_flag(nullptr, "peer"), *second = first;
  if (!faulty) second = make_flag(nullptr, "port");
  ASSERT_OK(doca_argp_register_param(first));
  FAILS_IF_FAULTY(doca_argp_register_param(second));
}

doca_error_t discard_message(doca_log_level, const char*, va_list) { return DOCA_SUCCESS; }

RULE_CASE_F(ArgpTest, RegisteringASecondLogger, "argp.logger-exists") {
  ASSERT_OK(doca_argp_register_logger_callback(discard_message));
  if (!faulty) doca_argp_disable_logger_callback();
  FAILS_IF_FAULTY(doca_argp_register_logger_callback(discard_message));
}

RULE_CASE_F(ArgpTest, DisablingALoggerThatIsNotThere, "argp.no-logger") {
  if (!faulty) doca_argp_register_logger_callback(discard_message);
  FAILS_IF_FAULTY(doca_argp_disable_logger_callback());
}

RULE_CASE_F(ArgpTest, MistypingAFlag, "argp.unknown-flag", .says = {"--quikc"}) {
  FAILS_IF_FAULTY(start({faulty ? "--quikc" : "--quick"}));
}

RULE_CASE_F(ArgpTest, GivingANumberAUnit, "argp.bad-value", .says = {"4k"}) {
  FAILS_IF_FAULTY(start({"--size", faulty ? "4k" : "4096"}));
}

RULE_CASE_F(ArgpTest, GivingAFlagTwice, "argp.repeated-flag") {
  FAILS_IF_FAULTY(start({"--size", "1", faulty ? "--size" : "--ratio", "2"}));
}

RULE_CASE_F(ArgpTest, CombiningAFlagThatStandsAlone, "argp.singular-flag") {
  ASSERT_OK(doca_argp_register_param(
      make_flag(nullptr, "list", DOCA_ARGP_TYPE_BOOLEAN, doca_argp_param_set_singular)));
  FAILS_IF_FAULTY(start(faulty ? Words{"--list", "--quick"} : Words{"--list"}));
}

RULE_CASE_F(ArgpTest, LeavingOutAMandatoryFlag, "argp.missing-flag", .says = {"--peer"}) {
  ASSERT_OK(doca_argp_register_param(
      make_flag(nullptr, "peer", DOCA_ARGP_TYPE_STRING, doca_argp_param_set_mandatory)));
  FAILS_IF_FAULTY(start(faulty ? Words{} : Words{"--peer", "dpu"}));
}

RULE_CASE_F(ArgpTest, LeavingAJsonFileUnclosed, "argp.bad-json", .says = {"flags.json"}) {
  const std::string text = R"({"doca_program_flags": {"size": 1})";
  FAILS_IF_FAULTY(
      start({"--json", write_file(scratch() / "flags.json", faulty ? text : text + "}")}));
}

RULE_CASE_F(ArgpTest, NamingADeviceOfTheOtherSide, "argp.no-such-device") {
  doca_argp_param* flag = make_flag(nullptr, "device", DOCA_ARGP_TYPE_DEVICE);
  doca_argp_param_set_callback(flag, [](void* value, void*) {
    return doca_dev_close(static_cast<doca_argp_device_ctx*>(value)->dev);
  });
  ASSERT_OK(doca_argp_register_param(flag));
  FAILS_IF_FAULTY(start({"--device", faulty ? "pci/03:00.0" : "pci/b1:00.0"}));
}

RULE_CASE_F(ArgpTest, GivingAValueThatTheProgramRefuses, "argp.refused") {
  doca_argp_param* flag = make_flag(nullptr, "threads", DOCA_ARGP_TYPE_INT);
  doca_argp_param_set_callback(flag, [](void* value, void*) {
    return *static_cast<int*>(value) > 0 ? DOCA_SUCCESS : DOCA_ERROR_INVALID_VALUE;
  });
  ASSERT_OK(doca_argp_register_param(flag));
  FAILS_IF_FAULTY(start({"--threads", faulty ? "0" : "1"}));
}

}  // namespace
}  // namespace softdpu::test

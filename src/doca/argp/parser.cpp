// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/parser.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/api/rules.hpp"
#include "base/check/report.hpp"
#include "base/util/immortal.hpp"
#include "doca/argp/rules.hpp"
#include "doca/argp/usage.hpp"

namespace softdpu::argp {
namespace {

std::shared_ptr<Parser>& the_parser() {
  static Immortal<std::shared_ptr<Parser>> parser;
  return *parser;
}

void call_logger(doca_argp_logger_cb_t logger, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  logger(DOCA_LOG_LEVEL_ERROR, format, arguments);
  va_end(arguments);
}

/// Callbacks often read a bool or an int through a wider type, so zeroes follow the value.
template <class Value>
doca_error_t call_with(doca_argp_param_cb_t callback, Value value, void* config) {
  uint64_t padded = 0;
  std::memcpy(&padded, &value, sizeof value);
  return callback(&padded, config);
}

}  // namespace

Parser::Parser(const char* program_name, void* config) : config_(config) {
  program_.word = program_name ? program_name : "";
}

Status Parser::create(const char* program_name, void* config) {
  if (the_parser()) return misuse(rules::argp_init_once, "the parser is already initialised");
  the_parser() = std::make_shared<Parser>(program_name, config);
  return {};
}

Status Parser::destroy() {
  SOFTDPU_TRY(current());
  the_parser().reset();
  return {};
}

Result<std::shared_ptr<Parser>> Parser::current() {
  if (!the_parser()) return misuse(rules::argp_is_initialised, "there is no parser");
  return the_parser();
}

void Parser::print_usage() const {
  std::fputs(usage_text(scope_, dpdk_callback != nullptr).c_str(), stdout);
  std::fflush(stdout);
}

Status Parser::set_logger(doca_argp_logger_cb_t logger) {
  if (logger_) return misuse(rules::argp_one_logger, "the parser has a logger callback");
  logger_ = logger;
  return {};
}

Status Parser::clear_logger() {
  if (!logger_) return misuse(rules::argp_has_logger, "the parser has no logger callback");
  logger_ = nullptr;
  return {};
}

Status Parser::start(int argc, char** argv) {
  if (argc < 1 || !argv || std::count(argv, argv + argc, nullptr) != 0) {
    return misuse(rules::argument_not_null, "argv must hold argc strings, and argc is {}", argc);
  }
  const char* slash = std::strrchr(argv[0], '/');
  if (program_.word.empty()) program_.word = slash ? slash + 1 : argv[0];
  scope_ = Scope(program_);
  return complain(parse({argv, argv + argc}));
}

Status Parser::parse(std::vector<std::string> words) {
  Request request;
  auto own = words.begin() + 1;
  if (const auto mark = std::find(own, words.end(), "--"); dpdk_callback && mark != words.end()) {
    request.dpdk_words.assign(own, mark);
    own = mark;
  }
  SOFTDPU_TRY(request.read_words(scope_, {own, words.end()}));
  if (request.find(Builtin::help)) {
    print_usage();
    std::exit(EXIT_SUCCESS);
  }
  if (request.find(Builtin::version)) SOFTDPU_TRY(show_version());
  if (const Step* json = request.find(Builtin::json))
    SOFTDPU_TRY(request.read_json(scope_, json->value));
  SOFTDPU_TRY(request.check(scope_));

  set_log_levels(request);
  for (const Step& step : request.steps) SOFTDPU_TRY(perform(step));
  if (dpdk_callback) SOFTDPU_TRY(start_dpdk(words.front(), request));
  return validation_callback ? outcome_of(validation_callback(config_), "these arguments")
                             : Status{};
}

Status Parser::show_version() {
  if (version_callback) return outcome_of(call_with(version_callback, true, config_), "--version");
  std::printf("%s: DOCA %s (softdpu)\n", program_.word.c_str(), doca_version_runtime());
  std::exit(EXIT_SUCCESS);
}

void Parser::set_log_levels(const Request& request) {
  if (const Step* step = request.find(Builtin::log_level)) {
    doca_log_level_set_global_lower_limit(log_level.emplace(*int_value(*step)));
  }
  if (const Step* step = request.find(Builtin::sdk_log_level)) {
    doca_log_level_set_global_sdk_limit(sdk_log_level.emplace(*int_value(*step)));
  }
}

Status Parser::perform(const Step& step) {
  if (step.command) {
    return step.command->callback ? outcome_of(step.command->callback(config_), step.origin)
                                  : Status{};
  }
  const doca_argp_param_cb_t callback = step.flag->callback;
  if (!callback) return {};  // a built-in flag
  const std::string subject = fmt::format("{} '{}'", step.origin, step.value);
  const auto deliver = [&](void* value) { return outcome_of(callback(value, config_), subject); };
  switch (step.flag->type) {
    case DOCA_ARGP_TYPE_BOOLEAN:
      return outcome_of(call_with(callback, step.value == "true", config_), step.origin);
    case DOCA_ARGP_TYPE_INT:
      return outcome_of(call_with(callback, *int_value(step), config_), subject);
    case DOCA_ARGP_TYPE_DOUBLE:
      return outcome_of(call_with(callback, *double_value(step), config_), subject);
    case DOCA_ARGP_TYPE_DEVICE:
    case DOCA_ARGP_TYPE_DEVICE_REP: return open_devices(step, device_opener, deliver);
    default: return deliver(strings_.emplace_back(step.value).data());
  }
}

Status Parser::start_dpdk(const std::string& program, const Request& request) {
  dpdk_argv_ = {strings_.emplace_back(program).data()};
  for (const std::string& word : request.dpdk_words)
    dpdk_argv_.push_back(strings_.emplace_back(word).data());
  dpdk_argv_.push_back(nullptr);
  return outcome_of(dpdk_callback(static_cast<int>(dpdk_argv_.size() - 1), dpdk_argv_.data()),
                    "the DPDK flags");
}

/// Whether parsing goes on after a callback.
Status Parser::outcome_of(doca_error_t returned, const std::string& subject) {
  if (returned != DOCA_SUCCESS) {
    const Rule rule{rules::argp_callback_accepts.id, returned, rules::argp_callback_accepts.advice};
    return report("doca_argp_start", complain(misuse(rule, "the program refused {}", subject)));
  }
  if (the_parser().get() == this) return {};
  return misuse(rules::argp_is_initialised, "the callback for {} destroyed the parser", subject);
}

/// Gives a complaint to the program's logger, if it has one; only the code is then left.
Status Parser::complain(const Status& status) const {
  if (!logger_ || !status.breach()) return status;
  call_logger(logger_, "%s", status.breach()->found.c_str());
  return status.code();
}

}  // namespace softdpu::argp

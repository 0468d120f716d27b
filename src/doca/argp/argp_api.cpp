// SPDX-License-Identifier: Apache-2.0
#include <doca_argp.h>

#include "base/api/api.hpp"
#include "doca/argp/parser.hpp"

using namespace softdpu;
using namespace softdpu::argp;

namespace {

/// Calls `body` with the parser, and returns its Status if it has one.
template <class Body>
doca_error_t with_parser(Call function, Body body) {
  return api::call(function, [&]() -> Status {
    const Result<std::shared_ptr<Parser>> parser = Parser::current();
    SOFTDPU_TRY(parser);
    if constexpr (std::is_void_v<decltype(body(**parser))>) {
      body(**parser);
      return {};
    } else {
      return body(**parser);
    }
  });
}

/// As with_parser(), for a body that registers `callback`.
template <class Callback, class Body>
doca_error_t with_callback(Call function, Callback callback, Body body) {
  const doca_error_t checked = api::call(
      function, [](api::Required<Callback>) {}, callback);
  return checked == DOCA_SUCCESS ? with_parser(function, body) : checked;
}

template <class Made>
Result<std::unique_ptr<Made>> make() {
  SOFTDPU_TRY(Parser::current());
  return std::make_unique<Made>();
}

template <class Child>
Status add_to_program(Child& child) {
  const Result<std::shared_ptr<Parser>> parser = Parser::current();
  return parser.ok() ? Command::add(&(*parser)->program(), child)
                     : Command::add(parser.status(), child);
}

template <class Child>
Status add_to_command(Command& command, Child& child) {
  return Command::add(&command, child);
}

template <auto member>
void set_text(Param& param, std::string_view text) {
  param.flag.*member = text;
}

template <bool Flag::*member>
void mark(Param& param) {
  param.flag.*member = true;
}

template <std::optional<int> Parser::*given, uint32_t (*global)()>
int level() {
  const Result<std::shared_ptr<Parser>> parser = Parser::current();
  return (parser.ok() ? (**parser).*given : std::nullopt).value_or(global());
}

}  // namespace

doca_error_t doca_argp_init(const char* program_name, void* program_config) {
  return api::call(__func__, &Parser::create, program_name, program_config);
}

doca_error_t doca_argp_start(int argc, char** argv) {
  return with_parser(__func__, [&](Parser& parser) { return parser.start(argc, argv); });
}

doca_error_t doca_argp_destroy() { return api::call(__func__, &Parser::destroy); }

void doca_argp_usage() {
  with_parser(__func__, [](const Parser& parser) { parser.print_usage(); });
}

doca_error_t doca_argp_get_log_level(int* log_level) {
  return api::get(__func__, log_level,
                  &level<&Parser::log_level, doca_log_level_get_global_lower_limit>);
}

doca_error_t doca_argp_get_sdk_log_level(int* log_level) {
  return api::get(__func__, log_level,
                  &level<&Parser::sdk_log_level, doca_log_level_get_global_sdk_limit>);
}

doca_error_t doca_argp_register_version_callback(doca_argp_param_cb_t callback) {
  return with_callback(__func__, callback, [&](Parser& p) { p.version_callback = callback; });
}

doca_error_t doca_argp_register_validation_callback(doca_argp_validation_cb_t callback) {
  return with_callback(__func__, callback, [&](Parser& p) { p.validation_callback = callback; });
}

doca_error_t doca_argp_register_logger_callback(doca_argp_logger_cb_t callback) {
  return with_callback(__func__, callback, [&](Parser& p) { return p.set_logger(callback); });
}

doca_error_t doca_argp_disable_logger_callback() {
  return with_parser(__func__, [](Parser& parser) { return parser.clear_logger(); });
}

doca_error_t doca_argp_register_dev_open_callback(doca_argp_dev_open_cb_t callback, void* usr_ctx) {
  return with_callback(__func__, callback, [&](Parser& p) {
    p.device_opener = {callback, usr_ctx};
  });
}

void doca_argp_set_dpdk_program(doca_argp_dpdk_cb_t callback) {
  with_callback(__func__, callback, [&](Parser& p) { p.dpdk_callback = callback; });
}

doca_error_t doca_argp_param_create(doca_argp_param** param) {
  return api::get(__func__, param, &make<Param>);
}

doca_error_t doca_argp_param_destroy(doca_argp_param* param) {
  return api::destroy<Param>(__func__, param);
}

void doca_argp_param_set_short_name(doca_argp_param* param, const char* name) {
  api::call(__func__, &set_text<&Flag::short_name>, param, name);
}

void doca_argp_param_set_long_name(doca_argp_param* param, const char* name) {
  api::call(__func__, &set_text<&Flag::long_name>, param, name);
}

void doca_argp_param_set_description(doca_argp_param* param, const char* description) {
  api::call(__func__, &set_text<&Flag::description>, param, description);
}

void doca_argp_param_set_arguments(doca_argp_param* param, const char* arguments) {
  api::call(__func__, &set_text<&Flag::arguments>, param, arguments);
}

void doca_argp_param_set_type(doca_argp_param* param, doca_argp_type type) {
  api::call(
      __func__, [type](Param& p) { p.flag.type = type; }, param);
}

void doca_argp_param_set_callback(doca_argp_param* param, doca_argp_param_cb_t callback) {
  api::call(
      __func__, [callback](Param& p) { p.flag.callback = callback; }, param);
}

void doca_argp_param_set_mandatory(doca_argp_param* param) {
  api::call(__func__, &mark<&Flag::mandatory>, param);
}

void doca_argp_param_set_cli_only(doca_argp_param* param) {
  api::call(__func__, &mark<&Flag::cli_only>, param);
}

void doca_argp_param_set_multiplicity(doca_argp_param* param) {
  api::call(__func__, &mark<&Flag::repeatable>, param);
}

void doca_argp_param_set_singular(doca_argp_param* param) {
  api::call(__func__, &mark<&Flag::singular>, param);
}

void doca_argp_param_set_inherited(doca_argp_param* param) {
  api::call(__func__, &mark<&Flag::inherited>, param);
}

void doca_argp_param_set_hidden(doca_argp_param* param) {
  api::call(__func__, &mark<&Flag::hidden>, param);
}

doca_error_t doca_argp_cmd_create(doca_argp_cmd** cmd) {
  return api::get(__func__, cmd, &make<Command>);
}

doca_error_t doca_argp_cmd_destroy(doca_argp_cmd* cmd) {
  return api::destroy<Command>(__func__, cmd);
}

void doca_argp_cmd_set_name(doca_argp_cmd* cmd, const char* name) {
  api::call(
      __func__, [](Command& c, std::string_view text) { c.word = text; }, cmd, name);
}

void doca_argp_cmd_set_description(doca_argp_cmd* cmd, const char* description) {
  api::call(
      __func__, [](Command& c, std::string_view text) { c.description = text; }, cmd, description);
}

void doca_argp_cmd_set_callback(doca_argp_cmd* cmd, doca_argp_cmd_cb_t callback) {
  api::call(
      __func__, [callback](Command& c) { c.callback = callback; }, cmd);
}

void doca_argp_cmd_set_hidden(doca_argp_cmd* cmd) {
  api::call(
      __func__, [](Command& c) { c.hidden = true; }, cmd);
}

doca_error_t doca_argp_register_param(doca_argp_param* input_param) {
  return api::call(__func__, &add_to_program<Param>, input_param);
}

doca_error_t doca_argp_register_cmd(doca_argp_cmd* input_cmd) {
  return api::call(__func__, &add_to_program<Command>, input_cmd);
}

doca_error_t doca_argp_cmd_register_param(doca_argp_cmd* cmd, doca_argp_param* input_param) {
  return api::call(__func__, &add_to_command<Param>, cmd, input_param);
}

doca_error_t doca_argp_cmd_register_cmd(doca_argp_cmd* cmd, doca_argp_cmd* input_cmd) {
  return api::call(__func__, &add_to_command<Command>, cmd, input_cmd);
}

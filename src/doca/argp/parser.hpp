// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_argp.h>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "doca/argp/devices.hpp"
#include "doca/argp/grammar.hpp"
#include "doca/argp/request.hpp"

namespace softdpu::argp {

/// The process's parser, from doca_argp_init() to doca_argp_destroy().
class Parser {
 public:
  Parser(const char* program_name, void* config);

  static Status create(const char* program_name, void* config);
  static Status destroy();
  /// Shared, because a callback may destroy the parser while start() is still using it.
  static Result<std::shared_ptr<Parser>> current();

  Command& program() { return program_; }
  Status start(int argc, char** argv);
  void print_usage() const;

  Status set_logger(doca_argp_logger_cb_t logger);
  Status clear_logger();

  doca_argp_param_cb_t version_callback = nullptr;
  doca_argp_validation_cb_t validation_callback = nullptr;
  doca_argp_dpdk_cb_t dpdk_callback = nullptr;
  DeviceOpener device_opener;
  std::optional<int> log_level, sdk_log_level;  // as the arguments gave them

 private:
  Status parse(std::vector<std::string> words);
  Status show_version();
  void set_log_levels(const Request& request);
  Status perform(const Step& step);
  Status start_dpdk(const std::string& program, const Request& request);
  Status outcome_of(doca_error_t returned, const std::string& subject);
  Status complain(const Status& status) const;

  Command program_;
  Scope scope_{program_};
  void* config_;
  doca_argp_logger_cb_t logger_ = nullptr;
  std::deque<std::string> strings_;  // what callbacks were given; some keep the pointer
  std::vector<char*> dpdk_argv_;
};

}  // namespace softdpu::argp

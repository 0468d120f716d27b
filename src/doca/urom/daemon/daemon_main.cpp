// SPDX-License-Identifier: Apache-2.0
#include <doca_argp.h>

#include "doca/urom/daemon/daemon.hpp"
#include "doca/urom/log.hpp"
#include "doca/urom/programs.hpp"

namespace softdpu::urom {
namespace {

doca_error_t take_size_limit(void* value, void* size_limit) {
  const int64_t size = *static_cast<int*>(value);
  if (size < int64_t{least_message_size} || size > int64_t{most_message_size}) {
    UROM_LOG(ERROR, "--max-msg-size is {}, and not from {} to {}", size, least_message_size,
             most_message_size);
    return DOCA_ERROR_INVALID_VALUE;
  }
  *static_cast<uint64_t*>(size_limit) = size;
  return DOCA_SUCCESS;
}

/// The parser sets the log levels itself.
bool parse_daemon_arguments(int argc, char** argv, uint64_t& size_limit) {
  doca_argp_param* flag = nullptr;
  if (doca_argp_init("doca_urom_daemon", &size_limit) != DOCA_SUCCESS ||
      doca_argp_param_create(&flag) != DOCA_SUCCESS) {
    return false;
  }
  doca_argp_param_set_short_name(flag, "m");
  doca_argp_param_set_long_name(flag, "max-msg-size");
  doca_argp_param_set_arguments(flag, "<bytes>");
  doca_argp_param_set_description(flag, "Refuse larger commands and notifications from any host");
  doca_argp_param_set_type(flag, DOCA_ARGP_TYPE_INT);
  doca_argp_param_set_callback(flag, take_size_limit);
  const bool parsed =
      doca_argp_register_param(flag) == DOCA_SUCCESS && doca_argp_start(argc, argv) == DOCA_SUCCESS;
  doca_argp_destroy();
  return parsed;
}

}  // namespace
}  // namespace softdpu::urom

int softdpu_urom_daemon_main(int argc, char** argv) try {
  using namespace softdpu::urom;
  doca_log_backend_create_standard();
  uint64_t size_limit = most_message_size;
  if (!parse_daemon_arguments(argc, argv, size_limit)) return 2;
  Daemon(size_limit).run();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  UROM_LOG(CRIT, "{}", error.what());
  return EXIT_FAILURE;
}

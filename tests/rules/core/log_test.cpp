// SPDX-License-Identifier: Apache-2.0
// The rules of logging.

#include <doca_log.h>
#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>
#include "twins.hpp"

namespace softdpu::test {
namespace {

RULE_CASE(GivingASyslogLevel, "log.unknown-level") {
  FAILS_IF_FAULTY(doca_log_level_set_global_lower_limit(faulty ? LOG_DEBUG : DOCA_LOG_LEVEL_DEBUG));
}

RULE_CASE(LoggingToAReadOnlyDescriptor, "log.unusable-target") {
  const int file = open(write_file(scratch() / "log", "").c_str(), faulty ? O_RDONLY : O_WRONLY);
  doca_log_backend* backend = nullptr;
  FAILS_IF_FAULTY(doca_log_backend_create_with_fd(file, &backend));
}

RULE_CASE(SettingTheSdkLevelOfAProgramsBackend, "log.wrong-backend") {
  const auto create =
      faulty ? doca_log_backend_create_with_fd : doca_log_backend_create_with_fd_sdk;
  doca_log_backend* backend = nullptr;
  ASSERT_OK(create(STDOUT_FILENO, &backend));
  FAILS_IF_FAULTY(doca_log_backend_set_sdk_level(backend, DOCA_LOG_LEVEL_WARNING));
}

RULE_CASE(UnregisteringALogSourceTwice, "log.unknown-source") {
  int source = 0;
  ASSERT_OK(doca_log_register_source("PROGRAM", &source));
  if (faulty) doca_log_unregister_source(source);
  FAILS_IF_FAULTY(doca_log_unregister_source(source));
}

}  // namespace
}  // namespace softdpu::test

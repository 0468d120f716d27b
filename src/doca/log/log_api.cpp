// SPDX-License-Identifier: Apache-2.0
#include <doca_log.h>

#include <cerrno>

#include "base/api/api.hpp"
#include "doca/log/logger.hpp"

using namespace softdpu;
using namespace softdpu::log;

namespace {

Logger& logger() { return Logger::instance(); }

template <Audience audience>
Result<Backend*> add_stream(FILE& stream) {
  return logger().add(audience, stream_sink(&stream));
}
template <Audience audience>
Result<Backend*> add_descriptor(int fd) {
  return logger().add(audience, descriptor_sink(fd));
}
template <Audience audience>
Result<Backend*> add_buffer(api::Required<char*> buffer, size_t capacity,
                            api::Required<log_flush_callback> handler) {
  return logger().add(audience, buffer_sink(buffer, capacity, handler));
}
template <Audience audience>
Result<Backend*> add_syslog(std::string_view name) {
  return logger().add(audience, syslog_sink(name));
}
template <Audience audience, End end>
Status set_limit(Backend& backend, uint32_t level) {
  return logger().set_limit(backend, audience, end, level);
}
template <End end>
Status make_strict(Backend& backend) {
  return logger().make_strict(backend, end);
}
template <Audience audience, End end>
Status set_global(uint32_t level) {
  return logger().set_global_limit(audience, end, level);
}

}  // namespace

doca_error_t doca_log_backend_create_standard() {
  return api::call(__func__, [] { logger().add_standard(); });
}

doca_error_t doca_log_backend_create_with_file(FILE* fptr, doca_log_backend** backend) {
  return api::get(__func__, backend, &add_stream<Audience::program>, fptr);
}

doca_error_t doca_log_backend_create_with_fd(int fd, doca_log_backend** backend) {
  return api::get(__func__, backend, &add_descriptor<Audience::program>, fd);
}

doca_error_t doca_log_backend_create_with_buf(char* buf, size_t capacity,
                                              log_flush_callback handler,
                                              doca_log_backend** backend) {
  return api::get(__func__, backend, &add_buffer<Audience::program>, buf, capacity, handler);
}

doca_error_t doca_log_backend_create_with_syslog(const char* name, doca_log_backend** backend) {
  return api::get(__func__, backend, &add_syslog<Audience::program>, name);
}

doca_error_t doca_log_backend_create_with_file_sdk(FILE* fptr, doca_log_backend** backend) {
  return api::get(__func__, backend, &add_stream<Audience::sdk>, fptr);
}

doca_error_t doca_log_backend_create_with_fd_sdk(int fd, doca_log_backend** backend) {
  return api::get(__func__, backend, &add_descriptor<Audience::sdk>, fd);
}

doca_error_t doca_log_backend_create_with_buf_sdk(char* buf, size_t capacity,
                                                  log_flush_callback handler,
                                                  doca_log_backend** backend) {
  return api::get(__func__, backend, &add_buffer<Audience::sdk>, buf, capacity, handler);
}

doca_error_t doca_log_backend_create_with_syslog_sdk(const char* name, doca_log_backend** backend) {
  return api::get(__func__, backend, &add_syslog<Audience::sdk>, name);
}

doca_error_t doca_log_backend_set_level_lower_limit(doca_log_backend* backend, uint32_t level) {
  return api::call(__func__, &set_limit<Audience::program, End::lower>, backend, level);
}

doca_error_t doca_log_backend_set_level_upper_limit(doca_log_backend* backend,
                                                    uint32_t upper_limit) {
  return api::call(__func__, &set_limit<Audience::program, End::upper>, backend, upper_limit);
}

doca_error_t doca_log_backend_set_sdk_level(doca_log_backend* backend, uint32_t level) {
  return api::call(__func__, &set_limit<Audience::sdk, End::lower>, backend, level);
}

doca_error_t doca_log_backend_set_level_lower_limit_strict(doca_log_backend* backend) {
  return api::call(__func__, &make_strict<End::lower>, backend);
}

doca_error_t doca_log_backend_set_level_upper_limit_strict(doca_log_backend* backend) {
  return api::call(__func__, &make_strict<End::upper>, backend);
}

doca_error_t doca_log_level_set_global_lower_limit(uint32_t level) {
  return api::call(__func__, &set_global<Audience::program, End::lower>, level);
}

doca_error_t doca_log_level_set_global_upper_limit(uint32_t upper_limit) {
  return api::call(__func__, &set_global<Audience::program, End::upper>, upper_limit);
}

doca_error_t doca_log_level_set_global_sdk_limit(uint32_t level) {
  return api::call(__func__, &set_global<Audience::sdk, End::lower>, level);
}

uint32_t doca_log_level_get_global_lower_limit() {
  return logger().global_limit(Audience::program, End::lower);
}

uint32_t doca_log_level_get_global_upper_limit() {
  return logger().global_limit(Audience::program, End::upper);
}

uint32_t doca_log_level_get_global_sdk_limit() {
  return logger().global_limit(Audience::sdk, End::lower);
}

doca_error_t doca_log_register_source(const char* source_name, int* source) {
  const auto body = [](std::string_view) { return logger().register_source(); };
  return api::get(__func__, source, body, source_name);
}

doca_error_t doca_log_unregister_source(int source) {
  return api::call(__func__, [source] { return logger().unregister_source(source); });
}

doca_error_t doca_log(uint32_t level, int, const char* fname, int line, const char* func,
                      const char* format, ...) {
  const int caller_errno = errno;
  va_list arguments;
  va_start(arguments, format);
  const Origin origin{fname ? fname : "", line, func ? func : ""};
  const doca_error_t result = api::call(__func__, [&]() -> Status {
    if (!format) return misuse(rules::argument_not_null, "the format is NULL");
    return logger().write(level, origin, format, arguments);
  });
  va_end(arguments);
  errno = caller_errno;
  return result;
}

/* SPDX-License-Identifier: Apache-2.0 */
/* Logging. A message goes to each backend whose limits let its level through. */
#ifndef DOCA_LOG_H_
#define DOCA_LOG_H_

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

/** A larger number is more verbose. */
enum doca_log_level {
  DOCA_LOG_LEVEL_DISABLE = 10,
  DOCA_LOG_LEVEL_CRIT = 20,
  DOCA_LOG_LEVEL_ERROR = 30,
  DOCA_LOG_LEVEL_WARNING = 40,
  DOCA_LOG_LEVEL_INFO = 50,
  DOCA_LOG_LEVEL_DEBUG = 60,
  DOCA_LOG_LEVEL_TRACE = 70,
};

/** A place that messages go to. It lasts until the process ends. */
struct doca_log_backend;

/** Is given a buffer backend's buffer, each time that it holds a new line. */
typedef void (*log_flush_callback)(char* buf);

/** Sends the program's warnings and errors to stderr, and its other messages to stdout. */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_standard(void);

/** Backends for the program's messages. The stream, descriptor or buffer must stay usable. */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_file(FILE* fptr,
                                                                 struct doca_log_backend** backend);
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_fd(int fd,
                                                               struct doca_log_backend** backend);
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_buf(char* buf, size_t capacity,
                                                                log_flush_callback handler,
                                                                struct doca_log_backend** backend);
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_syslog(const char* name, struct doca_log_backend** backend);

/** The lower limit is the most verbose level that a backend shows; the upper, the most severe. */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_lower_limit(struct doca_log_backend* backend, uint32_t level);
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_upper_limit(struct doca_log_backend* backend, uint32_t upper_limit);

/** From now on the limit may be narrowed, but never widened past its present value. */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_lower_limit_strict(struct doca_log_backend* backend);
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_upper_limit_strict(struct doca_log_backend* backend);

/** The limits of all the program's backends, present and future: INFO and CRIT at first. */
DOCA_EXPERIMENTAL doca_error_t doca_log_level_set_global_lower_limit(uint32_t level);
DOCA_EXPERIMENTAL doca_error_t doca_log_level_set_global_upper_limit(uint32_t upper_limit);
DOCA_EXPERIMENTAL uint32_t doca_log_level_get_global_lower_limit(void);
DOCA_EXPERIMENTAL uint32_t doca_log_level_get_global_upper_limit(void);

/** Backends for the library's own messages, which are its reports of broken rules. */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_file_sdk(FILE* fptr, struct doca_log_backend** backend);
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_fd_sdk(int fd, struct doca_log_backend** backend);
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_buf_sdk(
    char* buf, size_t capacity, log_flush_callback handler, struct doca_log_backend** backend);
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_syslog_sdk(const char* name, struct doca_log_backend** backend);

/** The most verbose level that one SDK backend shows, or that all do: INFO at first. */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_set_sdk_level(struct doca_log_backend* backend,
                                                              uint32_t level);
DOCA_EXPERIMENTAL doca_error_t doca_log_level_set_global_sdk_limit(uint32_t level);
DOCA_EXPERIMENTAL uint32_t doca_log_level_get_global_sdk_limit(void);

/** Gives a part of the program a number to log under, or takes it back. */
DOCA_EXPERIMENTAL doca_error_t doca_log_register_source(const char* source_name, int* source);
DOCA_EXPERIMENTAL doca_error_t doca_log_unregister_source(int source);

/** Writes one message, from any thread, and leaves errno alone. The macros below call it. */
DOCA_EXPERIMENTAL doca_error_t doca_log(uint32_t level, int source, const char* fname, int line,
                                        const char* func, const char* format, ...)
    __attribute__((format(printf, 6, 7)));

SOFTDPU_END_C

/** Goes once at the top of each file that logs. It runs before main and before C++ statics. */
#define DOCA_LOG_REGISTER(name)                                                     \
  static int log_source;                                                            \
  __attribute__((constructor(101))) static void softdpu_register_log_source(void) { \
    (void)doca_log_register_source(#name, &log_source);                             \
  }

/** Each takes a printf format and its arguments. */
#define DOCA_LOG(level, ...) \
  doca_log((level), log_source, __FILE__, __LINE__, __func__, __VA_ARGS__)
#define DOCA_LOG_CRIT(...) DOCA_LOG(DOCA_LOG_LEVEL_CRIT, __VA_ARGS__)
#define DOCA_LOG_ERR(...) DOCA_LOG(DOCA_LOG_LEVEL_ERROR, __VA_ARGS__)
#define DOCA_LOG_WARN(...) DOCA_LOG(DOCA_LOG_LEVEL_WARNING, __VA_ARGS__)
#define DOCA_LOG_INFO(...) DOCA_LOG(DOCA_LOG_LEVEL_INFO, __VA_ARGS__)
#define DOCA_LOG_DBG(...) DOCA_LOG(DOCA_LOG_LEVEL_DEBUG, __VA_ARGS__)

/** Tracing is compiled in only on request; otherwise its arguments are not even evaluated. */
#ifdef DOCA_LOGGING_ALLOW_TRACE
#define DOCA_LOG_TRC(...) DOCA_LOG(DOCA_LOG_LEVEL_TRACE, __VA_ARGS__)
#else
#define DOCA_LOG_TRC(...) ((void)0)
#endif

#endif

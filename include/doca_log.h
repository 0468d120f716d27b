/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Logging. A message goes to each backend whose level limits include the message's level. The lower
 * limit is the most verbose level that a backend shows, and the upper limit is the most severe.
 */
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

/** Receives a buffer backend's buffer each time that it holds a new line. */
typedef void (*log_flush_callback)(char* buf);

/**
 * Creates backends that write the program's warnings and more severe messages to stderr, and its
 * other messages to stdout. Later calls succeed and add nothing.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_standard(void);

/**
 * Creates a backend that writes the program's messages to `fptr` and flushes each line. The backend
 * lasts until the process ends, and the program must keep the stream open.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_file(FILE* fptr,
                                                                 struct doca_log_backend** backend);

/**
 * Creates a backend that writes the program's messages to `fd`. The backend lasts until the process
 * ends, and the program must keep the descriptor open. Returns DOCA_ERROR_INVALID_VALUE unless `fd`
 * is open for writing.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_fd(int fd,
                                                               struct doca_log_backend** backend);

/**
 * Creates a backend that copies each of the program's messages to `buf` and then calls `handler`. A
 * line is truncated to `capacity` bytes, including its terminator. The backend lasts until the
 * process ends, and the program must keep `buf` valid. Returns DOCA_ERROR_INVALID_VALUE if
 * `capacity` is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_buf(char* buf, size_t capacity,
                                                                log_flush_callback handler,
                                                                struct doca_log_backend** backend);

/**
 * Creates a backend that sends the program's messages to syslog, with the facility LOG_USER. It
 * calls openlog() with a copy of `name`, which names all the process's syslog messages from then
 * on. The backend lasts until the process ends.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_syslog(const char* name, struct doca_log_backend** backend);

/**
 * Sets the most verbose level that the backend shows, but no further than a strict limit allows.
 * Returns DOCA_ERROR_INVALID_VALUE for an SDK backend, or if `level` is not a doca_log_level.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_lower_limit(struct doca_log_backend* backend, uint32_t level);

/**
 * Sets the most severe level that the backend shows, but no further than a strict limit allows.
 * Returns DOCA_ERROR_INVALID_VALUE for an SDK backend, or if `upper_limit` is not a doca_log_level.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_upper_limit(struct doca_log_backend* backend, uint32_t upper_limit);

/**
 * Keeps the backend from ever showing levels more verbose than its present lower limit, whatever
 * limit is set later. Returns DOCA_ERROR_INVALID_VALUE for an SDK backend.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_lower_limit_strict(struct doca_log_backend* backend);

/**
 * Keeps the backend from ever showing levels more severe than its present upper limit, whatever
 * limit is set later. Returns DOCA_ERROR_INVALID_VALUE for an SDK backend.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_set_level_upper_limit_strict(struct doca_log_backend* backend);

/**
 * Sets the most verbose level shown by all the program's backends, present and future, as far as
 * their strict limits allow. SDK backends are not affected. Returns DOCA_ERROR_INVALID_VALUE if
 * `level` is not a doca_log_level.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_level_set_global_lower_limit(uint32_t level);

/**
 * Sets the most severe level shown by all the program's backends, present and future, as far as
 * their strict limits allow. SDK backends are not affected. Returns DOCA_ERROR_INVALID_VALUE if
 * `upper_limit` is not a doca_log_level.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_level_set_global_upper_limit(uint32_t upper_limit);

/** Returns the global lower limit, which is DOCA_LOG_LEVEL_INFO until it is set. */
DOCA_EXPERIMENTAL uint32_t doca_log_level_get_global_lower_limit(void);

/** Returns the global upper limit, which is DOCA_LOG_LEVEL_CRIT until it is set. */
DOCA_EXPERIMENTAL uint32_t doca_log_level_get_global_upper_limit(void);

/**
 * Creates a backend that writes the SDK's messages, which are the checker's findings, to `fptr` and
 * flushes each line. The backend lasts until the process ends, and the program must keep the stream
 * open. Findings always go to stderr, so an SDK backend on stderr adds nothing.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_file_sdk(FILE* fptr, struct doca_log_backend** backend);

/**
 * Creates a backend that writes the SDK's messages, which are the checker's findings, to `fd`. The
 * backend lasts until the process ends, and the program must keep the descriptor open. Findings
 * always go to stderr, so an SDK backend on stderr adds nothing. Returns DOCA_ERROR_INVALID_VALUE
 * unless `fd` is open for writing.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_fd_sdk(int fd, struct doca_log_backend** backend);

/**
 * Creates a backend that copies each of the SDK's messages, which are the checker's findings, to
 * `buf` and then calls `handler`. A line is truncated to `capacity` bytes, including its
 * terminator. The backend lasts until the process ends, and the program must keep `buf` valid.
 * Returns DOCA_ERROR_INVALID_VALUE if `capacity` is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_create_with_buf_sdk(
    char* buf, size_t capacity, log_flush_callback handler, struct doca_log_backend** backend);

/**
 * Creates a backend that sends the SDK's messages, which are the checker's findings, to syslog,
 * with the facility LOG_USER. It calls openlog() with a copy of `name`, which names all the
 * process's syslog messages from then on. The backend lasts until the process ends.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_log_backend_create_with_syslog_sdk(const char* name, struct doca_log_backend** backend);

/**
 * Sets the most verbose level that one SDK backend shows. Returns DOCA_ERROR_INVALID_VALUE if
 * `backend` is not an SDK backend, or `level` is not a doca_log_level.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_backend_set_sdk_level(struct doca_log_backend* backend,
                                                              uint32_t level);

/**
 * Sets the most verbose level shown by all SDK backends, present and future. The checker's findings
 * still go to stderr. Returns DOCA_ERROR_INVALID_VALUE if `level` is not a doca_log_level.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_level_set_global_sdk_limit(uint32_t level);

/** Returns the global SDK limit, which is DOCA_LOG_LEVEL_INFO until it is set. */
DOCA_EXPERIMENTAL uint32_t doca_log_level_get_global_sdk_limit(void);

/**
 * Stores a new source number in `source`, for a part of the program to pass to doca_log(). Neither
 * the name nor the number appears in log lines. DOCA_LOG_REGISTER() calls this function.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_register_source(const char* source_name, int* source);

/**
 * Releases a number that doca_log_register_source() gave. Returns DOCA_ERROR_INVALID_VALUE if
 * `source` is not registered.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log_unregister_source(int source);

/**
 * Formats a message as printf() does, and writes it as one line to each of the program's backends
 * that shows `level`. Any thread may call it, and it preserves errno. `fname`, `line` and `func`
 * say where the message comes from, and `source` is ignored. Returns DOCA_ERROR_INVALID_VALUE if
 * `level` is not a doca_log_level.
 */
DOCA_EXPERIMENTAL doca_error_t doca_log(uint32_t level, int source, const char* fname, int line,
                                        const char* func, const char* format, ...)
    __attribute__((format(printf, 6, 7)));

SOFTDPU_END_C

/**
 * Registers a log source for this file, before main() and C++ static constructors run. Use it once
 * at the top of each file that logs.
 */
#define DOCA_LOG_REGISTER(name)                                                     \
  static int log_source;                                                            \
  __attribute__((constructor(101))) static void softdpu_register_log_source(void) { \
    (void)doca_log_register_source(#name, &log_source);                             \
  }

/** Logs a printf format and its arguments at `level`. */
#define DOCA_LOG(level, ...) \
  doca_log((level), log_source, __FILE__, __LINE__, __func__, __VA_ARGS__)

/** Logs a printf format and its arguments at DOCA_LOG_LEVEL_CRIT. */
#define DOCA_LOG_CRIT(...) DOCA_LOG(DOCA_LOG_LEVEL_CRIT, __VA_ARGS__)

/** Logs a printf format and its arguments at DOCA_LOG_LEVEL_ERROR. */
#define DOCA_LOG_ERR(...) DOCA_LOG(DOCA_LOG_LEVEL_ERROR, __VA_ARGS__)

/** Logs a printf format and its arguments at DOCA_LOG_LEVEL_WARNING. */
#define DOCA_LOG_WARN(...) DOCA_LOG(DOCA_LOG_LEVEL_WARNING, __VA_ARGS__)

/** Logs a printf format and its arguments at DOCA_LOG_LEVEL_INFO. */
#define DOCA_LOG_INFO(...) DOCA_LOG(DOCA_LOG_LEVEL_INFO, __VA_ARGS__)

/** Logs a printf format and its arguments at DOCA_LOG_LEVEL_DEBUG. */
#define DOCA_LOG_DBG(...) DOCA_LOG(DOCA_LOG_LEVEL_DEBUG, __VA_ARGS__)

#ifdef DOCA_LOGGING_ALLOW_TRACE
/** Logs a printf format and its arguments at DOCA_LOG_LEVEL_TRACE. */
#define DOCA_LOG_TRC(...) DOCA_LOG(DOCA_LOG_LEVEL_TRACE, __VA_ARGS__)
#else
/** Does nothing, and evaluates no argument, unless DOCA_LOGGING_ALLOW_TRACE is defined. */
#define DOCA_LOG_TRC(...) ((void)0)
#endif

#endif

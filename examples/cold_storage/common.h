/* SPDX-License-Identifier: Apache-2.0 */
/* What the host's and the DPU's halves share. */
#ifndef COLD_STORAGE_COMMON_H_
#define COLD_STORAGE_COMMON_H_

#include <doca_dev.h>
#include <doca_error.h>
#include <doca_mmap.h>
#include <stddef.h>

/* The host exports one range: the file, and then as much room for its copy. */
enum { LONGEST_EXPORT = 1024 };

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char* format, ...);
void require_success(doca_error_t result, const char* call);
#define MUST(call) require_success(call, #call)

struct doca_dev* open_first_device(void);
struct doca_mmap* start_mmap(struct doca_dev* dev, void* memory, size_t size, uint32_t access);

/* The halves. `peer` is a socket that keeps messages whole. */
int run_host(int peer, const char* path, const char* copy_path);
int run_dpu(int peer);

#endif

/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * What dpacc emits and the DPA runtime reads. Programs never include this header.
 *
 * dpacc links an app's device code as one shared object, the image, and puts its bytes in a host
 * archive beside a `struct doca_dpa_app`. For each base context the runtime loads a fresh copy of
 * the image, so that each has its own globals. The image needs libsoftdpu by its soname and has no
 * search path: it binds to the copy that is loading it, wherever and however that was loaded.
 *
 * Built programs keep these layouts, so a change to one takes a new version.
 */
#ifndef SOFTDPU_DPA_IMAGE_H_
#define SOFTDPU_DPA_IMAGE_H_

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define SOFTDPU_DPA_APP_MAGIC 0x7070615f61706473ULL /* "sdpa_app" */
#define SOFTDPU_DPA_IMAGE_VERSION 1

/* What the image exports, a `const struct softdpu_dpa_image`. dpa_check.h may add a name. */
#define SOFTDPU_DPA_IMAGE_SYMBOL "softdpu_dpa_image"

enum softdpu_dpa_entry_kind {
  SOFTDPU_DPA_ENTRY_GLOBAL = 1, /* __dpa_global__: for threads and launches */
  SOFTDPU_DPA_ENTRY_RPC = 2     /* __dpa_rpc__ */
};

/* The features that an attributes file (--dpa-proc-attr) turned on. */
enum softdpu_dpa_attribute {
  SOFTDPU_DPA_GENERATING_EMPTY_CQE = 1 << 0,
  SOFTDPU_DPA_DEVICE_EMULATION = 1 << 1,
  SOFTDPU_DPA_PROGRAMMABLE_CONGESTION_CONTROL = 1 << 2,
  SOFTDPU_DPA_CONGESTION_CONTROL_FLOW_CONTEXT_ACCESS = 1 << 3
};

/* One annotated device function. */
struct softdpu_dpa_entry {
  const char* name;
  uint32_t kind; /* an enum softdpu_dpa_entry_kind */
  uint32_t parameter_count;
  /* The block that holds a copy of the arguments. Its size is never 0. */
  size_t block_size;
  size_t block_alignment;
  /* Reads the host's variadic arguments, by the device prototype, into a block. Runs no user code.
   */
  void (*pack)(void* block, va_list arguments);
  /* Calls the function with a packed block, which it only reads: threads may share one. Returns an
   * RPC's result, else 0. */
  uint64_t (*call)(const void* block);
  /* Calls the function as a thread's entry: a narrower parameter gets the argument's low bytes and
   * a (void) function nothing. NULL if it takes several parameters, or one wider than 8 bytes. */
  void (*call_as_thread)(uint64_t argument);
};

struct softdpu_dpa_image {
  uint32_t version;
  uint32_t entry_count;
  const struct softdpu_dpa_entry* const* entries;
};

/* The host archive defines `struct doca_dpa_app* <app name>`, which points at one of these. */
struct doca_dpa_app {
  uint64_t magic;
  uint32_t version; /* these two come first in every version */
  uint32_t entry_count;
  const char* name;
  const unsigned char* image; /* the bytes of the shared object */
  size_t image_size;
  /* stubs[i] is the host's `doca_dpa_func_t` for the image's entries[i]. It is only a key. */
  void (*const* stubs)(void);
  uint32_t has_attributes; /* 1 if dpacc was given an attributes file, else 0 */
  uint32_t attributes;     /* enum softdpu_dpa_attribute bits */
};

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Faults the running kernel's context and ends the kernel. Device code calls it in place of abort()
 * and for a failed assert(). `__assertion` is the text of the condition, or NULL, and `__code` is
 * the caller's return address. Outside a kernel it aborts the process.
 */
__attribute__((__visibility__("default"), __noreturn__)) void softdpu_dpa_abort(
    const char* __assertion, const void* __code);

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPU_DPA_IMAGE_H_ */

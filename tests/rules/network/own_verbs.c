/* SPDX-License-Identifier: Apache-2.0 */
/* A DOCA Verbs program that would also make a verbs call of its own, if given an argument. */

#include <doca_dev.h>
#include <doca_verbs_bridge.h>

int main(int argc, char** argv) {
  struct doca_devinfo** list = NULL;
  struct doca_verbs_context* context = NULL;
  uint32_t count = 0;
  (void)argv;
  return doca_devinfo_create_list(&list, &count) ||
         doca_verbs_context_create(list[0], DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE, &context) ||
         (argc > 1 && ibv_fork_init()) || doca_verbs_context_destroy(context) ||
         doca_devinfo_destroy_list(list);
}

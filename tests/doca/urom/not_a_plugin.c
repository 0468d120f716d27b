/* SPDX-License-Identifier: Apache-2.0 */
/* A library that is no plugin, and with UNRESOLVED one that cannot be loaded. */

#ifdef UNRESOLVED
int defined_nowhere(void);
int helper(void) { return defined_nowhere(); }
#else
int helper(void) { return 0; }
#endif

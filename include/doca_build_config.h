/* SPDX-License-Identifier: Apache-2.0 */
/* Says which side of the PCI link a program is built for. */
#ifndef DOCA_BUILD_CONFIG_H_
#define DOCA_BUILD_CONFIG_H_

/* The DPU side's pkg-config files define SOFTDPU_BUILD_FOR_DPU. The CPU macros follow the side, as
 * they do on a card, and not the machine that compiles. */
#ifdef SOFTDPU_BUILD_FOR_DPU
#define DOCA_ARCH_DPU
#define DOCA_ARCH_ARM
#else
#define DOCA_ARCH_HOST
#define DOCA_ARCH_X86
#endif

#define DOCA_ARCH_DPU_BF2 false

#endif

/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * FlexIO's version numbers. A program defines FLEXIO_VER_USED before it includes flexio.h.
 */
#ifndef LIBFLEXIO_FLEXIO_VER_H_
#define LIBFLEXIO_FLEXIO_VER_H_

/** Gives one number for a version. Later versions compare greater, in the preprocessor too. */
#define FLEXIO_VER(major, minor, patch) (1000000ULL * (major) + 10000ULL * (minor) + (patch))

#endif /* LIBFLEXIO_FLEXIO_VER_H_ */

/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Masks and fields in bytes and in big-endian words. Bit 0 is the least significant.
 */
#ifndef DOCA_BITFIELD_H_
#define DOCA_BITFIELD_H_

#include <arpa/inet.h>

#include <doca_types.h>

/* Byte order. These are constant expressions when their argument is one. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define DOCA_HTOBE16(value) ((uint16_t)(value))
#define DOCA_HTOBE32(value) ((uint32_t)(value))
#else
#define DOCA_HTOBE16(value) __builtin_bswap16((uint16_t)(value))
#define DOCA_HTOBE32(value) __builtin_bswap32((uint32_t)(value))
#endif
#define DOCA_BETOH16(value) DOCA_HTOBE16(value)
#define DOCA_BETOH32(value) DOCA_HTOBE32(value)

/** The position of a mask's lowest bit, or -1 if it has none. */
#define DOCA_SHIFT(mask) ((mask) ? __builtin_ctzll(mask) : -1)

/* What the families below share, in host order. `mask & -mask` is the field's unit. */
#define SOFTDPU_BITS_(high, low) ((2ULL << (high)) - (1ULL << (low)))
#define SOFTDPU_PLACE_(mask, value) ((uint32_t)(value) * ((mask) & -(mask)) & (mask))
#define SOFTDPU_EXTRACT_(mask, word) (((word) & (mask)) >> __builtin_ctz((mask) | 0x80000000U))

/** A byte with bits `low` to `high` set, both included. */
#define DOCA_U8_GENMASK(high, low) ((uint8_t)SOFTDPU_BITS_(high, low))

/** A big-endian 16-bit word with bits `low` to `high` set, both included. */
#define DOCA_BE16_GENMASK(high, low) DOCA_HTOBE16(SOFTDPU_BITS_(high, low))

/** A big-endian 32-bit word with bits `low` to `high` set, both included. */
#define DOCA_BE32_GENMASK(high, low) DOCA_HTOBE32(SOFTDPU_BITS_(high, low))

/** A byte with `value` in the field `mask`, and zero elsewhere. */
#define DOCA_U8_SET(mask, value) ((uint8_t)SOFTDPU_PLACE_(mask, value))

/** A big-endian 16-bit word with the host-order `value` in the field `mask`, and zero elsewhere. */
#define DOCA_BE16_SET(mask, value) DOCA_HTOBE16(SOFTDPU_PLACE_(DOCA_BETOH16(mask), value))

/** A big-endian 32-bit word with the host-order `value` in the field `mask`, and zero elsewhere. */
#define DOCA_BE32_SET(mask, value) DOCA_HTOBE32(SOFTDPU_PLACE_(DOCA_BETOH32(mask), value))

/** The field `mask` of the byte `word`. */
#define DOCA_U8_GET(mask, word) SOFTDPU_EXTRACT_(mask, word)

/** The field `mask` of the big-endian 16-bit word `word`, in host order. */
#define DOCA_BE16_GET(mask, word) SOFTDPU_EXTRACT_(DOCA_BETOH16(mask), DOCA_BETOH16(word))

/** The field `mask` of the big-endian 32-bit word `word`, in host order. */
#define DOCA_BE32_GET(mask, word) SOFTDPU_EXTRACT_(DOCA_BETOH32(mask), DOCA_BETOH32(word))

/** Stores a byte with bits `low` to `high` set at the pointer `to`. */
#define DOCA_U8P_GENMASK(high, low, to) ((void)(*(uint8_t*)(to) = DOCA_U8_GENMASK(high, low)))

/** Stores a big-endian 16-bit word with bits `low` to `high` set at the pointer `to`. */
#define DOCA_BE16P_GENMASK(high, low, to) \
  ((void)(*(doca_be16_t*)(to) = DOCA_BE16_GENMASK(high, low)))

/** Stores a big-endian 32-bit word with bits `low` to `high` set at the pointer `to`. */
#define DOCA_BE32P_GENMASK(high, low, to) \
  ((void)(*(doca_be32_t*)(to) = DOCA_BE32_GENMASK(high, low)))

/** ORs `value` into the field `mask` of the byte at `to`. The field is not cleared first. */
#define DOCA_U8P_SET(mask, value, to) ((void)(*(uint8_t*)(to) |= DOCA_U8_SET(mask, value)))

/**
 * ORs `value` into the field `mask` of the big-endian 16-bit word at `to`. The field is not cleared
 * first.
 */
#define DOCA_BE16P_SET(mask, value, to) ((void)(*(doca_be16_t*)(to) |= DOCA_BE16_SET(mask, value)))

/**
 * ORs `value` into the field `mask` of the big-endian 32-bit word at `to`. The field is not cleared
 * first.
 */
#define DOCA_BE32P_SET(mask, value, to) ((void)(*(doca_be32_t*)(to) |= DOCA_BE32_SET(mask, value)))

#endif

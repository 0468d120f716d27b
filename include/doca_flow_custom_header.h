/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: headers that a program describes, and the samplers that read fields from them.
 * doca_flow_custom_header_graph.h says where a frame has such a header.
 *
 * Offsets and lengths are in bits, counted from the most significant bit of the first byte.
 * doca_flow_custom_header_graph_bind() copies the headers and samplers, so set them up first.
 */
#ifndef DOCA_FLOW_CUSTOM_HEADER_H_
#define DOCA_FLOW_CUSTOM_HEADER_H_

#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

#if SOFTDPU_DOCA_MINOR < 3
#error "custom headers came with DOCA 3.3"
#endif

SOFTDPU_BEGIN_C

struct doca_flow_custom_header;
struct doca_flow_custom_header_sampler;

enum doca_flow_custom_header_sampler_tunnel_mode {
  DOCA_FLOW_CUSTOM_HEADER_SAMPLER_TUNNEL_MODE_OUTER,
  DOCA_FLOW_CUSTOM_HEADER_SAMPLER_TUNNEL_MODE_INNER,
  DOCA_FLOW_CUSTOM_HEADER_SAMPLER_TUNNEL_MODE_FIRST,
};

/**
 * Creates a custom header, whose length is 0 until it is set. The caller frees it with
 * doca_flow_custom_header_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_create(struct doca_flow_custom_header** header);

/** Destroys a custom header. Returns DOCA_ERROR_IN_USE while it has samplers. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_destroy(struct doca_flow_custom_header* header);

/* The length of a header. */

/**
 * Sets the fixed part of the header's length, in bits. The whole length is this, plus as many bytes
 * as the length field times its multiplier. Returns DOCA_ERROR_INVALID_VALUE unless the value is a
 * multiple of 8, up to 131,072.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_fixed_length(
    struct doca_flow_custom_header* header, uint32_t length);

/**
 * Sets where the header's length field is, in bits from the start of the header. Returns
 * DOCA_ERROR_INVALID_VALUE above 131,072.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);

/**
 * Sets the width of the header's length field, in bits. The default is 0, for a header with no such
 * field. Returns DOCA_ERROR_INVALID_VALUE above 32.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_length(
    struct doca_flow_custom_header* header, uint32_t length);

/**
 * Sets how many bytes each unit of the header's length field stands for. The default is 1. Returns
 * DOCA_ERROR_INVALID_VALUE unless `multiplier` is from 1 to 65,535.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_multiplier(
    struct doca_flow_custom_header* header, uint32_t multiplier);

/* Options, which fill the rest of a header. */

/**
 * Sets where the header's first option is, in bits from the start of the header. Options fill the
 * header from there on. Returns DOCA_ERROR_INVALID_VALUE unless the value is a multiple of 8, up to
 * 131,072.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);

/**
 * Sets the fixed part of each option's length, in bits. The whole length is this, plus as many
 * bytes as the option's length field times its multiplier. Returns DOCA_ERROR_INVALID_VALUE unless
 * the value is a multiple of 8, up to 131,072.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_set_fixed_length(
    struct doca_flow_custom_header* header, uint32_t length);

/**
 * Sets where an option's type field is, in bits from the start of the option. Returns
 * DOCA_ERROR_INVALID_VALUE above 131,072.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_type_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);

/** Sets the width of an option's type field, in bits. Returns DOCA_ERROR_INVALID_VALUE above 32. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_type_set_length(
    struct doca_flow_custom_header* header, uint32_t length);

/**
 * Sets where an option's length field is, in bits from the start of the option. Returns
 * DOCA_ERROR_INVALID_VALUE above 131,072.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_length_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);

/**
 * Sets the width of an option's length field, in bits. The default is 0, for options with no such
 * field. Returns DOCA_ERROR_INVALID_VALUE above 32.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_length_set_length(
    struct doca_flow_custom_header* header, uint32_t length);

/**
 * Sets how many bytes each unit of an option's length field stands for. The default is 1. Returns
 * DOCA_ERROR_INVALID_VALUE unless `multiplier` is from 1 to 65,535.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_length_set_multiplier(
    struct doca_flow_custom_header* header, uint32_t multiplier);

/* Samplers. */

/**
 * Creates a sampler, which reads one field of `header`: by default the first 32 bits. The caller
 * frees it with doca_flow_custom_header_sampler_destroy(). Returns DOCA_ERROR_FULL if the program
 * already has 8 samplers.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_create(
    struct doca_flow_custom_header* header, struct doca_flow_custom_header_sampler** sampler);

/** Destroys a sampler. Graphs that are already bound go on sampling its field. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_sampler_destroy(struct doca_flow_custom_header_sampler* sampler);

/**
 * Sets where the sampled field is, in bits from the start of the header, or of the option if the
 * sampler reads one. Returns DOCA_ERROR_INVALID_VALUE above 131,072.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_set_offset(
    struct doca_flow_custom_header_sampler* sampler, uint32_t offset);

/**
 * Sets the width of the sampled field, in bits. The default is 32. Returns DOCA_ERROR_INVALID_VALUE
 * unless `length` is from 1 to 112.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_set_length(
    struct doca_flow_custom_header_sampler* sampler, uint32_t length);

/**
 * Chooses whether the sampler reads its header outside a tunnel, which is the default, inside a
 * tunnel, or wherever the header comes first. Returns DOCA_ERROR_INVALID_VALUE for an unknown mode.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_set_tunnel_mode(
    struct doca_flow_custom_header_sampler* sampler,
    enum doca_flow_custom_header_sampler_tunnel_mode mode);

/** Makes the sampler read its field from the header's first option of the type `option_type`. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_enable_is_options(
    struct doca_flow_custom_header_sampler* sampler, uint32_t option_type);

/**
 * Gets the name by which doca_flow_definitions_add_field() adds the sampled field to a match. The
 * library owns the string, which lasts as long as the process.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_get_match_definition(
    struct doca_flow_custom_header_sampler* sampler, const char** definition);

/**
 * Gets the name by which doca_flow_definitions_add_field() adds the sampled field to actions. An
 * action descriptor uses the part of the name after "actions.packet.". The library owns the string,
 * which lasts as long as the process.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_get_action_definition(
    struct doca_flow_custom_header_sampler* sampler, const char** definition);

/**
 * Gets the name by which doca_flow_definitions_add_field() adds the sampler's valid bit to a match.
 * The bit is 1 if the frame has the sampled field. The library owns the string, which lasts as long
 * as the process.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_get_valid_bit_definition(
    struct doca_flow_custom_header_sampler* sampler, const char** definition);

SOFTDPU_END_C

#endif

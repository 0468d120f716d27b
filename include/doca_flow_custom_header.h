/* SPDX-License-Identifier: Apache-2.0 */
/* Flow: headers that a program describes, and the fields that it samples in them. Offsets and
 * lengths are in bits, from the first and highest. doca_flow_custom_header_graph.h says where a
 * frame has such a header. */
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

/** Makes a header of no length. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_create(struct doca_flow_custom_header** header);
/** IN_USE while it has samplers. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_destroy(struct doca_flow_custom_header* header);

/* A header is as long as its fixed length, and `multiplier` bytes for each unit of its length
 * field. */

/** A multiple of 8. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_fixed_length(
    struct doca_flow_custom_header* header, uint32_t length);
/** Where the header has its length field. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);
/** Up to 32; 0, as by default, if the header has no such field. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_length(
    struct doca_flow_custom_header* header, uint32_t length);
/** 1 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_length_field_set_multiplier(
    struct doca_flow_custom_header* header, uint32_t multiplier);

/* Options fill the rest of a header. Each has a type, and a length that is worked out likewise. */

/** Where the header has its first option: a multiple of 8. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);
/** A multiple of 8. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_set_fixed_length(
    struct doca_flow_custom_header* header, uint32_t length);
/** Where an option has its type. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_type_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);
/** Up to 32. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_type_set_length(
    struct doca_flow_custom_header* header, uint32_t length);
/** Where an option has its length field. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_length_set_offset(
    struct doca_flow_custom_header* header, uint32_t offset);
/** Up to 32; 0, as by default, if options have no such field. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_length_set_length(
    struct doca_flow_custom_header* header, uint32_t length);
/** 1 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_tlv_options_length_set_multiplier(
    struct doca_flow_custom_header* header, uint32_t multiplier);

/* Samplers. */

/** A program may have 8. FULL after that. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_create(
    struct doca_flow_custom_header* header, struct doca_flow_custom_header_sampler** sampler);
/** Ports that have started go on sampling. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_sampler_destroy(struct doca_flow_custom_header_sampler* sampler);
/** Where the header, or the option, has the field. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_set_offset(
    struct doca_flow_custom_header_sampler* sampler, uint32_t offset);
/** From 1 to 112; 32 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_set_length(
    struct doca_flow_custom_header_sampler* sampler, uint32_t length);
/** Whether it looks outside a tunnel, as by default, inside, or at whichever comes first. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_set_tunnel_mode(
    struct doca_flow_custom_header_sampler* sampler,
    enum doca_flow_custom_header_sampler_tunnel_mode mode);
/** The field is in the first option of this type. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_enable_is_options(
    struct doca_flow_custom_header_sampler* sampler, uint32_t option_type);
/** The field's name in a match, for doca_flow_definitions_add_field(). It lasts as long as the
 * process. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_get_match_definition(
    struct doca_flow_custom_header_sampler* sampler, const char** definition);
/** Likewise, in actions. Descriptors use what follows "actions.packet.". */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_get_action_definition(
    struct doca_flow_custom_header_sampler* sampler, const char** definition);
/** Likewise, for a bit that is 1 if the frame has the field. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_sampler_get_valid_bit_definition(
    struct doca_flow_custom_header_sampler* sampler, const char** definition);

SOFTDPU_END_C

#endif

/* SPDX-License-Identifier: Apache-2.0 */
/* A port's queues, with no DOCA context: what softdpu's DPDK library is built on. */
#ifndef SOFTDPU_PORT_H_
#define SOFTDPU_PORT_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_dev_rep;
struct softdpu_port;
struct softdpu_port_queue;

/** The longest frame, without its FCS. */
#define SOFTDPU_LONGEST_FRAME 16384

/** The first two fields, the metadata and its flag are for both directions. */
struct softdpu_frame {
  const void* data;
  uint32_t length;
  uint32_t metadata; /**< Flow's `pkt_meta`. */
  uint32_t mark;
  uint32_t hash;
  bool has_metadata;
  /** Whether a received frame's checksum is right, or a sent frame's is to be filled in. */
  bool l3_checksum, l4_checksum;
  uint64_t timestamp; /**< When it was received, in nanoseconds of Unix time. */
};

struct softdpu_port_facts {
  uint8_t mac[6];
  uint64_t sent, sent_bytes; /**< To the wire, by the program or its pipes. */
  uint64_t missed;           /**< For want of room in a queue. */
};

/** The port of `rep`, or if that is NULL, of `dev`. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_open(struct doca_dev* dev, struct doca_dev_rep* rep,
                                                 struct softdpu_port** port);
/** A Flow port that has this id and no device is then this port. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_set_dpdk_id(struct softdpu_port* port, uint16_t id);
/** Its queues may be destroyed later. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_close(struct softdpu_port* port);
/** With a loopback, a frame that is sent to the port's own address comes in again. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_set_loopback(struct softdpu_port* port,
                                                         bool has_loopback);
/** While Flow does not have the port, its frames are spread over the first `count` queues. `key` is
 * NULL, or 40 bytes. The hash covers the IP addresses, and perhaps the TCP or UDP ports. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_set_rss(struct softdpu_port* port, uint16_t count,
                                                    const uint8_t* key, bool hashes_ports);
/** Its address and counters. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_get_facts(struct softdpu_port* port,
                                                      struct softdpu_port_facts* facts);
/** Copies the frames, and gives how many it took: fewer while the wire is congested. Any thread. */
DOCA_EXPERIMENTAL uint32_t softdpu_port_send(struct softdpu_port* port,
                                             const struct softdpu_frame* frames, uint32_t count);

/** A receive queue for `depth` frames of up to `longest` bytes. IN_USE if the id is taken. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_queue_create(struct softdpu_port* port, uint16_t id,
                                                         uint32_t depth, uint32_t longest,
                                                         struct softdpu_port_queue** queue);
/** Its frames are lost. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_queue_destroy(struct softdpu_port_queue* queue);
/** Gives how many frames it filled in. Their data lasts until the next call. One thread at a time.
 */
DOCA_EXPERIMENTAL uint32_t softdpu_port_queue_receive(struct softdpu_port_queue* queue,
                                                      struct softdpu_frame* frames, uint32_t count);

SOFTDPU_END_C

#endif

/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Sends and receives the frames of a port with no DOCA context. This is softdpu's own API, on which
 * its DPDK library is built.
 */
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

/**
 * A frame to send, or one that was received. `mark`, `hash` and `timestamp` are only for received
 * frames.
 */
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

/**
 * Opens the port of the representor `rep`, or of the device `dev` if `rep` is NULL. Close it with
 * softdpu_port_close(); a port that is still open at exit is not reported as a leak.
 */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_open(struct doca_dev* dev, struct doca_dev_rep* rep,
                                                 struct softdpu_port** port);

/**
 * Gives the port a DPDK port id. A Flow port that is started with this id, and with no device or
 * representor, then uses this port.
 */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_set_dpdk_id(struct softdpu_port* port, uint16_t id);

/** Closes a port. Its receive queues go on working, and may be destroyed later. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_close(struct softdpu_port* port);

/** Chooses whether a frame that is sent to the port's own MAC address comes back in. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_set_loopback(struct softdpu_port* port,
                                                         bool has_loopback);

/**
 * Spreads arriving frames over the queues with ids below `count`, while Flow has not started the
 * port; a `count` of 0 turns that off. The hash covers the IP addresses, and with `hashes_ports`
 * the TCP or UDP ports too. `key` is a Toeplitz key of 40 bytes, or NULL for the default key.
 */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_set_rss(struct softdpu_port* port, uint16_t count,
                                                    const uint8_t* key, bool hashes_ports);

/** Gets the port's MAC address and counters. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_get_facts(struct softdpu_port* port,
                                                      struct softdpu_port_facts* facts);

/**
 * Copies up to `count` frames and sends them, through Flow's egress pipes if the port has any. Any
 * thread may call it.
 *
 * Returns how many frames it took, which is fewer than `count` while the wire is congested. A frame
 * that is too short or too long is taken, and dropped.
 */
DOCA_EXPERIMENTAL uint32_t softdpu_port_send(struct softdpu_port* port,
                                             const struct softdpu_frame* frames, uint32_t count);

/**
 * Creates the port's receive queue `id`, which holds `depth` frames and drops those of more than
 * `longest` bytes. The caller frees it with softdpu_port_queue_destroy(). Returns DOCA_ERROR_IN_USE
 * if another receive queue of the port has the id.
 */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_queue_create(struct softdpu_port* port, uint16_t id,
                                                         uint32_t depth, uint32_t longest,
                                                         struct softdpu_port_queue** queue);

/** Destroys a receive queue, and the frames that wait in it. */
DOCA_EXPERIMENTAL doca_error_t softdpu_port_queue_destroy(struct softdpu_port_queue* queue);

/**
 * Takes up to `count` frames from a queue without waiting, and returns how many it stored in
 * `frames`. The queue owns their data, which lasts until the next call. Only one thread at a time
 * may use a queue.
 *
 * If Flow has not started the port, the first call makes this program the active one on the port.
 */
DOCA_EXPERIMENTAL uint32_t softdpu_port_queue_receive(struct softdpu_port_queue* queue,
                                                      struct softdpu_frame* frames, uint32_t count);

SOFTDPU_END_C

#endif

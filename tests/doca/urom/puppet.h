/* SPDX-License-Identifier: Apache-2.0 */
/* The commands of the tests' plugin, which does whatever it is told to. */
#ifndef PUPPET_H_
#define PUPPET_H_

#include <stdint.h>

#define PUPPET_VERSION 0x2a

enum puppet_verb {
  PUPPET_ECHO,         /* answers with the bytes after the order, and `number` as the status */
  PUPPET_HOLD,         /* the same, once released */
  PUPPET_RELEASE,      /* answers the held commands, last first, and then this one */
  PUPPET_ECHO_TWICE,   /* answers twice */
  PUPPET_FILL,         /* answers with `number` bytes, which exist only once they are packed */
  PUPPET_IDENTIFY,     /* answers with a puppet_identity */
  PUPPET_LOOK_UP,      /* answers with the lookup's result and status */
  PUPPET_LAST_LOOKUP,  /* answers with the bytes that the last good lookup pointed at */
  PUPPET_REFUSE,       /* worker_cmd gives `number` */
  PUPPET_REFUSE_ALOUD, /* answers with DRIVER, and then worker_cmd gives `number` */
  PUPPET_DEFER,        /* stays in the list `number` times, and is then echoed */
  PUPPET_MISDIRECT,    /* answers a made-up dest_id first */
  PUPPET_FAIL_PACK,    /* notif_pack fails */
  PUPPET_FAIL_POLL,    /* the next progress fails */
  PUPPET_WORK,         /* progress says SUCCESS `number` times, and then answers */
  PUPPET_LOG,          /* logs at the levels INFO and DEBUG */
  PUPPET_FORK,         /* answers once a forked child has crashed */
  PUPPET_HANG,
  PUPPET_EXIT,
  PUPPET_ABORT,
  PUPPET_FAULT,
  PUPPET_OVERFLOW,
};

enum puppet_lookup { PUPPET_ADDR, PUPPET_SEG, PUPPET_MEMH, PUPPET_MKEY };
enum puppet_omission { PUPPET_NOTHING, PUPPET_NO_CONTEXT, PUPPET_NO_RESULT, PUPPET_NO_LENGTH };

struct puppet_order {
  uint64_t verb;
  uint64_t number; /* for a lookup, the member's id */
  uint64_t lookup;
  uint64_t key;      /* an address or a segment */
  uint64_t omission; /* which argument is NULL */
};

struct puppet_identity {
  uint64_t pid, dest_id, type, len, polls;
  uint64_t opened_as_given; /* every hook has had the context and the thread of open() */
};

#endif

/* Flow: program-defined fields. softdpu has none; see doca_flow_cfg_set_definitions(). */
#ifndef DOCA_FLOW_DEFINITIONS_H_
#define DOCA_FLOW_DEFINITIONS_H_

#include <doca_compat.h>

SOFTDPU_BEGIN_C

struct doca_flow_definitions;

SOFTDPU_END_C

#endif

#include "verbs/provider.hpp"

#include "base/settings.hpp"
#include "verbs/cm_provider.hpp"
#include "verbs/system/system_provider.hpp"

namespace softdpu::verbs {

const Verbs& verbs() { return settings().system_rdma ? system_verbs() : software_verbs(); }

const Cm& cm() { return settings().system_rdma ? system_cm() : software_cm(); }

}  // namespace softdpu::verbs

#include "verbs/provider.hpp"

namespace softdpu::verbs {

const Verbs& verbs() { return software_verbs(); }

}  // namespace softdpu::verbs

#include "fault_check.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "base/settings.hpp"
#include "base/status.hpp"

namespace softdpu::command {

void check_faulted_functions(const std::string& sdk) {
  for (const FaultRule& rule : settings().faults) {
    const bool one_name = rule.pattern.find_first_of("*?[") == std::string::npos;
    if (rule.subject != FaultRule::Subject::call || !one_name) continue;
    void* library = dlopen((sdk + "/lib/libsoftdpu.so.0").c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library) throw std::runtime_error(dlerror());
    if (rule.pattern.starts_with("doca_log_") || !rule.pattern.starts_with("doca_") ||
        !dlsym(library, rule.pattern.c_str())) {
      throw std::runtime_error(fmt::format(
          "the fault '{}' is not valid: softdpu has no function {} that can be made to fail; "
          "inline functions and doca_log_* cannot",
          rule.text, rule.pattern));
    }
  }
}

}  // namespace softdpu::command

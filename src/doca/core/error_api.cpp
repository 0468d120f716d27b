#include <doca_error.h>
#include <doca_version.h>

#include "base/api/status.hpp"

const char* doca_error_get_name(doca_error_t error) { return softdpu::error_name(error); }

const char* doca_error_get_descr(doca_error_t error) { return softdpu::error_description(error); }

const char* doca_version_runtime() { return DOCA_VERSION_STRING; }

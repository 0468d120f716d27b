// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule resources_file_is_valid{
    "flexio.bad-resources-file", DOCA_ERROR_BAD_CONFIG,
    "give each application a name and a list of EUs; docs/libraries/dpacc.md shows the format"};
inline constexpr Rule resources_name_the_app{"flexio.unknown-application", DOCA_ERROR_NOT_FOUND,
                                             "use the name of an application in the file"};

}  // namespace softdpu::rules

#pragma once

#include "base/status.hpp"

namespace softdpu::rules {

inline constexpr Rule fabric_is_private{
    "fabric.not-private", DOCA_ERROR_NOT_PERMITTED,
    "the fabric's directory must be yours and writable by nobody else; choose one with --fabric"};
inline constexpr Rule fabric_has_room{"fabric.full", DOCA_ERROR_FULL,
                                      "end some processes, or give these a fabric of their own"};
inline constexpr Rule fabric_versions_match{
    "fabric.version-mismatch", DOCA_ERROR_UNSUPPORTED_VERSION,
    "run all processes of one fabric with the same release of softdpu"};
inline constexpr Rule fabric_descriptors_kept{
    "fabric.descriptor-closed", DOCA_ERROR_OPERATING_SYSTEM,
    "close only descriptors that the program opened itself"};
inline constexpr Rule fabric_has_keys{"fabric.out-of-keys", DOCA_ERROR_NO_MEMORY,
                                      "register fewer, larger ranges"};

}  // namespace softdpu::rules

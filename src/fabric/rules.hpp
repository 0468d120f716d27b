// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule fabric_is_private{
    "fabric.not-private", DOCA_ERROR_NOT_PERMITTED,
    "the fabric's directory must be yours and writable by nobody else; choose one with --fabric"};
inline constexpr Rule fabric_has_one_user{
    "fabric.other-user", DOCA_ERROR_NOT_PERMITTED,
    "run all processes of one fabric as one user, and change user before the first DOCA call"};
inline constexpr Rule fabric_has_room{"fabric.full", DOCA_ERROR_FULL,
                                      "end some processes, or give these a fabric of their own"};
inline constexpr Rule fabric_versions_match{
    "fabric.version-mismatch", DOCA_ERROR_UNSUPPORTED_VERSION,
    "run all processes of one fabric with the same release of softdpu"};
inline constexpr Rule fabric_profiles_match{
    "fabric.profile-mismatch", DOCA_SUCCESS,
    "give all processes of one fabric the same --profile; each enforces only its own"};
inline constexpr Rule fabric_peer_has_resources{
    "fabric.peer-exhausted", DOCA_ERROR_CONNECTION_ABORTED,
    "raise that process's limit, or have it free something, and connect again"};
inline constexpr Rule fabric_descriptors_kept{
    "fabric.descriptor-closed", DOCA_ERROR_OPERATING_SYSTEM,
    "close only descriptors that the program opened itself"};
inline constexpr Rule fabric_has_keys{"fabric.out-of-keys", DOCA_ERROR_NO_MEMORY,
                                      "register fewer, larger ranges"};
inline constexpr Rule node_is_unique{
    "node.taken", DOCA_ERROR_IN_USE,
    "give the programs on each side of a tunnel different --node numbers"};
inline constexpr Rule pci_stays_on_node{
    "node.out-of-reach", DOCA_ERROR_NOT_FOUND,
    "PCI joins a host to its own card alone; run both programs with the same --node, or use RDMA"};

}  // namespace softdpu::rules

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule system_rdma_is_installed{
    "system-rdma.not-installed", DOCA_ERROR_INITIALIZATION,
    "install rdma-core (Debian: libibverbs1, librdmacm1, ibverbs-providers), or leave out "
    "--system-rdma"};
inline constexpr Rule system_rdma_has_device{
    "system-rdma.no-device", DOCA_ERROR_NOT_FOUND,
    "check `ibv_devices`; without an RDMA NIC, add a Soft-RoCE link or leave out --system-rdma"};
inline constexpr Rule system_rdma_is_not_hidden{
    "system-rdma.with-verbs", DOCA_ERROR_INITIALIZATION,
    "use --verbs or --system-rdma, not both: a process has one kind of RDMA device"};

}  // namespace softdpu::rules

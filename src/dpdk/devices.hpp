// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dev.h>

#include <optional>
#include <string_view>
#include <vector>

#include "dpdk/boundary.hpp"

/// Finds DOCA's devices and representors by DPDK's names for them.
namespace softdpu::dpdk {

using Device = Owned<doca_dev, doca_dev_close>;
using Representor = Owned<doca_dev_rep, doca_dev_rep_close>;

/// A function's vHCA id.
enum class FunctionId : uint16_t {};

FunctionId id_of(const doca_dev* device);
FunctionId id_of(doca_dev_rep* representor);

std::vector<FunctionId> listed_devices();
/// Takes "03:00.0" or "auxiliary:mlx5_core.sf.2", and ignores arguments after a comma. Empty for
/// the names that programs give so that nothing is probed.
std::optional<FunctionId> device_named(std::string_view devargs);
/// Those of the argument "representor=", if there is one.
std::vector<Representor> open_representors(doca_dev* parent, std::string_view devargs);

Device open_device(FunctionId id);
Representor open_representor(doca_dev* parent, FunctionId id);

/// Empty unless it stands for a function of that type, which is SF or VF.
std::optional<uint16_t> number_of(const doca_devinfo_rep* representor, doca_pci_func_type type);

}  // namespace softdpu::dpdk

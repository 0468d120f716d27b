// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>

#include "nvme/fabrics/names.hpp"

/// How a subsystem and its namespaces are named to hosts. Hosts store these names, in fstab for
/// one, so the derivation is a format that must never change. docs/guide/nvmf.md gives it.
namespace softdpu::nvmf::target {

inline std::string serial_number(std::string_view nqn) { return Uuid::of(nqn).hex().substr(0, 20); }

/// The path of a file that exists, the same from any folder and through any link. A block device
/// keeps the link that names it, as the one in /dev/disk/by-id outlasts the device's own name.
inline std::string identifying_path(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  if (!fs::is_block_file(path)) return fs::canonical(path);
  return fs::canonical(fs::absolute(path).parent_path()) / path.filename();
}

inline Uuid namespace_uuid(std::string_view nqn, std::string_view path) {
  return Uuid::of(nqn).child(path);
}

}  // namespace softdpu::nvmf::target

// SPDX-License-Identifier: Apache-2.0
#include "verbs/sysfs/view.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/check/report.hpp"
#include "base/util/immortal.hpp"
#include "fabric/process/private_directory.hpp"
#include "profile/profile.hpp"
#include "verbs/sysfs/tree.hpp"

namespace softdpu::verbs::sysfs {
namespace {

namespace fs = std::filesystem;

/// Not access(), which would come back here.
bool really_exists(const std::string& path) {
  return syscall(SYS_faccessat, AT_FDCWD, path.c_str(), F_OK) == 0;
}

/// The folder is named after its contents, so processes that see the same devices share it.
class View {
 public:
  View()
      : fabric_(fs::absolute(settings().fabric)),
        tree_(describe_devices()),
        root_(
            fmt::format("{}/sysfs-{:x}", fabric_,
                        std::hash<std::string>{}(fmt::format("{}{}", tree_.files, tree_.links)))) {}

  const std::string& root() const {
    fabric::open_private_directory(fabric_);
    if (!really_exists(root_)) make();
    return root_;
  }

 private:
  /// Others may be making it too, so it appears whole, and the first one wins.
  void make() const {
    std::string draft = root_ + ".XXXXXX";
    if (!mkdtemp(draft.data())) throw_errno("make a folder in the fabric " + fabric_);
    std::error_code lost;
    try {
      write_to(draft);
    } catch (...) {
      fs::remove_all(draft, lost);
      throw;
    }
    fs::rename(draft, root_, lost);
    if (lost) fs::remove_all(draft);
  }

  void write_to(const std::string& draft) const {
    const auto place = [&](const std::string& path) {
      fs::path in_draft = draft + path;
      fs::create_directories(in_draft.parent_path());
      return in_draft;
    };
    // Each text takes a page of /dev/shm, of which containers have little.
    std::map<std::string_view, fs::path> written;
    for (const auto& [path, text] : tree_.files) {
      const auto [first, is_new] = written.try_emplace(text, place(path));
      if (!is_new) {
        fs::create_hard_link(first->second, place(path));
        continue;
      }
      if (!(std::ofstream(first->second) << text << std::flush))
        throw_errno("write in the fabric " + fabric_);
      fs::permissions(first->second, fs::perms{0444});
    }
    for (const auto& [path, target] : tree_.links) fs::create_symlink(root_ + target, place(path));
    for (const auto& [path, target] : tree_.device_files) fs::create_symlink(target, place(path));
  }

  const std::string fabric_;
  const Tree tree_;
  const std::string root_;
};

bool is_ours(std::string_view path) {
  if (path.starts_with(rdma_class) || path.starts_with(rdma_devices)) return true;
  const bool is_interface = path.starts_with(interfaces);
  const size_t start = (is_interface ? interfaces : pci_functions).size();
  const std::string entry(path.substr(0, path.find('/', start)));
  return !really_exists(entry) &&
         std::ranges::any_of(visible_devices(), [&](const DeviceInfo& device) {
           return entry.substr(start) == (is_interface ? device.interface : device.pci.text());
         });
}

}  // namespace

std::string redirect(const char* path) noexcept try {
  if (!is_ours(path)) return path;
  static Immortal<View> view;
  return view->root() + path;
} catch (...) {
  report_current_exception("looking in sysfs");
  return {};  // which no file is called
}

bool has_interface(const char* name) noexcept try {
  return std::ranges::count(visible_devices(), name, &DeviceInfo::interface) != 0;
} catch (...) {
  report_current_exception("if_nametoindex");
  return false;
}

}  // namespace softdpu::verbs::sysfs

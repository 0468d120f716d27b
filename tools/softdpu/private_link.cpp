// SPDX-License-Identifier: Apache-2.0
#include "private_link.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "base/os/fd.hpp"
#include "environment.hpp"
#include "install.hpp"
#include "kernel_setting.hpp"
#include "link_sdk.hpp"

namespace softdpu::command {
namespace {

namespace fs = std::filesystem;

void put_file(const fs::path& path, const std::string& text) {
  const Fd file = Fd::open("open " + path.string(), [&] {
    return open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
  });
  if (write(file.get(), text.data(), text.size()) < 0) throw_errno("write " + path.string());
}

/// Mapping our ids to themselves keeps the fabric ours, and makes exec drop the new privileges.
void enter_user_namespace() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) throw_errno("make a user namespace");
  put_file("/proc/self/setgroups", "deny");
  put_file("/proc/self/uid_map", fmt::format("{0} {0} 1", user));
  put_file("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
}

std::string why_namespaces_are_refused() {
  if (kernel_setting("user/max_user_namespaces") == "0") {
    return "The sysctl user.max_user_namespaces is 0";
  }
  if (kernel_setting("kernel/unprivileged_userns_clone") == "0") {
    return "The sysctl kernel.unprivileged_userns_clone is 0";
  }
  if (kernel_setting("kernel/apparmor_restrict_unprivileged_userns") == "1") {
    return "The sysctl kernel.apparmor_restrict_unprivileged_userns is 1";
  }
  return "Containers, chroots and sandboxes often forbid this";
}

void enter_mount_namespace() try {
  if (unshare(CLONE_NEWNS) != 0) enter_user_namespace();
  // The machine's later mounts still reach us, and ours never reach it.
  if (mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0) throw_errno("change mounts");
} catch (const std::system_error& error) {
  throw std::runtime_error(fmt::format("{}. {}", error.what(), why_namespaces_are_refused()));
}

void mount_empty_folder(const fs::path& folder) {
  if (mount("softdpu", folder.c_str(), "tmpfs", 0, "mode=755") != 0) {
    throw_errno("mount over " + folder.string());
  }
}

/// What a command made in one of our folders would be lost at its end, so it is refused.
void make_read_only(const fs::path& folder) {
  if (mount(nullptr, folder.c_str(), nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY, nullptr) != 0) {
    throw_errno("protect " + folder.string());
  }
}

void show_again(const fs::path& hidden, const fs::path& place) {
  if (fs::is_symlink(hidden)) return fs::copy_symlink(hidden, place);
  if (fs::is_directory(hidden)) {
    fs::create_directory(place);
  } else {
    put_file(place, "");
  }
  if (mount(hidden.c_str(), place.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0) {
    throw_errno("keep " + place.string() + " visible");
  }
}

/// Puts a folder that we may write in the place of `folder`, with all its entries but `left_out`.
void cover(const fs::path& folder, const fs::path& left_out) {
  std::set<fs::path> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    names.insert(entry.path().filename());
  }
  names.erase(left_out);
  const Fd covered =
      Fd::open("open " + folder.string(), [&] { return open(folder.c_str(), O_PATH | O_CLOEXEC); });
  mount_empty_folder(folder);
  const fs::path underneath = fmt::format("/proc/self/fd/{}", covered.get());
  for (const fs::path& name : names) show_again(underneath / name, folder / name);
}

void link_under_cover(const fs::path& sdk) {
  const fs::path place = usual_place;
  // The cover goes on the deepest folder that exists. `missing` is the entry that we supply.
  const fs::path missing = fs::is_directory(place.parent_path()) ? place : place.parent_path();
  const fs::path folder = missing.parent_path();
  if (!fs::is_directory(folder)) throw std::runtime_error("there is no folder " + folder.string());
  cover(folder, missing.filename());
  if (missing != place) {
    fs::create_directory(missing);
    fs::permissions(missing, fs::perms{0755});  // whatever the umask
  }
  fs::create_directory_symlink(sdk, place);
  make_read_only(folder);
  if (std::error_code loop; !fs::equivalent(place, sdk, loop)) {
    throw std::runtime_error("the link would hide this install, which lies under that path");
  }
}

std::string with_folder_spelled_out(const fs::path& module) {
  constexpr std::string_view variable = "${pcfiledir}", special = " \t\\'\"#";
  std::string folder;
  for (const char letter : module.parent_path().string()) {
    if (special.find(letter) != std::string_view::npos) folder += '\\';
    folder += letter;
  }
  std::ostringstream contents;
  contents << std::ifstream(module).rdbuf();
  std::string text = contents.str();
  const size_t at = text.find(variable);
  return at == std::string::npos ? text : text.replace(at, variable.size(), folder);
}

/// A module makes its rpath from the path by which it was found. Found through the link, that would
/// lead nowhere once the command has ended, so the command sees modules that name the real folder.
/// They are those of `release`, unless that is empty.
void pin_pkg_config_modules(const fs::path& sdk, const fs::path& release) {
  std::map<fs::path, std::map<fs::path, std::string>> folders;
  for (const char* libraries : {"lib", "lib64"}) {
    for (const auto& entry : fs::recursive_directory_iterator(sdk / libraries)) {
      const fs::path& path = entry.path();
      const fs::path folder = path.parent_path();
      const std::string inside = folder.lexically_relative(sdk);
      if (folder.filename() != "pkgconfig" || inside.starts_with("lib/doca-")) continue;
      const fs::path chosen =
          release / (inside == "lib/dpu/pkgconfig" ? "dpu/pkgconfig" : "pkgconfig");
      folders[folder][path] =
          with_folder_spelled_out(release.empty() ? path : chosen / path.filename());
    }
  }
  for (const auto& [folder, modules] : folders) {
    mount_empty_folder(folder);
    for (const auto& [path, text] : modules) put_file(path, text);
    make_read_only(folder);
  }
}

void show_version_of(const fs::path& release, const fs::path& sdk) {
  for (const fs::path& file : {sdk / "VERSION", sdk / "applications/VERSION"}) {
    if (mount((release / "VERSION").c_str(), file.c_str(), nullptr, MS_BIND, nullptr) != 0)
      throw_errno("mount over " + file.string());
  }
}

}  // namespace

void link_sdk_privately() {
  const std::string release = chosen_release_folder();
  const bool is_linked = occupant_of_usual_place() == Occupant::this_install;
  if (is_linked && release.empty()) return;
  const std::string sdk = sdk_folder(), instead = link_sdk_command();
  try {
    enter_mount_namespace();
    if (!is_linked) link_under_cover(sdk);
    pin_pkg_config_modules(sdk, release);
    if (!release.empty()) show_version_of(release, sdk);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("--link-sdk: {}. Root can make the link for everyone: {}",
                                         error.what(), instead));
  }
}

}  // namespace softdpu::command

// SPDX-License-Identifier: Apache-2.0
#include "environment.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <unistd.h>
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "base/api/settings.hpp"
#include "base/os/environment.hpp"
#include "base/trace/trace_file.hpp"
#include "generated_files.hpp"
#include "install.hpp"
#include "profile/profile.hpp"

namespace softdpu::command {
namespace {

using Items = std::vector<std::string>;

std::string inherited(const std::string& name) {
  return std::string(environment_variable(name.c_str()));
}

/// Changes variables and remembers which.
class Editor {
 public:
  void set(const std::string& name, const std::string& value) {
    setenv(name.c_str(), value.c_str(), 1);
    changed_[name] = value;
  }

  /// Programs may change directory before their first call, so paths are made absolute.
  void set_path(const std::string& name, const std::string& option) {
    const std::string path = option.empty() ? inherited(name) : option;
    if (!path.empty()) set(name, std::filesystem::absolute(path));
  }

  /// Puts `front` first in a list with colons. Doing so again, as a nested run does, adds nothing.
  void prepend(const std::string& name, const Items& front, const Items& dropped = {}) {
    std::string list;
    for (const std::string& item : front) list += item + ':';
    std::istringstream old(inherited(name));
    for (std::string item; std::getline(old, item, ':');) {
      if (!contains(front, item) && !contains(dropped, item)) list += item + ':';
    }
    if (!list.empty()) list.pop_back();
    if (!list.empty() || !inherited(name).empty()) set(name, list);
  }

  const Environment& changed() const { return changed_; }

 private:
  static bool contains(const Items& items, const std::string& item) {
    return std::ranges::find(items, item) != items.end();
  }

  Environment changed_;
};

Items verbs_preloads(const std::string& sdk) {
  // The loader splits LD_PRELOAD at spaces too, but finds a bare name through LD_LIBRARY_PATH.
  const std::string folder = sdk.find(' ') == std::string::npos ? sdk + "/lib/" : "";
  Items preloads{SOFTDPU_SANITIZER_RUNTIME, folder + "libsoftdpu_verbs.so"};
  std::erase(preloads, "");
  return preloads;
}

void offer_empty_modules(Editor& editor, Items names) {
  std::istringstream listed(inherited("SOFTDPU_WITH_MODULE"));
  for (std::string name; std::getline(listed, name, ',');) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  if (names.empty()) return;
  editor.set("SOFTDPU_WITH_MODULE", fmt::format("{}", fmt::join(names, ",")));
  for (const std::string& name : names)
    editor.prepend("PKG_CONFIG_PATH", {make_empty_module(name)});
}

void preload_verbs(Editor& editor, const std::string& sdk) {
  if (!std::filesystem::exists(sdk + "/lib/libsoftdpu_verbs.so")) {
    throw std::runtime_error(sdk + "/lib/libsoftdpu_verbs.so is missing; build or install it");
  }
  const Items preloads = verbs_preloads(sdk);
  editor.prepend("LD_PRELOAD", preloads);
  // ASan otherwise insists on being the first library.
  editor.prepend("ASAN_OPTIONS", {"verify_asan_link_order=0"});
  // With the runtime preloaded, the leaks of every shell and tool on the way would fail the run.
  if (preloads.size() > 1) editor.prepend("ASAN_OPTIONS", {"detect_leaks=0"});
}

std::string folder_of_release(const char* name) { return sdk_folder() + "/lib/doca-" + name; }

/// Puts the modules for this side and release first, and takes out those that an outer run chose.
void offer_modules(Editor& editor, Side side) {
  const std::string release = chosen_release_folder(), libraries = sdk_folder() + "/lib";
  Items modules{libraries + "/dpu/pkgconfig"}, headers;
  for (const char* name : release_names) {
    for (const char* folder : {"/pkgconfig", "/dpu/pkgconfig"})
      modules.push_back(folder_of_release(name) + folder);
    headers.push_back(folder_of_release(name) + "/include");
  }
  editor.prepend("PKG_CONFIG_PATH",
                 {(release.empty() ? libraries : release) +
                  (side == Side::dpu ? "/dpu/pkgconfig" : "/pkgconfig")},
                 modules);
  if (!release.empty()) editor.prepend("CPATH", {release + "/include"}, headers);
}

bool is_on_path(const char* program) {
  std::istringstream folders(inherited("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace

std::string chosen_release_folder() {
  if (inherited("SOFTDPU_DOCA_VERSION").empty()) return "";
  return folder_of_release(release_names.at(static_cast<size_t>(release_from_environment())));
}

Environment enter_environment(const EnvironmentOptions& options) {
  const std::string sdk = sdk_folder();
  if (sdk.find(':') != std::string::npos) {
    throw std::runtime_error("search paths cannot hold " + sdk + ", which has a colon; move it");
  }
  Editor editor;
  if (!options.side.empty()) editor.set("SOFTDPU_SIDE", options.side);
  if (!options.node.empty()) editor.set("SOFTDPU_NODE", options.node);
  if (!options.card.empty()) editor.set("SOFTDPU_CARD", options.card);
  if (!options.doca_version.empty()) editor.set("SOFTDPU_DOCA_VERSION", options.doca_version);
  editor.set_path("SOFTDPU_FABRIC", options.fabric);
  editor.set_path("SOFTDPU_PROFILE", options.profile);
  editor.set_path("SOFTDPU_TRACE", options.trace);
  if (!options.chaos.empty()) editor.set("SOFTDPU_CHAOS", options.chaos);
  if (!options.faults.empty())
    editor.set("SOFTDPU_FAULT", fmt::format("{}", fmt::join(options.faults, ";")));
  if (options.system_rdma) {
    editor.set("SOFTDPU_RDMA", "system");
    editor.prepend("LD_PRELOAD", {}, verbs_preloads(sdk));
  }
  if (options.verbs) {
    editor.set("SOFTDPU_RDMA", "software");
    preload_verbs(editor, sdk);
  }

  if (!options.cpus.empty()) editor.set("SOFTDPU_CPUS", options.cpus);
  if (const std::string profile = inherited("SOFTDPU_PROFILE"); is_read_only_once(profile)) {
    editor.set("SOFTDPU_PROFILE", keep_piped_profile(profile));
  }

  // A bad setting or profile stops us here, and not deep inside the program.
  const Side side = settings().side;
  profile();
  if (!options.trace.empty()) TraceFile(settings().trace).restart();
  editor.set("SOFTDPU_SIDE", side_name(side));

  offer_empty_modules(editor, options.modules);
  offer_modules(editor, side);
  if (!std::getenv("PATH")) editor.set("PATH", "/usr/local/bin:/usr/bin:/bin");
  if (is_on_path("rustc")) editor.prepend("PATH", {sdk + "/libexec/rust"});  // see sdk/rustc.sh
  editor.prepend("PATH", {sdk + "/bin", sdk + "/tools"});
  editor.prepend("LIBRARY_PATH", {sdk + "/lib"});
  editor.prepend("LD_LIBRARY_PATH", {sdk + "/lib"});
  editor.prepend("LD_RUN_PATH", {sdk + "/lib"});  // the rpath of a program that is given none
  return editor.changed();
}

void leave_verbs_preload() { Editor().prepend("LD_PRELOAD", {}, verbs_preloads(sdk_folder())); }

std::string as_shell_commands(const Environment& environment) {
  std::string commands;
  for (const auto& [name, value] : environment) {
    commands += "export " + name + "='";
    for (const char c : value) commands += c == '\'' ? "'\\''" : std::string(1, c);
    commands += "';\n";
  }
  return commands;
}

}  // namespace softdpu::command

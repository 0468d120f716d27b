// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/daemon/plugin_finder.hpp"

#include <sys/stat.h>

#include <set>
#include <sstream>

#include "base/os/environment.hpp"
#include "doca/urom/daemon/sanitizer_preload.hpp"
#include "doca/urom/log.hpp"

namespace softdpu::urom {
namespace {

constexpr auto probe_patience = std::chrono::seconds(20);

std::string stamp_of(const std::string& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace

bool PluginFinder::has_changed(const std::string& subject, const std::string& text) {
  return std::exchange(last_logged_[subject], text) != text;
}

void PluginFinder::scan() {
  plugins_.clear();
  std::istringstream list{std::string(environment_variable("UROM_PLUGIN_PATH"))};
  if (list.str().empty() && has_changed("", "unset")) {
    UROM_LOG(WARNING, "UROM_PLUGIN_PATH is not set, so there are no plugins");
  }
  std::set<std::string> seen{""};
  for (std::string folder; std::getline(list, folder, ';');) {
    if (seen.insert(folder).second) scan_folder(folder);
  }
}

void PluginFinder::scan_folder(const std::string& folder) {
  std::error_code error;
  std::set<std::filesystem::path> files;
  for (std::filesystem::directory_iterator next(std::filesystem::absolute(folder, error), error);
       !error && next != end(next); next.increment(error)) {
    if (next->path().extension() == ".so") files.insert(next->path());
  }
  if (has_changed(folder, error ? error.message() : "") && error) {
    const bool has_colon = folder.find(':') != std::string::npos;
    UROM_LOG(WARNING, "cannot read the folder {} of UROM_PLUGIN_PATH: {}{}", folder,
             error.message(), has_colon ? "; separate folders with semicolons" : "");
  }
  for (const std::filesystem::path& file : files) {
    if (const std::string reason = admit(file); !reason.empty()) {
      if (has_changed(file, reason)) UROM_LOG(WARNING, "skipping {}: {}", file.string(), reason);
      continue;
    }
    const doca_urom_service_plugin_info& info = plugins_.back().info;
    const std::string line = fmt::format("plugin {}, version {}, has id {:#x}: {}",
                                         info.plugin_name, info.version, info.id, file.string());
    if (has_changed(file, line)) UROM_LOG(INFO, "{}", line);
  }
}

std::string PluginFinder::admit(const std::filesystem::path& file) {
  const std::string name = file.stem();
  if (name.size() >= DOCA_UROM_PLUGIN_NAME_MAX_LEN) {
    return fmt::format("its name has more than {} bytes", DOCA_UROM_PLUGIN_NAME_MAX_LEN - 1);
  }
  for (const Found& earlier : plugins_) {
    if (earlier.info.plugin_name == name) return earlier.path + " has the same name";
  }
  const Probe& probed = probe(file);
  if (!probed.version) return probed.failure;
  if (!ids_.contains(name)) {
    if (ids_.size() == 64) return "all 64 plugin ids are taken";
    ids_.emplace(name, uint64_t{1} << ids_.size());
  }
  Found found{{.id = ids_.at(name), .version = *probed.version}, file};
  name.copy(found.info.plugin_name, name.size());
  plugins_.push_back(std::move(found));
  return "";
}

const PluginFinder::Probe& PluginFinder::probe(const std::string& file) {
  Probe& known = probes_[file];
  const std::string stamp = stamp_of(file);
  if (!stamp.empty() && known.stamp == stamp) return known;
  try {
    Child child({worker_program_, "--probe", file}, sanitizer_preload({file}));
    if (!child.ends_by(Clock::now() + probe_patience)) {
      known = {stamp, {}, fmt::format("it did not load in {} seconds", probe_patience.count())};
    } else if (const auto version = child.report_of(exit_report::Kind::version)) {
      known = {stamp, std::stoull(*version)};
    } else {
      known = {.failure = child.cause()};  // a library that it lacks may be there next time
    }
  } catch (const std::exception& error) {
    known = {.failure = error.what()};
  }
  return known;
}

}  // namespace softdpu::urom

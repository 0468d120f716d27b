// SPDX-License-Identifier: Apache-2.0
#include "generated_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/api/settings.hpp"
#include "base/os/text_file.hpp"
#include "base/util/text.hpp"
#include "fabric/process/private_directory.hpp"

namespace softdpu::command {
namespace {

/// Other runs may be reading it, so it is replaced whole.
std::filesystem::path put_in_fabric(const std::string& name, const std::string& text) {
  const std::filesystem::path fabric = Settings::from_environment().fabric;
  fabric::open_private_directory(fabric);
  std::filesystem::path path = fabric / name;
  const std::string draft = fmt::format("{}.{}", path.string(), getpid());
  std::filesystem::create_directory(path.parent_path());
  if (!(std::ofstream(draft) << text << std::flush)) throw_errno("write " + path.string());
  std::filesystem::rename(draft, path);
  return path;
}

}  // namespace

bool is_read_only_once(const std::string& path) {
  std::error_code left_to_the_reader;
  // The path of a descriptor also means another file, or none, in another process.
  return std::filesystem::is_fifo(path, left_to_the_reader) || path == "/dev/stdin" ||
         path.starts_with("/dev/fd/");
}

std::string keep_piped_profile(const std::string& path) {
  const std::string text = read_text_file(path);
  return put_in_fabric(fmt::format("piped-profile-{:x}.yaml", std::hash<std::string>{}(text)),
                       text);
}

std::string make_empty_module(const std::string& name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) || std::string_view("+-._").find(letter) != std::string_view::npos;
  };
  if (name.empty() || name.size() > 200 || !std::ranges::all_of(name, is_allowed)) {
    throw std::runtime_error(
        fmt::format("'{}' is no pkg-config module's name, such as doca-flow: use up to 200 "
                    "letters, digits and +-._",
                    printable(name)));
  }
  const char* const version = version_of(release_from_environment());
  const std::string text = fmt::format(
      "Name: {}\nDescription: an empty stand-in from softdpu\nVersion: {}\n", name, version);
  return put_in_fabric(fmt::format("module-{0}-{1}/{0}.pc", name, version), text).parent_path();
}

}  // namespace softdpu::command

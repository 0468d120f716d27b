#include "link_sdk.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

namespace softdpu::command {
namespace {

namespace fs = std::filesystem;

constexpr const char* usual_place = "/opt/mellanox/doca";

bool is_replaceable(const fs::path& place) {
  if (!fs::is_symlink(place)) return fs::is_directory(place) && fs::is_empty(place);
  return !fs::exists(place) || fs::is_regular_file(place / "bin/softdpu");
}

}  // namespace

std::string link_sdk(const std::string& sdk) try {
  const fs::path place = usual_place;
  if (fs::exists(place) && fs::equivalent(place, sdk)) {
    return fmt::format("{} already leads to {}\n", usual_place, sdk);
  }
  std::string before;
  if (fs::exists(fs::symlink_status(place))) {
    if (!is_replaceable(place)) {
      throw std::runtime_error(
          fmt::format("{} holds something else, perhaps a real SDK, and was left alone. Move it "
                      "yourself, or link in a container or a private mount namespace",
                      usual_place));
    }
    if (fs::is_symlink(place)) before = ", instead of " + fs::read_symlink(place).string();
    fs::remove(place);
  }
  fs::create_directories(place.parent_path());
  fs::create_directory_symlink(sdk, place);
  return fmt::format("{} now leads to {}{}\n", usual_place, sdk, before);
} catch (const fs::filesystem_error& error) {
  const bool needs_root = error.code() == std::errc::permission_denied;
  throw std::runtime_error(
      fmt::format("cannot link {}: {}{}", usual_place, error.code().message(),
                  needs_root ? ". Try: sudo " + sdk + "/bin/softdpu link-sdk" : ""));
}

}  // namespace softdpu::command

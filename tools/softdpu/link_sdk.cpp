#include "link_sdk.hpp"

#include <fmt/core.h>

#include "install.hpp"

namespace softdpu::command {

namespace fs = std::filesystem;

Occupant occupant_of_usual_place() {
  const fs::path place = usual_place;
  std::error_code ignored;  // what we may not look into is something else
  if (fs::equivalent(place, sdk_folder(), ignored)) return Occupant::this_install;
  const bool is_link = fs::is_symlink(place, ignored);
  if (fs::status(place, ignored).type() == fs::file_type::not_found) {
    return is_link ? Occupant::broken_link : Occupant::nothing;
  }
  if (is_link && fs::is_regular_file(place / "bin/softdpu", ignored))
    return Occupant::other_softdpu;
  const bool is_empty =
      !is_link && fs::is_directory(place, ignored) && fs::is_empty(place, ignored);
  return is_empty ? Occupant::nothing : Occupant::something_else;
}

std::string link_sdk_command() { return "sudo " + sdk_folder() + "/bin/softdpu link-sdk"; }

std::string link_sdk() try {
  const fs::path place = usual_place;
  const std::string sdk = sdk_folder();
  const Occupant occupant = occupant_of_usual_place();
  if (occupant == Occupant::this_install) {
    return fmt::format("{} already leads to {}\n", usual_place, sdk);
  }
  if (occupant == Occupant::something_else) {
    throw std::runtime_error(
        fmt::format("{} holds something else, perhaps a real SDK, and was left alone. `softdpu run "
                    "--link-sdk` hides it from one command",
                    usual_place));
  }
  const std::string before =
      fs::is_symlink(place) ? ", instead of " + fs::read_symlink(place).string() : "";
  fs::remove(place);
  fs::create_directories(place.parent_path());
  fs::create_directory_symlink(sdk, place);
  return fmt::format("{} now leads to {}{}\n", usual_place, sdk, before);
} catch (const fs::filesystem_error& error) {
  const bool needs_root = error.code() == std::errc::permission_denied;
  throw std::runtime_error(fmt::format(
      "cannot link {}: {}. {}`softdpu run --link-sdk` links it for one command, without root",
      usual_place, error.code().message(), needs_root ? "Try: " + link_sdk_command() + ". " : ""));
}

}  // namespace softdpu::command

// SPDX-License-Identifier: Apache-2.0
#include "link_sdk.hpp"

#include <fmt/format.h>

#include "install.hpp"

namespace softdpu::command {

namespace fs = std::filesystem;

namespace {

/// Beside the usual place, as the install may be a package's or read-only.
fs::path place_with_samples() {
  return fs::path(usual_place).replace_filename("softdpu-with-samples");
}

/// Links each entry of `from` into `to`, unless that has one of the name.
void link_entries(const fs::path& from, const fs::path& to) {
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path link = to / entry.path().filename();
    if (!fs::exists(fs::symlink_status(link))) fs::create_symlink(entry.path(), link);
  }
}

/// Leaves whatever is not a link, or a folder of ours.
void remove_links(const fs::path& folder) {
  if (!fs::is_directory(fs::symlink_status(folder))) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_symlink()) fs::remove(entry);
  }
}

fs::path checkout_of_samples(const fs::path& given) {
  if (fs::is_directory(given / "samples") && fs::is_directory(given / "applications"))
    return fs::canonical(given);
  throw std::runtime_error(fmt::format(
      "{} is no checkout of doca-samples: it lacks samples/ or applications/", given.string()));
}

fs::path show_with_samples(const fs::path& sdk, const fs::path& checkout) {
  fs::path shown = place_with_samples();
  for (const fs::path& folder : {shown, shown / "applications"}) {
    remove_links(folder);
    fs::create_directories(folder);
    fs::permissions(folder, fs::perms{0755});  // whatever the umask
  }
  fs::create_directory_symlink(checkout / "samples", shown / "samples");
  link_entries(checkout / "applications", shown / "applications");
  link_entries(sdk / "applications", shown / "applications");
  link_entries(sdk, shown);
  return shown;
}

}  // namespace

Occupant occupant_of_usual_place() {
  const fs::path place = usual_place;
  std::error_code ignored;  // what we may not look into is something else
  if (fs::equivalent(place / "bin", sdk_folder() + "/bin", ignored)) return Occupant::this_install;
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

std::string link_sdk(const std::string& samples) try {
  const fs::path checkout = samples.empty() ? fs::path() : checkout_of_samples(samples);
  const fs::path place = usual_place;
  const std::string sdk = sdk_folder();
  const Occupant occupant = occupant_of_usual_place();
  if (occupant == Occupant::this_install && !samples.empty() && !fs::is_symlink(place)) {
    throw std::runtime_error(
        fmt::format("--samples needs {} for a link, so install softdpu elsewhere", usual_place));
  }
  if (occupant == Occupant::this_install && samples.empty()) {
    return fmt::format("{} already leads to {}\n", usual_place, sdk);
  }
  if (occupant == Occupant::something_else) {
    throw std::runtime_error(
        fmt::format("{} holds something else, perhaps a real SDK, and was left alone. `softdpu run "
                    "--link-sdk` hides it from one command",
                    usual_place));
  }
  const bool was_another = fs::is_symlink(place) && occupant != Occupant::this_install;
  const std::string before = was_another ? ", instead of " + fs::read_symlink(place).string() : "";
  const fs::path target = samples.empty() ? fs::path(sdk) : show_with_samples(sdk, checkout);
  fs::remove(place);
  fs::create_directories(place.parent_path());
  fs::create_directory_symlink(target, place);
  return fmt::format("{} now leads to {}{}{}\n", usual_place, sdk,
                     samples.empty() ? "" : " with the samples of " + checkout.string(), before);
} catch (const fs::filesystem_error& error) {
  const bool needs_root = error.code() == std::errc::permission_denied;
  throw std::runtime_error(fmt::format(
      "cannot link {}: {}. {}`softdpu run --link-sdk` links it for one command, without root",
      usual_place, error.code().message(), needs_root ? "Try: " + link_sdk_command() + ". " : ""));
}

}  // namespace softdpu::command

// SPDX-License-Identifier: Apache-2.0
// What builds need from the machine. Programs that are built already need none of it.

#include <cstdlib>
#include <fstream>

#include "base/os/environment.hpp"
#include "diagnosis.hpp"
#include "install.hpp"
#include "link_sdk.hpp"

namespace softdpu::command {

Diagnosis check_compiler() {
  const std::string_view parent = environment_variable("TMPDIR");
  std::string folder = fmt::format("{}/softdpu-doctor-XXXXXX", parent.empty() ? "/tmp" : parent);
  if (!mkdtemp(folder.data())) {
    return {Diagnosis::Grade::optional, fmt::format("cannot make {}", folder),
            "dpacc needs a temporary folder: set TMPDIR to one that you may write"};
  }
  const std::string source = folder + "/kernel.c";
  std::ofstream(source) << "#include <doca_dpa_dev.h>\n"
                           "__dpa_rpc__ uint64_t twice(uint64_t number) { return 2 * number; }\n";
  const Probe::Outcome built =
      Probe::run({"dpacc", source, "-o", folder + "/kernel.a", "--app-name=doctor"});
  std::filesystem::remove_all(folder);
  if (built.succeeded) return {Diagnosis::Grade::ok, "dpacc built a kernel"};
  return Diagnosis::of_failure(
      Diagnosis::Grade::optional, built,
      "to build programs, install gcc or clang and the C library's headers "
      "(Debian: build-essential); SOFTDPU_DPACC_CC names another than cc");
}

Diagnosis check_pkg_config() {
  const Probe::Outcome asked = Probe::run({"pkg-config", "--modversion", "doca-common"});
  if (asked.succeeded) return {Diagnosis::Grade::ok, "it finds DOCA " + asked.first_line()};
  return {Diagnosis::Grade::optional, asked.first_line(),
          "most DOCA builds need it: install pkg-config"};
}

Diagnosis check_ucx() {
  if (!std::filesystem::exists(sdk_folder() + "/bin/doca_urom_daemon")) {
    return {Diagnosis::Grade::optional,
            "this softdpu was built without UCX, and so has no UROM or tunnel",
            "for those, install UCX's headers (Debian: libucx-dev) and build softdpu again"};
  }
  const Probe::Outcome asked = Probe::run({"pkg-config", "--modversion", "ucx"});
  if (asked.succeeded) return {Diagnosis::Grade::ok, "UROM programs get UCX " + asked.first_line()};
  return {Diagnosis::Grade::optional, "pkg-config finds no ucx; only UROM programs need it",
          "install UCX's headers (Debian: libucx-dev), or add its folder to PKG_CONFIG_PATH"};
}

Diagnosis check_sdk_link() {
  const auto unlinked = [](const char* state, const std::string& lasting_remedy) {
    return Diagnosis{
        Diagnosis::Grade::optional, fmt::format("{} {}", usual_place, state),
        "if your build names that path, run it with `softdpu run --link-sdk`" + lasting_remedy};
  };
  const std::string link = ", or once: " + link_sdk_command();
  switch (occupant_of_usual_place()) {
    case Occupant::nothing: return unlinked("holds nothing", link);
    case Occupant::broken_link: return unlinked("is a broken link", link);
    case Occupant::other_softdpu: return unlinked("leads to another softdpu", link);
    case Occupant::something_else: return unlinked("holds something else, perhaps a real SDK", "");
    case Occupant::this_install: break;
  }
  return {Diagnosis::Grade::ok, fmt::format("{} leads to this install", usual_place)};
}

Diagnosis check_namespaces() {
  if (occupant_of_usual_place() == Occupant::this_install) {
    return {Diagnosis::Grade::ok, "not needed, since the link is there"};
  }
  const Probe::Outcome linked =
      Probe::run({"softdpu", "run", "--link-sdk", "--", fmt::format("{}/bin/softdpu", usual_place),
                  "--version"});
  if (linked.succeeded) return {Diagnosis::Grade::ok, "`softdpu run --link-sdk` works"};
  // Its message ends in a sentence that says what to do.
  Diagnosis diagnosis = Diagnosis::of_failure(Diagnosis::Grade::optional, linked, "");
  if (const size_t remedy = diagnosis.found.find(". Root "); remedy != std::string::npos) {
    diagnosis.advice = diagnosis.found.substr(remedy + 2);
    diagnosis.found.erase(remedy);
  }
  return diagnosis;
}

}  // namespace softdpu::command

// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/profiler_copy.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <span>

#include "base/check/report.hpp"
#include "base/os/environment.hpp"
#include "base/os/write_all.hpp"

namespace softdpu::dpa {
namespace {

std::filesystem::path folder_for_images() {
  const std::filesystem::path chosen = environment_variable("SOFTDPU_DPA_IMAGES");
  const std::filesystem::path perfs_cache = environment_variable("PERF_BUILDID_DIR");
  return !chosen.empty() || perfs_cache.empty() ? chosen : perfs_cache / "softdpu";
}

/// Processes that run one app share its file, so it gets its name only once it is whole.
Fd save_image(const doca_dpa_app& app, const std::filesystem::path& folder) {
  const std::string_view bytes(reinterpret_cast<const char*>(app.image), app.image_size);
  const std::string path =
      folder / fmt::format("{}-{:016x}.so", app.name, std::hash<std::string_view>{}(bytes));
  if (!std::filesystem::exists(path)) {
    std::filesystem::create_directories(folder);
    std::string draft = path + ".XXXXXX";
    const Fd file = Fd::open("make " + draft, [&] { return mkostemp(draft.data(), O_CLOEXEC); });
    const bool saved = write_all(file.get(), bytes) && link(draft.c_str(), path.c_str()) == 0;
    const int error = errno;
    unlink(draft.c_str());
    if (errno = error; !saved && error != EEXIST) throw_errno("write " + path);
  }
  return Fd::open("open " + path, [&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC); });
}

}  // namespace

void show_to_profilers(const doca_dpa_app& app, const dl_phdr_info& loaded) try {
  const std::filesystem::path folder = folder_for_images();
  if (folder.empty()) return;
  const Fd file = save_image(app, folder);
  for (const auto& segment : std::span(loaded.dlpi_phdr, loaded.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || segment.p_flags != (PF_R | PF_X)) continue;
    const size_t lead = segment.p_offset % sysconf(_SC_PAGESIZE);
    if (mmap(pointer_to(loaded.dlpi_addr + segment.p_vaddr - lead), lead + segment.p_filesz,
             PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file.get(),
             static_cast<off_t>(segment.p_offset - lead)) == MAP_FAILED) {
      throw_errno("run code from " + folder.string());
    }
  }
} catch (const std::system_error& failure) {
  print_note(
      fmt::format("a profiler will not see the kernels of {}: {}", app.name, failure.what()));
}

}  // namespace softdpu::dpa

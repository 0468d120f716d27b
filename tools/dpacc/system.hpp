// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace softdpu::dpacc {

using Words = std::vector<std::string>;

inline Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// Ends the build. `where` is a source position, or the tool's name.
struct Error : std::runtime_error {
  Error(std::string_view where, std::string_view cause)
      : std::runtime_error(fmt::format("{}: error: {}", where, cause)) {}
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) {
  throw Error("dpacc", fmt::format(cause, std::forward<Args>(args)...));
}

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);
/// Readers see the old contents or the new, and the old survive a failure.
void replace_file(const std::string& path, std::string_view bytes);
bool is_same_file(const std::string& one, const std::string& other);

std::string folder_of(const std::string& path);
/// The file's name, without its folder or extension.
std::string stem_of(const std::string& path);

/// The install that this program belongs to, with links resolved.
std::string sdk_folder();

/// Holds the intermediate files: the folder to keep them in, or else a temporary one.
class WorkFolder {
 public:
  explicit WorkFolder(const std::string& kept);
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  const std::string& path() const { return path_; }
  bool is_temporary() const { return temporary_; }

 private:
  std::string path_;
  bool temporary_;
};

/// Makes the signals that end a build fail the next run() instead, so that folders are removed.
void defer_interrupts();

/// Whether the command succeeded. Its messages go to the file `log`, if one is named.
bool run(const Words& command, const std::string& log = {});

}  // namespace softdpu::dpacc

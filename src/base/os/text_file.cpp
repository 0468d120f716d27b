// SPDX-License-Identifier: Apache-2.0
#include "base/os/text_file.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "base/api/status.hpp"

namespace softdpu {
namespace {

constexpr size_t largest_text_file = 4 << 20;

std::string read_bytes(const std::string& path) {
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw_errno("read " + path);
  std::string bytes;
  std::array<char, 4096> piece{};
  while (const size_t size = std::fread(piece.data(), 1, piece.size(), file.get())) {
    bytes.append(piece.data(), size);
    if (bytes.size() > largest_text_file) throw std::runtime_error(path + ": is over 4 MiB long");
  }
  if (std::ferror(file.get())) throw_errno("read " + path);
  return bytes;
}

std::string from_utf16(std::string bytes, const std::string& path) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) throw_errno("convert " + path + " from UTF-16");
  const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char *in = bytes.data(), *out = text.data();
  size_t in_left = bytes.size(), out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  if (in_left != 0) throw std::runtime_error(path + ": is not valid UTF-16; save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_text_file(const std::string& path) {
  std::string bytes = read_bytes(path);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    bytes = from_utf16(bytes, path);
  if (bytes.find('\0') != std::string::npos) {
    throw std::runtime_error(path + ": holds a zero byte; save it as UTF-8 text");
  }
  std::string_view rest = bytes;
  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
  std::string text;
  for (; !rest.empty(); rest.remove_prefix(1)) {
    if (!rest.starts_with("\r\n")) text += rest.front() == '\r' ? '\n' : rest.front();
  }
  return text;
}

}  // namespace softdpu

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <zlib.h>

#include "rig.hpp"

/// Other programs' answers, to compare the engines' with.
namespace softdpu::test {

inline Bytef* zlib_bytes(const std::string& bytes) {
  return reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
}

/// With zlib's header and trailer.
inline std::string zlib_stream(const std::string& plain, int level = 6) {
  uLongf size = compressBound(plain.size());
  std::string stream(size, 0);
  EXPECT_EQ(compress2(zlib_bytes(stream), &size, zlib_bytes(plain), plain.size(), level), Z_OK);
  return stream.substr(0, size);
}

inline std::string zlib_deflate(const std::string& plain, int level = 6) {
  const std::string stream = zlib_stream(plain, level);
  return stream.substr(2, stream.size() - 6);
}

/// Empty unless `raw` is a whole stream of at most `most` bytes.
inline std::optional<std::string> zlib_inflate(const std::string& raw, size_t most) {
  std::string plain(most, 0);
  z_stream stream{.next_in = zlib_bytes(raw),
                  .avail_in = static_cast<uInt>(raw.size()),
                  .next_out = zlib_bytes(plain),
                  .avail_out = static_cast<uInt>(most)};
  EXPECT_EQ(inflateInit2(&stream, -15), Z_OK);
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return is_whole ? std::optional(plain.substr(0, stream.total_out)) : std::nullopt;
}

/// What the lz4 tool makes: 7 bytes of header, the blocks, an end mark and a checksum.
struct Lz4Frame {
  Lz4Frame(const std::string& plain, const Words& options = {}) {
    const std::string path = write_file(scratch() / "plain", plain);
    EXPECT_EQ(run(Words{"lz4", "-q", "-f"} + options + Words{path, path + ".lz4"}).status, 0);
    whole = read_file(path + ".lz4");
  }

  std::string blocks() const { return whole.substr(7, whole.size() - 15); }
  bool has_block_checksums() const { return whole[4] & 0x10; }
  bool has_independent_blocks() const { return whole[4] & 0x20; }
  uint32_t checksum_as_big_endian() const {
    uint32_t value = 0;
    for (const char byte : whole.substr(whole.size() - 4))
      value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  std::string whole;
};

inline std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (size_t at = 0; at + 1 < digits.size(); at += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  return bytes;
}

inline std::string sha256sum(const std::string& message) {
  return from_hex(run({"sha256sum", write_file(scratch() / "message", message)}).out.substr(0, 64));
}

}  // namespace softdpu::test

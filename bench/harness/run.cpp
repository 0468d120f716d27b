// SPDX-License-Identifier: Apache-2.0
#include "harness/run.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace softdpu::bench {
namespace {

uint64_t pattern_word(uint64_t message, size_t offset) {
  const uint64_t word = ((message + 1) << 32 | offset) * 0x9e3779b97f4a7c15;
  return word ^ word >> 32;
}

}  // namespace

void fail(const std::string& cause) {
  std::fprintf(stderr, "softdpu-bench: %s\n", cause.c_str());
  _exit(1);
}

void fail_with_errno(const std::string& action) {
  fail("cannot " + action + ": " + std::strerror(errno));
}

void skip(const std::string& reason) {
  std::fprintf(stderr, "%s\n", reason.c_str());
  _exit(skip_status);
}

void Run::send(const std::string& message) const {
  if (::send(socket_, message.data(), message.size(), MSG_NOSIGNAL) < 0) {
    fail_with_errno("write to the other process");
  }
}

std::string Run::receive() const {
  std::array<char, 16384> bytes;
  const ssize_t length = recv(socket_, bytes.data(), bytes.size(), 0);
  if (length <= 0) fail("the other process has gone");
  return {bytes.data(), static_cast<size_t>(length)};
}

uint64_t Run::announce() {
  send("here");
  return area_.processes[index_].meetings.fetch_add(1, std::memory_order_relaxed) + 1;
}

void Run::measure(const std::function<void(uint64_t)>& batch) {
  uint64_t count = settings.window;
  if (settings.verify) {
    for (size_t i = 0; i < settings.batches; ++i) batch(count);
    figures().operations = settings.batches * count;
    return;
  }

  // Batches grow until reading the clock and draining the window between them cost nothing.
  const Seconds warm_up = settings.duration / 5, long_enough = settings.duration / 50;
  for (const auto start = Clock::now(); Clock::now() - start < warm_up;) {
    const auto before = Clock::now();
    batch(count);
    if (Clock::now() - before < long_enough) count *= 2;
  }

  const auto start = Clock::now();
  Seconds elapsed{0};
  while (elapsed < settings.duration) {
    batch(count);
    figures().operations += count;
    elapsed = Clock::now() - start;
  }
  figures().seconds = elapsed.count();
}

void Run::measure_parts(uint64_t count, const std::function<Seconds()>& round) {
  round();
  for (const auto start = Clock::now(); !settings.verify;) {
    figures().seconds += round().count();
    figures().operations += count;
    if (Clock::now() - start >= settings.duration) break;
  }
}

void Run::fill(std::span<std::byte> bytes, uint64_t message) const {
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(uint64_t)) {
    const uint64_t word = pattern_word(message, offset);
    std::memcpy(&bytes[offset], &word, sizeof word);
  }
  if (settings.spoil) bytes.back() ^= std::byte{1};
}

void Run::check(std::span<const std::byte> bytes, uint64_t message) {
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(uint64_t)) {
    const uint64_t word = pattern_word(message, offset);
    if (std::memcmp(&bytes[offset], &word, sizeof word) != 0) {
      fail("message " + std::to_string(message) + " is wrong in the 8 bytes at offset " +
           std::to_string(offset));
    }
  }
  figures().verified_bytes += bytes.size();
}

}  // namespace softdpu::bench

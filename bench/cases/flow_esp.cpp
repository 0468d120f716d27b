// SPDX-License-Identifier: Apache-2.0
// The leader is the source and the sink. The follower is the Flow program, and sleeps.

#include <openssl/evp.h>

#include "cases.hpp"
#include "doca/flow_program.hpp"
#include "inside/wire_ends.hpp"

namespace softdpu::bench {
namespace {

constexpr size_t esp_payload_at = 14 + 20, esp_payload_size = 1400, esp_icv_size = 16;
/// With ESP's header, 2 bytes of padding, its trailer and the ICV.
constexpr size_t sealed_size = esp_payload_at + 16 + esp_payload_size + 4 + esp_icv_size;
constexpr std::array<uint32_t, 8> esp_key{1, 2, 3, 4, 5, 6, 7, 8};

LongFrames::Frame clear_frame(const Run& run, size_t number) {
  std::vector<uint8_t> bytes(esp_payload_at + esp_payload_size);
  constexpr size_t length = 20 + esp_payload_size;
  constexpr std::array<uint8_t, 12> start{8, 0, 0x45, 0, length >> 8, length & 0xff,
                                          0, 0, 0,    0, 64,          253};
  std::ranges::copy(start, &bytes[12]);
  run.fill(std::as_writable_bytes(std::span(bytes).subspan(esp_payload_at)), number);
  return {bytes};
}

std::vector<uint8_t> opened(std::span<const uint8_t> frame) {
  const std::span esp = frame.subspan(esp_payload_at), text = esp.subspan(16, esp_payload_size + 4);
  std::array<uint8_t, 12> nonce{};  // the salt is 0
  std::ranges::copy(esp.subspan(8, 8), &nonce[4]);
  std::vector<uint8_t> clear(text.size()), icv(esp.end() - esp_icv_size, esp.end());
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> state(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  int done = 0;
  EVP_DecryptInit_ex(state.get(), EVP_aes_256_gcm(), nullptr,
                     reinterpret_cast<const uint8_t*>(esp_key.data()), nonce.data());
  EVP_DecryptUpdate(state.get(), nullptr, &done, esp.data(), 8);
  EVP_DecryptUpdate(state.get(), clear.data(), &done, text.data(), static_cast<int>(text.size()));
  EVP_CIPHER_CTX_ctrl(state.get(), EVP_CTRL_AEAD_SET_TAG, esp_icv_size, icv.data());
  if (EVP_DecryptFinal_ex(state.get(), icv.data(), &done) != 1) fail("a packet's ICV is wrong");
  clear.resize(esp_payload_size);
  return clear;
}

}  // namespace

void flow_esp(Run& run) {
  if (!run.leads()) {
    FlowProgram program(Table::none, 1);
    program.make_encrypting_pipe(esp_key);
    program.add_entries();
    run.meet();
    run.meet();
    return;
  }
  constexpr size_t different_frames = 32;
  LongFrames traffic{.window = run.settings.window,
                     .check = [&run](std::span<const uint8_t> frame, size_t number) {
                       if (frame.size() != sealed_size) fail("a frame has not become ESP");
                       if (!run.settings.verify) return;
                       const std::vector<uint8_t> clear = opened(frame);
                       run.check(std::as_bytes(std::span(clear)), number % different_frames);
                     }};
  for (size_t number = 0; number < different_frames; ++number)
    traffic.frames.push_back(clear_frame(run, number));
  run.meet();
  const std::function<void(LongFrames&)> carry = plug_long_frames_into_uplinks();
  run.measure([&](uint64_t count) {
    traffic.goal += count;
    carry(traffic);
  });
  run.meet();
}

}  // namespace softdpu::bench

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <memory>
#include <set>
#include <vector>

#include "base/os/mutex.hpp"
#include "doca/accelerator/libraries.hpp"

namespace softdpu::aes_gcm {

struct Iv {
  static constexpr uint32_t longest = 12;

  auto operator<=>(const Iv&) const = default;

  std::array<uint8_t, longest> bytes{};
  uint32_t length = 0;
};

/// OpenSSL's state for one message at a time, which OpenSSL wipes as it is freed.
struct Cipher {
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> state{nullptr, nullptr};
  uint32_t iv_length = Iv::longest;
};

/// A key's bytes, and the ciphers made from them. The key and its tasks in flight share it, and the
/// last to let go wipes it. Any thread.
class Secret {
 public:
  Secret(const EVP_CIPHER* type, ConstBytes key);
  ~Secret();

  /// A task keeps a cipher while it is in flight, since expanding a key takes as long as a page
  /// does.
  Cipher lend();
  void take_back(Cipher cipher);

  /// Says, once, that `iv` has encrypted before. It knows the first 1,024 IVs and the latest, which
  /// finds a constant, and a counter that starts again.
  bool is_first_reuse(const Iv& iv);

 private:
  const EVP_CIPHER* const type_;
  std::array<std::byte, 32> key_{};  // early releases of OpenSSL 3 cannot copy a GCM cipher
  Mutex mutex_;                      // nothing is locked under it
  std::vector<Cipher> spare_ SOFTDPU_GUARDED_BY(mutex_);
  std::set<Iv> first_ivs_ SOFTDPU_GUARDED_BY(mutex_);
  Iv latest_iv_ SOFTDPU_GUARDED_BY(mutex_);
  bool was_reused_ SOFTDPU_GUARDED_BY(mutex_) = false;
};

}  // namespace softdpu::aes_gcm

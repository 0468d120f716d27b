// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <isa-l/crc.h>
#include <isa-l/erasure_code.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <xxhash.h>

#include "base/os/late_library.hpp"
#include "base/util/bytes.hpp"

/// The libraries that do the engines' work. Each is loaded by the first call of its function here,
/// which throws if it is not installed.
namespace softdpu::accelerator {

#define SOFTDPU_LATE(function) \
  decltype(&::function) function = find<decltype(::function)>(#function)

struct IsaL : LateLibrary {
  using LateLibrary::LateLibrary;
  SOFTDPU_LATE(isal_deflate_stateless_init);
  SOFTDPU_LATE(isal_deflate_stateless);
  SOFTDPU_LATE(isal_inflate_init);
  SOFTDPU_LATE(isal_inflate_stateless);
  SOFTDPU_LATE(isal_adler32);
  SOFTDPU_LATE(crc32_gzip_refl);
  SOFTDPU_LATE(ec_init_tables);
  SOFTDPU_LATE(ec_encode_data);
  SOFTDPU_LATE(gf_mul);
  SOFTDPU_LATE(gf_inv);
  SOFTDPU_LATE(gf_invert_matrix);
};

struct Lz4 : LateLibrary {
  using LateLibrary::LateLibrary;
  SOFTDPU_LATE(LZ4_decompress_safe_usingDict);
  SOFTDPU_LATE(LZ4_decompress_safe_partial_usingDict);
};

struct XxHash : LateLibrary {
  using LateLibrary::LateLibrary;
  SOFTDPU_LATE(XXH32);
};

struct OpenSsl : LateLibrary {
  OpenSsl(const char* soname, const Rule& is_installed);
  SOFTDPU_LATE(OPENSSL_init_crypto);
  SOFTDPU_LATE(EVP_MD_fetch);
  SOFTDPU_LATE(EVP_MD_CTX_new);
  SOFTDPU_LATE(EVP_MD_CTX_free);
  SOFTDPU_LATE(EVP_DigestInit_ex);
  SOFTDPU_LATE(EVP_DigestUpdate);
  SOFTDPU_LATE(EVP_DigestFinal_ex);
  SOFTDPU_LATE(EVP_aes_128_gcm);
  SOFTDPU_LATE(EVP_aes_256_gcm);
  SOFTDPU_LATE(EVP_CIPHER_CTX_new);
  SOFTDPU_LATE(EVP_CIPHER_CTX_free);
  SOFTDPU_LATE(EVP_CIPHER_CTX_ctrl);
  SOFTDPU_LATE(EVP_CipherInit_ex);
  SOFTDPU_LATE(EVP_CipherUpdate);
  SOFTDPU_LATE(EVP_CipherFinal_ex);
  SOFTDPU_LATE(EVP_Q_mac);
};

#undef SOFTDPU_LATE

const IsaL& isa_l();
const Lz4& lz4();
const XxHash& xxhash();
const OpenSsl& openssl();

/// As the libraries spell bytes. Some leave `const` off what they only read.
inline uint8_t* octets(ConstBytes bytes) {
  return reinterpret_cast<uint8_t*>(const_cast<std::byte*>(bytes.data()));
}

}  // namespace softdpu::accelerator

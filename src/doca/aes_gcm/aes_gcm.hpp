// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_aes_gcm.h>

#include "base/api/api.hpp"
#include "doca/accelerator/engine.hpp"
#include "doca/aes_gcm/secret.hpp"
#include "profile/card.hpp"

namespace softdpu::aes_gcm {

inline constexpr Card card = Card::bf3;

class Context;

class Key final : public Object {
 public:
  static constexpr Kind kind{"AES-GCM key"};

  static bool is_a_type(uint32_t type) {
    return type == DOCA_AES_GCM_KEY_128 || type == DOCA_AES_GCM_KEY_256;
  }
  static Result<std::unique_ptr<Key>> create(const Context& context,
                                             api::Required<const void*> bytes, uint32_t type);
  Key(Handle maker, std::shared_ptr<Secret> bytes)
      : Object(kind), context(maker), secret(std::move(bytes)) {}

  const Handle context;
  const std::shared_ptr<Secret> secret;
};

class Job : public accelerator::Job {
 public:
  Status init(core::Buffer* from, core::Buffer* to, Key* chosen, const uint8_t* iv,
              uint32_t iv_length, uint32_t tag, uint32_t aad);
  Status set_iv(const uint8_t* bytes, uint32_t length);
  const uint8_t* iv(uint32_t& length) const;

  Ref<Key> key;
  uint32_t tag_size = 0, aad_size = 0;

 protected:
  Job(const Kind& kind, core::TaskPoolBase& pool, bool encrypts)
      : accelerator::Job(kind, pool), encrypts_(encrypts) {}

 private:
  Status check() const override;
  void prepare() override;
  std::optional<uint64_t> result_size() const override;
  Result<uint64_t> transform(ConstBytes from, Bytes to) override;
  void finish(bool succeeded) override;

  /// No IV stands for twelve zeros, since GCM has no empty one.
  Iv effective_iv() const { return iv_.length == 0 ? Iv{.length = Iv::longest} : iv_; }

  const bool encrypts_;
  Iv iv_;                           // its length may be more than it holds, until check()
  std::shared_ptr<Secret> secret_;  // these two while it is in flight
  Cipher cipher_;
};

class EncryptTask final : public Job {
 public:
  static constexpr Kind kind{"encrypt task", &core::Task::kind};
  using Opaque = doca_aes_gcm_task_encrypt;
  explicit EncryptTask(core::TaskPoolBase& pool) : Job(kind, pool, true) {}
};

class DecryptTask final : public Job {
 public:
  static constexpr Kind kind{"decrypt task", &core::Task::kind};
  using Opaque = doca_aes_gcm_task_decrypt;
  explicit DecryptTask(core::TaskPoolBase& pool) : Job(kind, pool, false) {}
};

/// A doca_aes_gcm.
class Context final : public accelerator::Engine {
 public:
  static constexpr Kind kind{"AES-GCM context", &core::Context::kind};

  static Result<std::unique_ptr<Context>> create(const core::Device& device);
  explicit Context(const core::Device& device);
  Status prepare_destroy() const;

  core::TaskPool<EncryptTask> encrypts{*this, most_tasks_};
  core::TaskPool<DecryptTask> decrypts{*this, most_tasks_};
};

}  // namespace softdpu::aes_gcm

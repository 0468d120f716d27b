// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sha.h>

#include "doca/accelerator/engine.hpp"
#include "doca/accelerator/libraries.hpp"
#include "profile/card.hpp"

namespace softdpu::sha {

inline constexpr Card card = Card::bf2;

struct Algorithm {
  static Result<Algorithm> numbered(uint32_t number);

  doca_sha_algorithm number;
  uint32_t digest_size, block_size;
};

class Job : public accelerator::Job {
 public:
  Status init(uint32_t algorithm, core::Buffer* from, core::Buffer* to);
  doca_sha_algorithm algorithm() const { return algorithm_.number; }
  Status set_algorithm(uint32_t number);
  Status set_destination(core::Buffer* to);

 protected:
  Job(const Kind& kind, core::TaskPoolBase& pool);

  virtual Status require_fresh() const { return require_unsubmitted(); }
  /// Adds a piece to the message, and after the last writes the digest.
  Result<uint64_t> hash(ConstBytes piece, bool is_first, bool is_last, Bytes digest);

  Algorithm algorithm_{};

 private:
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_;
};

class HashTask final : public Job {
 public:
  static constexpr Kind kind{"hash task", &core::Task::kind};
  using Opaque = doca_sha_task_hash;

  explicit HashTask(core::TaskPoolBase& pool) : Job(kind, pool) {}

 private:
  std::optional<uint64_t> result_size() const override { return algorithm_.digest_size; }
  Result<uint64_t> transform(ConstBytes from, Bytes to) override {
    return hash(from, true, true, to);
  }
};

class PartialHashTask final : public Job {
 public:
  static constexpr Kind kind{"partial hash task", &core::Task::kind};
  using Opaque = doca_sha_task_partial_hash;

  explicit PartialHashTask(core::TaskPoolBase& pool) : Job(kind, pool) {}
  Status init(uint32_t algorithm, core::Buffer* from, core::Buffer* to);

  Status set_final();
  bool is_final() const { return message_.is_final; }
  bool has_result() const { return message_.has_result; }
  void reset() { message_ = {}; }

 private:
  struct Message {
    bool is_begun = false, is_final = false, has_result = false;
    bool has_piece_in_flight = false;
  };

  Status require_fresh() const override;
  Status check() const override;
  void prepare() override;
  std::optional<uint64_t> result_size() const override;
  Result<uint64_t> transform(ConstBytes from, Bytes to) override;
  void finish(bool succeeded) override;

  Message message_;
  Message in_flight_;  // as it was at the submit, since the program may reset it at any time
};

/// A doca_sha.
class Context final : public accelerator::Engine {
 public:
  static constexpr Kind kind{"SHA context", &core::Context::kind};

  static Result<std::unique_ptr<Context>> create(const core::Device& device);
  explicit Context(const core::Device& device);

  core::TaskPool<HashTask> hashes{*this, most_tasks_};
  core::TaskPool<PartialHashTask> partial_hashes{*this, most_tasks_};
};

}  // namespace softdpu::sha

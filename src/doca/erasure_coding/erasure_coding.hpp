// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_erasure_coding.h>

#include "doca/accelerator/engine.hpp"
#include "doca/erasure_coding/matrix.hpp"
#include "doca/erasure_coding/profile_limits.hpp"
#include "profile/card.hpp"

namespace softdpu::erasure_coding {

inline constexpr Card card = Card::bf3;

/// Every type of task multiplies its blocks by its matrix, whatever that matrix was made for.
class Job : public accelerator::Job {
 public:
  void init(const Matrix* chosen, core::Buffer* from, core::Buffer* to);

  Ref<const Matrix> matrix;

 protected:
  using accelerator::Job::Job;

 private:
  Status check() const override;
  void prepare() override;
  std::optional<uint64_t> result_size() const override;
  /// Some 32 multiplications take as long as the other engines do for a byte.
  uint64_t work() const override { return input.length() * in_use_->outputs / 32; }
  Result<uint64_t> transform(ConstBytes from, Bytes to) override;

  std::shared_ptr<const Coefficients> in_use_;  // those of its latest flight
};

class MultiplyTask final : public Job {
 public:
  static constexpr Kind kind{"Galois multiplication task", &core::Task::kind};
  using Opaque = doca_ec_task_galois_mul;
  explicit MultiplyTask(core::TaskPoolBase& pool) : Job(kind, pool) {}
};

class CreateTask final : public Job {
 public:
  static constexpr Kind kind{"erasure coding create task", &core::Task::kind};
  using Opaque = doca_ec_task_create;
  explicit CreateTask(core::TaskPoolBase& pool) : Job(kind, pool) {}
};

class UpdateTask final : public Job {
 public:
  static constexpr Kind kind{"erasure coding update task", &core::Task::kind};
  using Opaque = doca_ec_task_update;
  explicit UpdateTask(core::TaskPoolBase& pool) : Job(kind, pool) {}
};

class RecoverTask final : public Job {
 public:
  static constexpr Kind kind{"erasure coding recover task", &core::Task::kind};
  using Opaque = doca_ec_task_recover;
  explicit RecoverTask(core::TaskPoolBase& pool) : Job(kind, pool) {}
};

/// A doca_ec.
class Context final : public accelerator::Engine {
 public:
  static constexpr Kind kind{"erasure coding context", &core::Context::kind};

  static Result<std::unique_ptr<Context>> create(const core::Device& device);
  explicit Context(const core::Device& device) : Engine(kind, device, UINT64_MAX) {}
  Status prepare_destroy() const;

  const uint64_t largest_block = limits::max_block_size.value();
  core::TaskPool<MultiplyTask> multiplies{*this, most_tasks_};
  core::TaskPool<CreateTask> creates{*this, most_tasks_};
  core::TaskPool<UpdateTask> updates{*this, most_tasks_};
  core::TaskPool<RecoverTask> recovers{*this, most_tasks_};
};

}  // namespace softdpu::erasure_coding

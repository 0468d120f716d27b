// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_compress.h>

#include "doca/accelerator/engine.hpp"
#include "doca/compress/codecs.hpp"
#include "profile/card.hpp"

namespace softdpu::compress {

/// A job with checksums of its uncompressed side.
class Job : public accelerator::Job {
 public:
  uint32_t crc() const { return in_flight() ? 0 : crc_; }
  /// Adler-32 for deflate, and XXH32 for LZ4.
  uint32_t second_checksum() const { return in_flight() ? 0 : second_checksum_; }

 protected:
  using accelerator::Job::Job;

  void sum_for_deflate(ConstBytes plain);
  /// Passes on `made`, the length of the output in `to`.
  Result<uint64_t> sum_for_lz4(Result<uint64_t> made, Bytes to);

 private:
  void prepare() override { crc_ = second_checksum_ = 0; }

  uint32_t crc_ = 0, second_checksum_ = 0;
};

class DeflateTask final : public Job {
 public:
  static constexpr Kind kind{"deflate task", &core::Task::kind};
  static constexpr Card card = Card::bf2;
  using Opaque = doca_compress_task_compress_deflate;

  static Status require_offered() { return require_card(card, "deflate compression"); }
  explicit DeflateTask(core::TaskPoolBase& pool) : Job(kind, pool) {}

 private:
  size_t scratch_size() const override { return deflate_scratch_size; }
  Result<uint64_t> transform(ConstBytes from, Bytes to) override;
};

class Decompression : public Job {
 protected:
  using Job::Job;

 private:
  /// A few bytes may fill any destination.
  uint64_t work() const override { return std::max(input.length(), output.length()); }
};

class InflateTask final : public Decompression {
 public:
  static constexpr Kind kind{"inflate task", &core::Task::kind};
  static constexpr Card card = Card::any;
  using Opaque = doca_compress_task_decompress_deflate;

  explicit InflateTask(core::TaskPoolBase& pool) : Decompression(kind, pool) {}

 private:
  size_t scratch_size() const override { return inflate_scratch_size; }
  Result<uint64_t> transform(ConstBytes from, Bytes to) override;
};

class Lz4Task : public Decompression {
 public:
  static constexpr Card card = Card::bf3;
  static Status require_offered() { return require_card(card, "LZ4 decompression"); }

 protected:
  using Decompression::Decompression;
};

class Lz4BlockTask final : public Lz4Task {
 public:
  static constexpr Kind kind{"LZ4 block task", &core::Task::kind};
  using Opaque = doca_compress_task_decompress_lz4_block;

  explicit Lz4BlockTask(core::TaskPoolBase& pool) : Lz4Task(kind, pool) {}

 private:
  Result<uint64_t> transform(ConstBytes from, Bytes to) override;
};

class Lz4StreamTask final : public Lz4Task {
 public:
  static constexpr Kind kind{"LZ4 stream task", &core::Task::kind};
  using Opaque = doca_compress_task_decompress_lz4_stream;

  explicit Lz4StreamTask(core::TaskPoolBase& pool) : Lz4Task(kind, pool) {}
  void init(uint8_t checksums, uint8_t independent, core::Buffer* from, core::Buffer* to);

  uint8_t has_block_checksum = 0, are_blocks_independent = 0;

 private:
  Result<uint64_t> transform(ConstBytes from, Bytes to) override;
};

/// A doca_compress.
class Context final : public accelerator::Engine {
 public:
  static constexpr Kind kind{"Compress context", &core::Context::kind};

  static std::unique_ptr<Context> create(const core::Device& device);
  explicit Context(const core::Device& device);

  core::TaskPool<DeflateTask> deflates{*this, most_tasks_};
  core::TaskPool<InflateTask> inflates{*this, most_tasks_};
  core::TaskPool<Lz4BlockTask> lz4_blocks{*this, most_tasks_};
  core::TaskPool<Lz4StreamTask> lz4_streams{*this, most_tasks_};
};

}  // namespace softdpu::compress

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <unordered_map>

#include "base/os/mutex.hpp"
#include "doca/dpa/resource.hpp"

namespace softdpu::dpa {

/// A doca_dpa_hash_table. Unlike a card's, kernels may share it without a lock of their own.
class HashTable final : public Resource {
 public:
  static constexpr Kind kind{"DPA hash table", &Resource::kind};

  static Result<std::unique_ptr<HashTable>> create(Context& context, uint32_t entries);
  HashTable(Context& context, uint32_t capacity);

  Status prepare_destroy() const;

  // For kernels.
  Status add(uint32_t key, uint64_t value);
  Status remove(uint32_t key);
  Result<int> find(uint32_t key, uint64_t& value);

 private:
  const uint32_t capacity_;
  Mutex mutex_;
  std::unordered_map<uint32_t, uint64_t> entries_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::dpa

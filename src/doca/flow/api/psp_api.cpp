// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/crypto_steps.hpp"
#include "doca/flow/api/settings.hpp"
#include "doca/flow/crypto/psp.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

/// A doca_flow_crypto_psp_spi_key_bulk.
class KeyBulk final : public Object {
 public:
  static constexpr Kind kind{"PSP key bulk"};

  KeyBulk(StartedPort& port, size_t key_size, size_t count)
      : Object(kind), port_(port), key_size_(key_size), pairs_(count) {}

  Status generate() {
    for (auto& [spi, key] : pairs_) {
      const Lock lock(pipes_mutex());  // for one at a time, as frames wait meanwhile
      if (!port_.get()) return handles::explain(port_.handle(), Port::kind);
      PspReceiver& receiver = *port_.get()->psp_receiver();
      const std::optional<uint32_t> taken = receiver.take_spi();
      if (!taken)
        return misuse(rules::flow_value_is_valid, "the master key has no more SPIs; rotate it")
            .with_code(DOCA_ERROR_EMPTY);
      spi = *taken;
      key = receiver.key_of(spi, key_size_);
    }
    return {};
  }
  void get(uint32_t index, uint32_t& spi, api::Required<uint32_t*> key) {
    spi = at(index).spi;
    std::memcpy(key, at(index).key.bytes.data(), key_size_);
  }
  void wipe(uint32_t index) { at(index).key = {}; }
  void clear() { std::ranges::fill(pairs_, Pair{}); }

 private:
  struct Pair {
    uint32_t spi = 0;
    SecretKey key;
  };

  Pair& at(uint32_t index) {
    require_within("the index", index, 0, pairs_.size() - 1);
    return pairs_[index];
  }

  const Ref<StartedPort> port_;
  const size_t key_size_;
  std::vector<Pair> pairs_;
};

}  // namespace

doca_error_t doca_flow_crypto_psp_master_key_rotate(doca_flow_port* port) {
  const auto rotate = [](const StartedPort& found) {
    const Lock lock(pipes_mutex());
    found.home().psp_receiver()->rotate();
  };
  return api::call(__func__, rotate, port);
}

doca_error_t doca_flow_crypto_psp_spi_key_bulk_alloc(
    doca_flow_port* port, doca_flow_crypto_key_type key_type, uint32_t nr_spi_keys,
    doca_flow_crypto_psp_spi_key_bulk** spi_key_bulk) {
  const auto allocate = [&](const StartedPort& found) {
    require_within("the number of keys", nr_spi_keys, 1, 1 << 20);
    return std::make_unique<KeyBulk>(found.home(), key_size_of(key_type), nr_spi_keys);
  };
  return api::get(__func__, spi_key_bulk, allocate, port);
}

doca_error_t doca_flow_crypto_psp_spi_key_bulk_generate(
    doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk) {
  return api::call(__func__, &KeyBulk::generate, spi_key_bulk);
}

doca_error_t doca_flow_crypto_psp_spi_key_bulk_get(doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk,
                                                   uint32_t spi_key_idx, uint32_t* spi,
                                                   uint32_t* key) {
  return api::call(__func__, &KeyBulk::get, spi_key_bulk, spi_key_idx, spi, key);
}

doca_error_t doca_flow_crypto_psp_spi_key_wipe(doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk,
                                               uint32_t spi_key_idx) {
  return api::call(__func__, &KeyBulk::wipe, spi_key_bulk, spi_key_idx);
}

doca_error_t doca_flow_crypto_psp_spi_key_bulk_clear(
    doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk) {
  return api::call(__func__, &KeyBulk::clear, spi_key_bulk);
}

doca_error_t doca_flow_crypto_psp_spi_key_bulk_free(
    doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk) {
  return api::destroy<KeyBulk>(__func__, spi_key_bulk);
}

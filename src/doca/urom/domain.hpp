// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/api.hpp"
#include "doca/urom/allgather.hpp"
#include "doca/urom/worker.hpp"

namespace softdpu::urom {

/// A doca_urom_domain. It has links of its own to the workers, whose contexts may be on other
/// engines and threads.
class Domain final : public Client {
 public:
  static constexpr Kind kind{"UROM domain", &Context::kind};

  Domain() : Client(kind) {}

  Status set_oob(const doca_urom_domain_oob_coll& oob);
  Status set_workers(api::Required<const uint64_t*> member_ids,
                     api::Required<doca_urom_worker* const*> workers, size_t count);
  Status set_buffer_count(size_t count);
  Status add_buffer(void* address, size_t length, const void* memh, size_t memh_length,
                    const void* mkey, size_t mkey_length);

 private:
  struct Local {
    Ref<Worker> worker;
    Member member;
    LinkId link = LinkId::none;
    bool answered = false;  // in this phase
  };

  enum class Phase {
    asking,     // our workers for their addresses
    gathering,  // everyone's members
    telling,    // our workers of them
    done,
  };

  Status on_start() override;
  void on_stop() override { phase_ = Phase::done; }
  bool drained() override { return !allgather_ || !allgather_->busy(); }
  void on_idle() override;
  bool arm() override;
  void take(LinkId from, const Frame& frame, ConstBytes body) override;
  void advance() override;

  void ask_for_addresses();
  Status gather();
  Result<std::vector<Member>> merge_records() const;
  bool all_answered() const;

  std::optional<doca_urom_domain_oob_coll> oob_;
  std::vector<Local> locals_;
  std::optional<size_t> buffer_count_;
  std::vector<Segment> segments_;

  Phase phase_ = Phase::done;
  std::string fault_;  // ours; the others learn of it in the allgather, and so do not wait for ever
  std::optional<Allgather> allgather_;
};

}  // namespace softdpu::urom

#pragma once

#include <doca_comch_producer.h>

#include "base/wait.hpp"
#include "doca/comch/immediate.hpp"
#include "doca/comch/scatter.hpp"
#include "doca/core/context.hpp"

namespace softdpu::comch {

struct Lane;

class SendTask final : public core::Task {
 public:
  static constexpr Kind kind{"Comch producer send task", &Task::kind};
  using Opaque = doca_comch_producer_task_send;

  explicit SendTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  Status init(const core::Buffer* data, const uint8_t* immediate_data, uint32_t immediate_length,
              uint32_t consumer);
  Status set_immediate(const uint8_t* data, uint32_t length);

  /// Refuses immediate data that the consumer has no room for.
  Status require_immediate_within(uint32_t accepted) const;

  Ref<const core::Buffer> buffer;
  Immediate immediate;
  uint32_t consumer_id = 0;
  bool waits = false;  // for a receive, as a kernel's sends do; a program's get AGAIN

  // While it is launched, these belong to whatever carries it.
  Scatter source;
  Status outcome;
  struct {
    Lane* lane = nullptr;
    enum class Stage { queued, published, ended } stage = Stage::queued;
    uint64_t last_fragment = 0;
    Clock::time_point not_before{};  // under --chaos
  } routing;                         // for a Route

 private:
  Status launch(uint32_t flags) override;
  Status validate() const override;
  bool withdraw() override;
  bool may_give_again() const override { return true; }
  Status aim(Scatter& scatter, const core::Buffer* list) const;
};

}  // namespace softdpu::comch

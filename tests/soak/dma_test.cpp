// SPDX-License-Identifier: Apache-2.0
// Each end exports memory, and copies to and from the other's.

#include "doca/dma/copier.hpp"
#include "soak/arena.hpp"
#include "soak/referee.hpp"

namespace softdpu::test::soak {
namespace {

Operation dma_operation(const Script& script, size_t index) {
  return script[index].choice % 2 ? Operation::write : Operation::read;
}

class DmaActor : public Actor {
 public:
  void meet(Turn& turn) override {
    Arena arena(turn, dma_operation, copier_.dev.get(), copier_.inventory.get(), pci_access);
    turn.step();
    arena.offer(doca_mmap_export_pci);
    if (arena.import()) exchange(turn, arena);
    turn.enter(Stage::disconnect);
    arena.withdraw();
    arena.audit({});
    copier_.log.states.clear();
  }

 private:
  doca_error_t copy(Arena& arena, size_t index) {
    const Arena::Ends ends = arena.ends_of(index);
    return copier_.copy(ends.from, ends.to);
  }

  void exchange(Turn& turn, Arena& arena) {
    // Nothing else would keep the two ends busy at the same time.
    const auto await_peer = [&](size_t count) {
      turn.run_until({}, [&] {
        return turn.acknowledged_to_peer() >= count || turn.peer_has_gone() || turn.quits(count);
      });
    };
    turn.enter(Stage::traffic);
    for (size_t index = 0; index < arena.operations(); ++index, turn.step()) {
      if (index % window == 0) await_peer(index);
      if (turn.quits(index)) return;
      if (copy(arena, index) != DOCA_SUCCESS) {
        EXPECT_FALSE(turn.must_complete()) << "copy " << index << " failed";
        return turn.lose_peer("a copy failed");
      }
      arena.succeed(index);
    }
    await_peer(arena.operations());
    if (turn.peer_has_gone()) {
      EXPECT_EQ(copy(arena, 0), DOCA_ERROR_IO_FAILED) << "a copy reached a peer that has gone";
    }
  }

  Copier copier_;
};

const Role dma_actor("dma", act_as<DmaActor>);

Cast dma_cast(bool confined) {
  return {.victim = Program::actor(dma_actor, {"SOFTDPU_SIDE=host"}),
          .survivors = {Program::actor(dma_actor, {"SOFTDPU_SIDE=dpu"})},
          .survivor_is_confined = confined,
          .expected_findings = "access.import-lost,mmap.exporter-not-found"};
}

TEST(Soak, DmaPeer) { soak(dma_cast(false)); }
TEST(Soak, DmaPeerOfAConfinedSurvivor) { soak(dma_cast(true)); }

}  // namespace
}  // namespace softdpu::test::soak

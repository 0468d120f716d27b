// SPDX-License-Identifier: Apache-2.0
// Each end exports memory, and copies to and from the other's: by DMA, or through the engines.

#include "doca/dma/copier.hpp"
#include "doca/engines/rig.hpp"
#include "soak/arena.hpp"
#include "soak/referee.hpp"

namespace softdpu::test::soak {
namespace {

Operation dma_operation(const Script& script, size_t index) {
  return script[index].choice % 2 ? Operation::write : Operation::read;
}

struct DmaCopier : Copier {
  void end_round() { log.states.clear(); }
};

/// Copies by compressing and decompressing, or by encrypting and decrypting, in turns.
struct EngineCopier : Compressor {
  doca_error_t copy(const Buf& from, const Buf& to) {
    const size_t with_overhead = 2 * data_length(from.get()) + 1024;
    doca_error_t status{};
    if (++copies % 2) {
      doca_buf* const packed = room(with_overhead);
      status = perform(deflating(from.get(), packed));
      if (status == DOCA_SUCCESS) status = perform(inflating(packed, to.get()));
    } else {
      encrypter.use_key(random_bytes(32, copies));
      doca_buf* const sealed = encrypter.room(with_overhead);
      status = encrypter.perform(encrypter.encrypting(from.get(), sealed));
      if (status == DOCA_SUCCESS)
        status = encrypter.perform(encrypter.decrypting(sealed, to.get()));
    }
    make_ready(*this);
    make_ready(encrypter);
    return status;
  }

  /// A context stops when a task cannot reach its memory.
  static void make_ready(auto& rig) {
    rig.free_tasks();
    rig.clear();
    rig.engine.drain();
    if (state_of(rig.context) == DOCA_CTX_STATE_RUNNING) return;
    EXPECT_TRUE(rig.engine.run_until([&] { return state_of(rig.context) == DOCA_CTX_STATE_IDLE; }));
    EXPECT_OK(doca_ctx_start(rig.context));
  }

  /// The engines' threads start at need, and end only once both contexts have stopped.
  void end_round() {
    engine.stop(context);
    encrypter.engine.stop(encrypter.context);
    for (doca_ctx* stopped : {context, encrypter.context}) EXPECT_OK(doca_ctx_start(stopped));
    log.states.clear();
    encrypter.log.states.clear();
  }

  Encrypter encrypter;
  unsigned copies = 0;
};

template <class Tool>
class CopyingActor : public Actor {
 public:
  void meet(Turn& turn) override {
    Arena arena(turn, dma_operation, copier_.dev.get(), copier_.inventory.get(), pci_access);
    turn.step();
    arena.offer(doca_mmap_export_pci);
    if (arena.import()) exchange(turn, arena);
    turn.enter(Stage::disconnect);
    arena.withdraw();
    arena.audit({});
    copier_.end_round();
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
      if (const doca_error_t status = copy(arena, index)) {
        EXPECT_FALSE(turn.must_complete())
            << "copy " << index << ": " << doca_error_get_name(status);
        return turn.lose_peer("a copy failed");
      }
      arena.succeed(index);
    }
    await_peer(arena.operations());
    if (turn.peer_has_gone()) {
      EXPECT_EQ(copy(arena, 0), DOCA_ERROR_IO_FAILED) << "a copy reached a peer that has gone";
    }
  }

  Tool copier_;
};

const Role dma_actor("dma", act_as<CopyingActor<DmaCopier>>);
const Role engines_actor("engines", act_as<CopyingActor<EngineCopier>>);

Cast copying_cast(const Role& actor, bool confined) {
  return {.victim = Program::actor(actor, {"SOFTDPU_SIDE=host"}),
          .survivors = {Program::actor(actor, {"SOFTDPU_SIDE=dpu"})},
          .survivor_is_confined = confined,
          .expected_findings = "access.import-lost,mmap.exporter-not-found"};
}

TEST(Soak, DmaPeer) { soak(copying_cast(dma_actor, false)); }
TEST(Soak, DmaPeerOfAConfinedSurvivor) { soak(copying_cast(dma_actor, true)); }
TEST(Soak, EnginesPeer) { soak(copying_cast(engines_actor, false)); }

}  // namespace
}  // namespace softdpu::test::soak

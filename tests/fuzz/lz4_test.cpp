// SPDX-License-Identifier: Apache-2.0
// The blocks of an LZ4 frame, given to the Compress engine.

#include "doca/engines/rig.hpp"
#include "fuzz/target.hpp"

namespace softdpu::test {
namespace {

TEST_F(Fuzz, lz4_stream) {
  struct Shape {
    uint16_t room;
    uint8_t has_checksums, is_independent;
  };
  Compressor rig;
  const auto run = [&](Input input) {
    const auto shape = input.take<Shape>();
    const size_t room = 1 + shape.room;
    doca_buf *from = rig.holding(std::string(input.rest())), *to = rig.room(room);
    const doca_error_t code = rig.perform(
        rig.decoding_stream(from, to, shape.has_checksums % 2, shape.is_independent % 2));
    INVARIANT(code == DOCA_SUCCESS ? data_length(to) <= room : data_length(to) == 0);
    INVARIANT(code == DOCA_SUCCESS || code == DOCA_ERROR_IO_FAILED);
    INVARIANT(state_of(rig.context) == DOCA_CTX_STATE_RUNNING);
    INVARIANT(rig.memory.back().ends_with(rig.guard));
    rig.free_tasks();
    rig.clear();
    return code == DOCA_SUCCESS;
  };
  const std::string stored = spell(0x80000003U) + "abc";
  // A literal, 19 bytes from 4 back in the block before, and five more literals.
  const std::string linked = spell(11U) +
                             "\x1f"
                             "d" +
                             spell(uint16_t{4}, uint8_t{0}) +
                             "\x50"
                             "vwxyz";
  drive({run,
         {spell(Shape{99, 0, 0}) + stored + linked,
          spell(Shape{2, 1, 1}) + stored + spell(0x32d153ffU)}});
}

}  // namespace
}  // namespace softdpu::test

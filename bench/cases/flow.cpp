// SPDX-License-Identifier: Apache-2.0
// The leader is the source and the sink. The follower is the Flow program, and sleeps.

#include <malloc.h>

#include <thread>

#include "cases.hpp"
#include "doca/flow_program.hpp"
#include "harness/usage.hpp"
#include "inside/wire_ends.hpp"

namespace softdpu::bench {

void flow_traffic(Run& run, Table table) {
  if (run.leads()) {
    Generator generator(run, table);
    run.meet();
    generator.measure(*plug_into_uplinks());
    run.send(std::to_string(run.figures().frames));
    return;
  }
  FlowProgram program(table, run.settings.entries);
  malloc_trim(0);  // or entries could reuse memory that is resident already
  const auto resident_before = static_cast<double>(resident_bytes());
  program.make_pipe();
  program.add_entries();
  run.meet();
  const uint64_t frames = std::stoull(run.receive());
  if (table == Table::none) return;
  run.figures().bytes_per_entry = (static_cast<double>(resident_bytes()) - resident_before) /
                                  static_cast<double>(program.entry_count());
  if (table == Table::exact || table == Table::ct) program.check_counters(frames);
}

void flow_add(Run& run) {
  // Only traffic shows that the entries are right.
  if (run.settings.verify) return flow_traffic(run, Table::exact);
  if (!run.leads()) return;
  FlowProgram program(Table::exact, run.settings.entries);
  run.measure_parts(program.entry_count(), [&] {
    program.make_pipe();
    const auto start = Clock::now();
    program.add_entries();
    return Seconds(Clock::now() - start);
  });
}

void flow_idle(Run& run) {
  if (run.leads()) {
    Generator generator(run, Table::exact);
    run.meet();
    const std::unique_ptr<Ends> ends = plug_into_uplinks();
    generator.verify(*ends);
    run.meet();
    run.meet();
    generator.verify(*ends);  // it was still forwarding
    run.meet();
    return;
  }
  FlowProgram program(Table::exact, run.settings.entries);
  program.make_pipe();
  program.add_entries();
  run.meet();
  run.meet();
  measure_idleness(run, [](Seconds duration) { std::this_thread::sleep_for(duration); });
  run.meet();
  run.meet();
}

}  // namespace softdpu::bench

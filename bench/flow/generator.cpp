// SPDX-License-Identifier: Apache-2.0
#include "flow/generator.hpp"

#include <netinet/in.h>

#include <utility>

namespace softdpu::bench {

Generator::Generator(Run& run, Table table)
    : run_(run),
      table_(table),
      window_(run.settings.window),
      written_at_(Frame::written_at(table)),
      lookups_(make_lookups(table, make_rules(table, run.settings.entries))) {
  frames_.reserve(lookups_.size());
  for (const Lookup& lookup : lookups_)
    frames_.push_back(Frame::before(table, lookup, frames_.size()));
  if (run.settings.spoil) frames_.back().bytes[Frame::place_at - 1] ^= 1;
}

void Generator::verify(Ends& ends) {
  awaited_.assign(frames_.size(), true);
  pass(ends, frames_.size());
  awaited_.clear();
  run_.figures().verified_bytes += frames_.size() * Frame::size;
}

void Generator::measure(Ends& ends) {
  verify(ends);
  if (!run_.settings.verify) run_.measure([&](uint64_t count) { pass(ends, count); });
}

void Generator::pass(Ends& ends, size_t count) {
  goal_ += count;
  last_arrival_ = Clock::now();
  ends.carry(*this);
  run_.figures().frames = sent_;
}

void Generator::check(std::span<const uint8_t> frame) {
  const uint32_t place = ntohl(word_at(&frame[Frame::place_at]));
  if (place >= awaited_.size() || !awaited_[place]) fail("a frame came twice, or was never sent");
  awaited_[place] = false;
  const Frame expected = Frame::after(table_, lookups_[place], place);
  const size_t same = std::ranges::mismatch(frame, expected.bytes).in1 - frame.begin();
  if (same != Frame::size) {
    fail("frame " + std::to_string(place) + " is wrong in the 8 bytes at offset " +
         std::to_string(same / 8 * 8));
  }
}

void Generator::watch_for_loss() {
  if (std::exchange(received_when_watched_, received_) != received_) last_arrival_ = Clock::now();
  if (Clock::now() - last_arrival_ > std::chrono::seconds(20))
    fail(std::to_string(sent_ - received_) + " of " + std::to_string(sent_) + " frames were lost");
}

}  // namespace softdpu::bench

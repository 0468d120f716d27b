// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

#include "fabric/channel/ring.hpp"

#include "fabric/process/listener.hpp"
#include "wire/hub.hpp"
#include "wire/packet.hpp"
#include "wire/program_state.hpp"

namespace softdpu::wire {

/// The far side of a port. It has the name of an interface, and exists whether or not anything
/// runs.
struct End {
  std::string name;
  NodeNumber node{};
};

/// Who is at an end. Of its programs, the first by ProgramState with the device and the first with
/// its representor hear the other role's. Any number of commands may speak to them.
enum class Role : uint8_t { device, representor, listener, speaker };
inline constexpr std::array<std::string_view, 4> role_names{"device", "representor", "listener",
                                                            "speaker"};

/// Where the frames go that Flow sends to the kernel, after the name of the port's own end.
inline constexpr std::array<std::string_view, 2> kernel_suffixes{".kernel", ".rep.kernel"};

enum class Kind : uint8_t {
  frame,
  paced_frame,  // waits while the program is congested
  traced_frame,
  counters_question,
  pipes_question,  // each of these gets an answer
  answer_part,
  answer_end,
};

/// One party's connection to an end: a channel to each other party that it can hear or speak to.
///
/// A party that listens publishes its name, and then opens channels to those that it finds. So of
/// two that start at once, at least one finds the other. If both do, each writes to one channel and
/// reads both.
class Plug final : Hub::Member {
 public:
  class Link;
  /// Runs under the hub's lock. The bytes are in shared memory, where a peer could change them.
  using Take = std::function<void(Kind, Octets, Link&)>;

  /// Neither this nor the destructor may hold the lock. `after_burst` follows each run of calls of
  /// `take`, and must finish what they put off.
  Plug(End end, Role role, Take take, std::function<void()> after_burst = {});
  /// First lets what has been sent go out, for as long as it moves.
  ~Plug();

  /// For a speaker, which no program looks for. Takes the lock.
  void find_programs();

  /// For a program that has given up its state: if another can take over, waits until what is on
  /// its way here has been dealt with. Takes the lock.
  void finish_handing_over() const;

  /// The names of the programs that have the end, those with the device first.
  static std::vector<std::string> programs_at(const End& end);
  static Role role_of(std::string_view name);
  /// Keeps other programs in this role out of that state. Null if one is in it.
  std::unique_ptr<fabric::Listener> reserve(ProgramState state) const;

  // The rest needs the hub's lock.

  static constexpr size_t longest_record = fabric::max_payload - sizeof(uint16_t);
  enum class Sent { yes, nobody_there, lost };
  /// A program speaks to all that listen. A command speaks to one program: one with the
  /// representor, if it can. `bytes` are at most `longest_record`.
  Sent send(Kind kind, Octets bytes);
  static void answer(Link& link, std::string_view text);
  /// After sending anywhere but in the hub's own run.
  void flush_links() override;

  /// For a program: says that it has begun to deal with frames.
  void set_ready();
  void set_state(ProgramState state);
  bool is_heard() const { return !targets_.empty(); }
  // For a command.
  bool has_program() const { return is_heard(); }
  bool is_program_ready() const;
  fabric::Address program() const;
  /// Whether it can tell which program the frames are for.
  bool knows_states() const;
  /// Whether each program that it has found has heard of it.
  bool is_known() const;
  /// Whether the program has dealt with all that was sent, or has gone.
  bool is_drained() const;
  /// How many records went unread, as their program had gone.
  uint64_t unread() const { return unread_; }
  bool holds_back_output() const override;
  /// For a command: it is to speak to this one of programs_at(), and no other.
  void speak_to(std::string program);

 private:
  bool progress() override;
  void add_to_stats(fabric::StatsEntry& entry) const override;
  bool read(Link& link);
  void call(const std::string& name);
  void attach(std::unique_ptr<fabric::Channel> channel, std::string name);
  void choose_targets();
  void follow_states();
  void tell_state();
  void await_being_known() const;
  bool is_program() const { return role_ == Role::device || role_ == Role::representor; }

  Hub& hub_ = Hub::get();
  const End end_;
  const Role role_;
  const std::string name_;
  const Take take_;
  const std::function<void()> after_burst_;
  std::vector<std::unique_ptr<Link>> links_;
  std::vector<Link*> targets_;
  bool is_ready_ = false;
  ProgramState state_ = ProgramState::opened;
  bool has_rivals_ = false;  // two programs in one role, whose states then matter
  std::string only_program_;
  uint64_t unread_ = 0;
  std::unique_ptr<fabric::Listener> listener_;
};

}  // namespace softdpu::wire

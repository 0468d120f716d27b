// SPDX-License-Identifier: Apache-2.0
// softdpu flow show and softdpu flow trace

#include <algorithm>
#include <sstream>

#include "../output.hpp"
#include "client.hpp"
#include "commands.hpp"
#include "ends.hpp"
#include "pcap_file.hpp"

namespace softdpu::command {
namespace {

std::string answer_from(WireClient& client, const wire::End& end, wire::Kind question,
                        wire::Octets bytes) {
  std::optional<std::string> answer = client.ask(question, bytes);
  if (answer) return std::move(*answer);
  throw std::runtime_error(client.get(&wire::Plug::has_program)
                               ? "the program on " + name_of(end) +
                                     " does not answer; is it stopped?"
                               : no_program_has(end));
}

std::optional<fabric::Address> program_of(WireClient& client) {
  const Lock lock(wire::Hub::get().mutex());
  return client.plug().has_program() ? std::optional(client.plug().program()) : std::nullopt;
}

}  // namespace

void show_pipes(const WireOptions& options) {
  const std::vector<wire::End> ends =
      options.end.empty() ? all_ends() : std::vector{find_end(options.end)};
  const char* form = options.json ? "json" : options.dot ? "dot" : "table";
  const std::string text = fmt::format("{} {}", form, options.entries);
  const Frame question(text.begin(), text.end());
  HubWatch watch;
  std::vector<fabric::Address> shown;
  for (const wire::End& end : ends) {
    for (const std::string& name : wire::Plug::programs_at(end)) {
      WireClient client(watch, end);
      client.speak_to(name);
      const std::optional<fabric::Address> program = program_of(client);
      if (!program || std::ranges::find(shown, *program) != shown.end()) continue;
      const std::string answer = answer_from(client, end, wire::Kind::pipes_question, question);
      if (!answer.empty()) shown.push_back(*program);
      print(answer);
    }
  }
  if (shown.empty())
    throw std::runtime_error(
        fmt::format("no program has started a Flow port{}, on node {} of the fabric {}",
                    options.end.empty() ? "" : " at " + ends.front().name,
                    options.end.empty() ? settings().node : ends.front().node, settings().fabric));
}

void trace_file(const WireOptions& options) {
  const wire::End end = find_end(options.end);
  const std::vector<Frame> frames = read_frames(options.path);
  HubWatch watch;
  WireClient client(watch, end);
  size_t number = 0;
  for (const Frame& frame : frames) {
    std::istringstream story(answer_from(client, end, wire::Kind::traced_frame, frame));
    std::string text = fmt::format("frame {}, {} bytes:\n", ++number, frame.size());
    for (std::string line; std::getline(story, line);) text += "  " + printable(line) + '\n';
    print(text);
  }
}

}  // namespace softdpu::command

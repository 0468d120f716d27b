// SPDX-License-Identifier: Apache-2.0
#include "plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "../command_line.hpp"
#include "../duration.hpp"
#include "../wait.hpp"
#include "base/api/node.hpp"
#include "base/os/text_file.hpp"
#include "profile/yaml_entry.hpp"

namespace softdpu::command::up {
namespace {

using yaml::Entry;
using yaml::reject;
using Fields = std::map<std::string, Entry>;

constexpr size_t most_processes = 1000;

const Entry* field(const Fields& fields, const char* key) {
  const auto found = fields.find(key);
  return found == fields.end() ? nullptr : &found->second;
}

/// As Entry::text(), but it may be empty.
std::string word_of(const Entry& entry) {
  if (!entry.value.IsScalar())
    reject(entry.where, entry.key + " needs a single value; put it in quotes");
  if (entry.value.Scalar().find('\0') != std::string::npos)
    reject(entry.where, entry.key + " has a NUL character");
  return entry.value.Scalar();
}

std::vector<Entry> one_or_more(const Entry& entry) {
  return entry.value.IsSequence() ? entry.items() : std::vector{entry};
}

Words read_command(const Entry& entry) {
  Words words;
  if (!entry.value.IsNull()) {
    for (const Entry& item : one_or_more(entry)) words.push_back(word_of(item));
  }
  if (words.empty() || words[0].empty()) reject(entry.where, "the command is empty");
  return entry.value.IsSequence() ? words : Words{"/bin/sh", "-c", words[0]};
}

Words read_options(const Entry& entry) {
  Words options;
  for (const Entry& item : entry.items()) options.push_back(word_of(item));
  return options;
}

Words place_in(const Words& options, const YAML::Mark& where) try {
  const EnvironmentOptions read = read_run_options(options);
  Words place;
  for (const auto& [name, value] :
       {std::pair("--node", read.node), {"--fabric", read.fabric}, {"--profile", read.profile}}) {
    if (!value.empty()) place.insert(place.end(), {name, value});
  }
  return place;
} catch (const std::runtime_error& error) {
  reject(where, error.what());
}

/// `names` are those of the processes that it may speak of.
Condition read_condition(const Entry& entry, std::span<const std::string> names) {
  if (entry.value.IsMap())
    reject(entry.where, "a condition has no space after its colon, unless it is in quotes");
  Condition condition{.text = word_of(entry)};
  const std::string& text = condition.text;
  if (!text.starts_with("exit:") && !text.starts_with("output:")) {
    if (const std::string problem = service_problem(text); !problem.empty())
      reject(entry.where, problem + ", nor exit:NAME or output:NAME:TEXT");
    return condition;
  }
  std::string name = text.substr(text.find(':') + 1);
  condition.kind = text.starts_with("exit:") ? Condition::Kind::exit : Condition::Kind::output;
  if (condition.kind == Condition::Kind::output) {
    const size_t colon = name.find(':');
    if (colon == std::string::npos || colon + 1 == name.size())
      reject(entry.where, fmt::format("'{}' lacks its text, as in output:NAME:TEXT", text));
    condition.part = name.substr(colon + 1);
    name.resize(colon);
  }
  condition.process = std::ranges::find(names, name) - names.begin();
  if (condition.process == names.size()) {
    reject(entry.where, fmt::format("no process {}is named '{}'",
                                    entry.key == "kill" ? "" : "before this one ", name));
  }
  return condition;
}

ProcessPlan read_process(const Entry& entry, const Fields& fields, const Words& names,
                         size_t index) {
  ProcessPlan process{.name = names[index]};
  if (!field(fields, "command")) reject(entry.where, "this process has no command");
  process.command = read_command(fields.at("command"));
  if (const Entry* node = field(fields, "node")) {
    const std::string text = node->text();
    if (!is_node_setting(text))
      reject(node->where, fmt::format("node is '{}', but must be {}", text, node_setting_forms));
    process.options = {"--node", text};
  }
  if (const Entry* side = field(fields, "side")) {
    const Words sides{"host", "dpu", "both"};
    process.options.insert(process.options.end(),
                           {"--side", sides[side->choice(sides, "host, dpu or both")]});
  }
  const Entry* const options = field(fields, "options");
  if (options) std::ranges::copy(read_options(*options), std::back_inserter(process.options));
  process.place = place_in(process.options, (options ? *options : entry).where);
  if (const Entry* environment = field(fields, "environment");
      environment && !environment->value.IsNull()) {
    for (const Entry& pair : environment->pairs()) {
      if (pair.key.empty() || pair.key.find('=') != std::string::npos)
        reject(pair.where, fmt::format("'{}' cannot name a variable", pair.key));
      process.environment.emplace_back(pair.key, pair.value.IsNull() ? "" : word_of(pair));
    }
  }
  if (const Entry* server = field(fields, "server"))
    process.is_server = server->choice({"false", "true", "no", "yes"}, "true or false") % 2;
  if (const Entry* awaited = field(fields, "wait"); awaited && !awaited->value.IsNull()) {
    for (const Entry& item : one_or_more(*awaited))
      process.awaited.push_back(read_condition(item, std::span(names).first(index)));
  }
  if (const Entry* kill = field(fields, "kill")) {
    process.kill_at = read_condition(*kill, names);
    if (process.kill_at->kind == Condition::Kind::service)
      reject(kill->where, "kill takes exit:NAME or output:NAME:TEXT");
  }
  return process;
}

Plan read_plan(const std::string& text) {
  const Entry top = yaml::read_top(text, "cluster file", 1, "`processes:`");
  const Fields fields = top.fields({"version", "timeout", "processes"});
  Plan plan;
  if (const Entry* timeout = field(fields, "timeout")) {
    const auto limit = parse_duration(timeout->text());
    if (!limit) reject(timeout->where, duration_problem(timeout->text()));
    plan.timeout = *limit;
  }
  if (!field(fields, "processes")) reject(top.where, "the file has no `processes:`");
  const Entry& list = fields.at("processes");
  const std::vector<Entry> items = list.items();
  if (items.empty() || items.size() > most_processes)
    reject(list.where, fmt::format("there must be from 1 to {} processes", most_processes));

  std::vector<Fields> described;
  Words names;
  for (const Entry& item : items) {
    const Fields& own = described.emplace_back(item.fields(
        {"name", "command", "node", "side", "environment", "options", "server", "wait", "kill"}));
    if (!field(own, "name")) reject(item.where, "this process has no name");
    const Entry& name = own.at("name");
    if (name.text().find(':') != std::string::npos)
      reject(name.where, "a name cannot have a colon");
    if (const auto earlier = std::ranges::find(names, name.text()); earlier != names.end()) {
      reject(name.where, fmt::format("the process on line {} has this name too",
                                     items[earlier - names.begin()].where.line + 1));
    }
    names.push_back(name.text());
  }
  for (size_t index = 0; index < items.size(); ++index)
    plan.processes.push_back(read_process(items[index], described[index], names, index));
  return plan;
}

}  // namespace

Plan Plan::load(const std::string& path) try {
  Plan plan = read_plan(read_text_file(path));
  // One from a pipe has no folder of its own.
  const bool has_folder = std::filesystem::is_regular_file(path) && !path.starts_with("/dev/std") &&
                          !path.starts_with("/dev/fd/");
  plan.folder = has_folder ? std::filesystem::absolute(path).parent_path() : ".";
  return plan;
} catch (const YAML::Exception& error) {
  throw std::runtime_error(yaml::explain(path, error));
}

}  // namespace softdpu::command::up

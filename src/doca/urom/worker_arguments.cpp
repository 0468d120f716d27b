// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/worker_arguments.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace softdpu::urom {

std::vector<std::string> WorkerArguments::words() const {
  std::vector<std::string> all{wrapped ? "--serve-wrapped" : "--serve", std::to_string(ticket),
                               std::to_string(id), std::to_string(log_level),
                               std::to_string(sdk_log_level)};
  for (const Plugin& plugin : plugins) all.push_back(fmt::format("{}:{}", plugin.path, plugin.id));
  return all;
}

std::optional<WorkerArguments> WorkerArguments::parse(const std::vector<std::string>& words) try {
  size_t next = 0;
  WorkerArguments arguments;
  arguments.wrapped = words.at(next++) == "--serve-wrapped";
  arguments.ticket = std::stoull(words.at(next++));
  arguments.id = std::stoull(words.at(next++));
  arguments.log_level = std::stoul(words.at(next++));
  arguments.sdk_log_level = std::stoul(words.at(next++));
  do {
    const std::string& word = words.at(next++);
    const size_t colon = word.rfind(':');
    arguments.plugins.push_back({word.substr(0, colon), std::stoull(word.substr(colon + 1))});
  } while (next < words.size());
  return arguments.words() == words ? std::optional(arguments) : std::nullopt;
} catch (const std::logic_error&) {  // a word is missing, or is no number
  return std::nullopt;
}

}  // namespace softdpu::urom

// SPDX-License-Identifier: Apache-2.0
// Finds the commands by looking, so that a new one cannot go without --help and --version.

#include <sstream>

#include "launcher.hpp"

namespace softdpu::test {
namespace {

Words followed_by(Words words, const std::string& last) {
  words.push_back(last);
  return words;
}

/// The lines after the first that begins with `heading`, up to an empty one.
Words lines_under(const std::string& heading, const std::string& text) {
  std::istringstream stream(text);
  std::string line;
  while (std::getline(stream, line) && !line.starts_with(heading)) continue;
  Words lines;
  while (std::getline(stream, line) && !line.empty()) lines.push_back(line);
  return lines;
}

/// The first word of each line that is indented by two spaces, as far as one of `ends`.
Words listed_names(const Words& lines, const char* ends) {
  Words names;
  for (const std::string& line : lines) {
    if (line.find_first_not_of(' ') != 2) continue;
    names.push_back(line.substr(2, line.find_first_of(ends, 2) - 2));
  }
  return names;
}

/// `typed` is how the example must spell the command. Returns the help.
std::string expect_help_and_version(const Words& command, const std::string& typed) {
  SCOPED_TRACE(typed);
  const Outcome help = run(followed_by(command, "--help"));
  EXPECT_EQ(help.status, 0) << help.err;
  const size_t example = help.out.find("\nExample");
  EXPECT_NE(help.out.find(typed, example), std::string::npos) << "no example in:\n" << help.out;
  EXPECT_THAT(lines_under("Example", help.out), Not(testing::IsEmpty()));

  const Outcome version = run(followed_by(command, "--version"));
  EXPECT_EQ(version.status, 0) << version.err;
  EXPECT_THAT(version.out, ContainsRegex("^[^\n]*softdpu\\)? " SOFTDPU_VERSION "[^\n]*\n$"));
  return help.out;
}

void walk(const Words& command, const std::string& typed, Words& seen) {
  seen.push_back(typed);
  const std::string help = expect_help_and_version(command, typed);
  for (const std::string& name : listed_names(lines_under("Subcommands:", help), " ")) {
    walk(followed_by(command, name), std::string(typed).append(" ").append(name), seen);
  }
}

TEST(Help, EveryShippedCommandAndSubcommandHasAnExampleAndAVersion) {
  Words seen;
  for (const char* folder : {"/bin", "/tools"}) {
    for (const auto& entry : std::filesystem::directory_iterator(sdk + folder)) {
      const std::string name = entry.path().filename();
      // softdpu-NAME is what `softdpu NAME` runs, and is reached that way.
      if (!name.starts_with("softdpu-")) walk({entry.path()}, name, seen);
    }
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"softdpu doctor", "softdpu nvmf serve", "dpacc"}));
}

TEST(Help, EveryCommandOfDevHasAnExampleAndAVersion) {
  const std::string dev = SOFTDPU_SOURCE_DIR "/dev";
  // A command that ignored --help would start its work, so it finds no tools to work with.
  ASSERT_EQ(shell("for tool in bash cat dirname sed; do ln -sf $(command -v $tool) .; done").status,
            0);
  const Words start{"env", "PATH=" + scratch().string(), dev};
  const std::string help = expect_help_and_version(start, "./dev ");
  const Words commands = listed_names(lines_under("case $command in", read_file(dev)), " )");
  EXPECT_THAT(commands, testing::IsSupersetOf({"demo", "install"}));
  for (const std::string& name : commands) {
    if (name == "*" || name == "help" || name.starts_with('-')) continue;
    EXPECT_THAT(listed_names(lines_under("Commands:", help), " "), testing::Contains(name));
    expect_help_and_version(followed_by(start, name), "./dev " + name);
  }
}

}  // namespace
}  // namespace softdpu::test

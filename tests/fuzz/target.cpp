// SPDX-License-Identifier: Apache-2.0
#include "fuzz/target.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/api/rules.hpp"
#include "base/util/hash.hpp"
#include "support/broken_rules.hpp"
#include "support/command.hpp"

#ifdef SOFTDPU_LIBFUZZER
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*run)(const uint8_t*, size_t));
#endif

namespace softdpu::test {
namespace {

bool run_once(const Target& target, std::string_view input) {
  const std::vector<char> exact(input.begin(), input.end());  // so that ASan sees its end
  const bool accepted = target.run(Input({exact.data(), exact.size()}));
  INVARIANT(!testing::Test::HasFailure());
  for (std::string rule; !(rule = take_broken_rule()).empty();) {
    INVARIANT(rule != rules::nothing_unexpected.id);
  }
  return accepted;
}

Words named_paths() {
  Words words = testing::internal::GetArgvs();
  words.erase(words.begin());
  std::erase_if(words, [](const std::string& word) { return word.starts_with('-'); });
  return words;
}

Inputs known_inputs(const Target& target) {
  Inputs all = target.seeds;
  all.insert(all.end(), target.finds.begin(), target.finds.end());
  return all;
}

#ifdef SOFTDPU_LIBFUZZER

void explore(const Target& target) {
  if (const Words paths = named_paths();
      !paths.empty() && std::filesystem::is_directory(paths[0])) {
    int count = 0;
    for (const std::string& input : known_inputs(target)) {
      write_file(paths[0] + "/seed-" + std::to_string(++count), input);
    }
  }
  Words words = testing::internal::GetArgvs();
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  int argc = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  char** argv = pointers.data();
  static const Target& explored = target;
  LLVMFuzzerRunDriver(&argc, &argv, [](const uint8_t* bytes, size_t size) {
    run_once(explored, {reinterpret_cast<const char*>(bytes), size});
    return 0;
  });
}

#else

/// Makes the same changes on every run and machine.
class Mutator {
 public:
  explicit Mutator(Inputs known) : known_(std::move(known)) {}

  std::string next() {
    std::string input = any_known();
    for (size_t changes = 1 + below(4); changes > 0 && !input.empty(); --changes) change(input);
    return input;
  }

 private:
  size_t below(size_t limit) { return scramble(0, ++draws_) % limit; }
  const std::string& any_known() { return known_[below(known_.size())]; }

  void change(std::string& input) {
    const size_t at = below(input.size());
    const std::string& other = any_known();
    const std::string piece = other.substr(below(other.size() + 1), 1 + below(64));
    switch (below(8)) {
      case 0: input.erase(at, 1 + below(16)); break;
      case 1: input.insert(at, piece); break;
      case 2: input.replace(at, piece.size(), piece); break;
      case 3: input[at] = below(2) ? '\xff' : '\0'; break;
      case 4: input[at] = static_cast<char>(below(256)); break;
      default: input[at] ^= static_cast<char>(1 << below(8));
    }
  }

  Inputs known_;
  uint64_t draws_ = 0;
};

void replay(const Target& target) {
  if (const Words paths = named_paths(); !paths.empty()) {
    for (const std::string& path : paths) run_once(target, read_file(path));
    return;
  }
  // A crash leaves the scratch folder behind.
  std::printf("after a crash, its input is in %s\n", file_holding(Input(""), "last").c_str());
  std::fflush(stdout);
  const auto run = [&](const std::string& input) {
    file_holding(Input(input), "last");
    return run_once(target, input);
  };
  for (size_t seed = 0; seed < target.seeds.size(); ++seed) {
    ASSERT_TRUE(run(target.seeds[seed])) << "seed " << seed << " was refused";
  }
  for (const std::string& find : target.finds) run(find);
  Mutator mutator(known_inputs(target));
  const char* wanted = std::getenv("SOFTDPU_TEST_MUTATIONS");
  for (int left = wanted ? std::stoi(wanted) : target.mutations; left > 0; --left) {
    run(mutator.next());
  }
}

#endif

}  // namespace

std::string file_holding(Input input, const char* name) {
  std::filesystem::remove(scratch() / name);  // ext4 takes a file that is overwritten to the disk
  return write_file(scratch() / name, std::string(input.rest()));
}

Fuzz::Fuzz() {
  setenv("SOFTDPU_REPEATS", "count", 1);  // printing a finding reads debug information
  setenv("SOFTDPU_SIDE", "both", 1);
}

void Fuzz::drive(const Target& target) {
#ifdef SOFTDPU_LIBFUZZER
  explore(target);
#else
  replay(target);
#endif
}

void invariant_broke(const char* file, int line, const char* invariant) {
  std::fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, invariant);
  std::fflush(nullptr);
  std::abort();
}

}  // namespace softdpu::test

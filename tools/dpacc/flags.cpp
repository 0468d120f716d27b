// SPDX-License-Identifier: Apache-2.0
#include "dpacc/flags.hpp"

#include <filesystem>
#include <initializer_list>
#include <regex>

#include "base/os/environment.hpp"

namespace softdpu::dpacc {
namespace {

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (word.starts_with(prefix)) return true;
  }
  return false;
}

Words flags_in_variable(const char* name) { return split_flags(environment_variable(name)); }

Words select(const Words& flags, std::initializer_list<std::string_view> prefixes) {
  Words selected;
  for (const std::string& flag : flags) {
    if (starts_with_any(flag, prefixes)) selected.push_back(flag);
  }
  return selected;
}

Words sanitizers_in(const Words& flags) { return select(flags, {"-fsanitize", "-fno-sanitize"}); }

Words coverage_in(const Words& flags) {
  return select(flags, {"--coverage", "-fprofile-arcs", "-ftest-coverage",
                        "-fprofile-instr-generate", "-fcoverage-mapping"});
}

/// Meson passes no flags to the scripts that call dpacc. While it first sets a build up, only its
/// log has the options.
bool meson_wants_coverage() {
  const std::filesystem::path root = environment_variable("MESON_BUILD_ROOT");
  const auto says = [&](const char* file, const char* pattern) {
    return std::filesystem::exists(root / file) &&
           std::regex_search(read_file(root / file), std::regex(pattern));
  };
  return says("meson-info/intro-buildoptions.json", R"("b_coverage", *"value": *true)") ||
         says("meson-logs/meson-log.txt", "Build Options:.*-Db_coverage=[Tt]rue");
}

/// Leaves out what only a cross compiler understands, and moves -MD and its relatives to `request`.
Words native_flags(const Options& options, DependencyRequest& request) {
  const Words& given = options.device_flags;
  Words kept;
  bool has_target = false;
  for (size_t at = 0; at < given.size(); ++at) {
    const std::string& flag = given[at];
    const auto value_after = [&](size_t name_size) {
      if (flag.size() > name_size) return flag.substr(name_size);
      if (++at == given.size()) fail("{} in --devicecc-options needs a value", flag);
      return given[at];
    };
    if (flag == "-MD" || flag == "-MMD" || flag == "-MP") {
      request.wanted |= flag != "-MP";
      request.flags.push_back(flag);
    } else if (flag.starts_with("-MF")) {
      request.file = value_after(3);
    } else if (starts_with_any(flag, {"-MT", "-MQ"})) {
      request.flags = request.flags + Words{flag.substr(0, 3), value_after(3)};
      has_target = true;
    } else if (flag == "-mllvm" || flag == "-target") {
      value_after(flag.size());
    } else if (!starts_with_any(flag, {"-m", "--target=", "-flto", "-nostdlib"})) {
      kept.push_back(flag);
    }
  }
  if (!has_target) request.flags = request.flags + Words{"-MQ", options.output};
  return kept;
}

/// Kernels poll memory that is not volatile, which works only while every pass of a loop loads it.
Words keep_loads_in_loops(CompilerFamily family) {
  if (family == CompilerFamily::clang) return {"-O0"};  // it has no finer switch
  return {"-fno-tree-loop-im",  "-fno-move-loop-invariants", "-fno-tree-pre",
          "-fno-tree-fre",      "-fno-tree-dominator-opts",  "-fno-gcse",
          "-fno-code-hoisting", "-fno-unswitch-loops",       "-fno-predictive-commoning"};
}

/// Makes a large frame meet the stack's guard page, which it could otherwise step over.
Words stay_on_the_stack([[maybe_unused]] CompilerFamily family) {
#ifndef __x86_64__
  if (family == CompilerFamily::clang) return {};  // only its latest versions can
#endif
  return {"-fstack-clash-protection"};
}

/// The card's compiler is clang. What only gcc objects to must not fail a -Werror build.
Words tolerate_clang_code() {
  Words flags{"-Wno-unknown-pragmas", "-Wno-psabi"};
  for (const char* warning :
       {"array-bounds", "attributes", "cast-function-type", "clobbered", "format-overflow",
        "format-truncation", "implicit-fallthrough", "maybe-uninitialized", "old-style-declaration",
        "stringop-overflow", "stringop-truncation", "type-limits"}) {
    flags.push_back(fmt::format("-Wno-error={}", warning));
  }
  return flags;
}

/// libsoftdpu stands in for DOCA's device libraries.
Words own_libraries(const Words& given) {
  Words kept;
  for (const std::string& flag : given) {
    if (!flag.starts_with("-ldoca_dpa_dev")) kept.push_back(flag);
  }
  return kept;
}

/// The code as it was written: without what we add for debugging, and without this compiler's
/// choices of what to inline or vectorise, which are not the card's.
Words for_inspection() {
  return {
      "-w",
      "-g",
      "-S",
      "-fstack-usage",
      "-fno-sanitize=all",
      "-fno-inline",
      "-fno-tree-vectorize",
      "-fno-tree-slp-vectorize",
#ifdef __x86_64__
      "-mno-red-zone"  // which a frame's size would leave out
#endif
  };
}

void add_hooks(Flags& flags, Hooks hooks) {
  flags.hooks = hooks;
  flags.device = flags.device + Words{"-U_FORTIFY_SOURCE", "-D__SOFTDPU_DPA_HOOKS__", "-include",
                                      sdk_folder() + "/include/softdpu/dpa_check.h"};
  flags.link.emplace_back("-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
}

/// Hands every access to the hooks, in place of any sanitizer's library that would want it.
void add_checks(Flags& flags, CompilerFamily family) {
  const Words displace{"-fno-sanitize=address,thread"};
  flags.device = flags.device + displace + Words{"-fsanitize=thread", "-D__SOFTDPU_DPA_CHECK__"} +
                 (family == CompilerFamily::gcc ? Words{"-Wno-tsan"} : Words{});
  flags.link = flags.link + displace + Words{"-Wl,--wrap=memcmp"};
  add_hooks(flags, Hooks::checks);
}

}  // namespace

bool Flags::announce_stores(CompilerFamily family) {
  const auto watches_memory = [](const std::string& flag) {
    return std::regex_search(flag, std::regex("^-fsanitize=.*(address|thread|memory)"));
  };
  if (std::ranges::any_of(device, watches_memory)) return false;
  device = device + Words{"-fsanitize=kernel-address", "-fsanitize-recover=kernel-address"};
  for (const std::string setting : {"asan-instrumentation-with-call-threshold=0",
                                    "asan-instrument-reads=0", "asan-stack=0", "asan-globals=0"}) {
    device = device + (family == CompilerFamily::gcc ? Words{"--param", setting}
                                                     : Words{"-mllvm", "-" + setting});
  }
  if (family == CompilerFamily::gcc) device.emplace_back("-U__SANITIZE_ADDRESS__");
  add_hooks(*this, Hooks::stores);
  return true;
}

Words Flags::coverage(const Options& options) {
  const Words given = coverage_in(flags_in_variable("CFLAGS") + options.host_flags +
                                  options.device_flags + flags_in_variable("SOFTDPU_DPACC_FLAGS"));
  if (given.empty() && !meson_wants_coverage()) return {};
  // Kernels run on many threads.
  return (given.empty() ? Words{"--coverage"} : given) + Words{"-fprofile-update=atomic"};
}

Flags Flags::translate(const Options& options, CompilerFamily family) {
  const Words include{"-I", sdk_folder() + "/include"};
  // With DWARF 5, the linker and addr2line of binutils 2.40 name the wrong file for a line.
  const Words defaults{
      "-gdwarf-4", "-fno-omit-frame-pointer", "-D__DPA__",    "-funsigned-char",
      "-fwrapv",   "-fno-strict-aliasing",    "-fno-builtin", "-fno-optimize-sibling-calls"};
  const Words for_the_image{"-fPIC", "-fvisibility=hidden", "-ffunction-sections"};

  Flags flags;
  const Words given = native_flags(options, flags.dependencies) + include;
  const Words overrides = flags_in_variable("SOFTDPU_DPACC_FLAGS") + for_the_image;
  const auto counts_lines = [](const std::string& flag) { return !coverage_in({flag}).empty(); };
  flags.inspection = defaults + given + overrides + for_inspection();
  std::erase_if(flags.inspection, counts_lines);
  flags.device = defaults + coverage(options) +
                 sanitizers_in(flags_in_variable("CFLAGS") + options.host_flags) +
                 stay_on_the_stack(family) +
                 (family == CompilerFamily::gcc ? tolerate_clang_code() : Words{}) + given +
                 keep_loads_in_loops(family) + overrides;

  const Words sanitizers = sanitizers_in(flags.device);
  flags.sanitized = !sanitizers.empty();
  flags.link = sanitizers + select(flags.device, {"--coverage", "-fprofile-", "-Wl,"}) +
               own_libraries(options.device_libraries);
  // An instrumented image cannot load into a plain program. Instrumenting the host's part too
  // turns that mistake into a link error.
  flags.host = include + options.host_flags + sanitizers + Words{"-fPIC", "-fno-lto", "-w"};
  std::erase_if(flags.host, counts_lines);  // that part is all generated
  if (options.check) add_checks(flags, family);
  return flags;
}

}  // namespace softdpu::dpacc

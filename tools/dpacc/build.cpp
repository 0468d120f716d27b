// SPDX-License-Identifier: Apache-2.0
#include "dpacc/build.hpp"

#include <softdpu/dpa_check.h>
#include <softdpu/dpa_image.h>
#include <unistd.h>

#include <cstdio>

#include "base/os/environment.hpp"
#include "dpacc/attributes_blob.hpp"
#include "dpacc/card_limits.hpp"
#include "dpacc/entries.hpp"
#include "dpacc/flags.hpp"
#include "dpacc/generate.hpp"

namespace softdpu::dpacc {
namespace {

Words compiler_command(const Options& options) {
  const std::string_view chosen = environment_variable("SOFTDPU_DPACC_CC");
  const std::string given(chosen.empty() ? options.compiler : chosen);
  if (access(given.c_str(), X_OK) == 0) return {given};  // a path, perhaps with spaces
  Words command = split_flags(given);                    // such as "ccache gcc"
  if (command.empty()) fail("--hostcc names no compiler");
  return command;
}

std::optional<uint32_t> read_attributes(const std::string& path) {
  if (path.empty()) return std::nullopt;
  const auto features = attributes_blob::decode(read_file(path));
  if (!features) fail("'{}' was not made by softdpu's dpa-app-attributes2blob", path);
  return features;
}

/// Coverage tools need the objects' notes and the image, so those then stay beside the archive.
std::string folder_to_keep(const Options& options) {
  if (!options.keep_folder.empty() || Flags::coverage(options).empty()) return options.keep_folder;
  return options.output + ".coverage";
}

bool is_warning(const std::string& flag) {
  return flag.starts_with("-W") && flag.find(',') == std::string::npos;
}

bool takes_external_pointer(const Assembly& code) {
  return std::ranges::any_of(code.functions, [](const Assembly::Function& function) {
    return std::ranges::count(function.callees, "doca_dpa_dev_mmap_get_external_ptr") != 0;
  });
}

Words define_annotations(std::string_view global, std::string_view rpc) {
  return {fmt::format("-D__dpa_global__={}", global), fmt::format("-D__dpa_rpc__={}", rpc)};
}

/// One run of dpacc. Each source is first compiled just as it is, and only that step's messages are
/// shown; so they appear once, and speak of the user's lines alone.
class Build {
 public:
  explicit Build(const Options& options)
      : options_(options),
        attributes_(read_attributes(options.attributes_blob)),
        work_(folder_to_keep(options)),
        compiler_(compiler_command(options)),
        family_(identify_compiler()),
        flags_(Flags::translate(options, family_)) {
    drop_unknown_warnings();
    std::erase_if(flags_.inspection, is_warning);
  }

  void make_archive() {
    compile_sources();
    const std::vector<Entry> entries = find_entries(preprocess_sources());
    if (entries.empty()) {
      fmt::print(stderr, "dpacc: warning: no function is marked __dpa_global__ or __dpa_rpc__\n");
    }
    const std::vector<Assembly> code = inspect_sources();
    warn_of_card_limits(code, options_.allowed_rules);
    const bool flags_changed =
        std::ranges::any_of(code, takes_external_pointer) && flags_.announce_stores(family_);
    add_callers(entries, flags_changed);
    const std::string image = link_image(entries);
    const std::string host = compile_generated(
        "host", generate::host_part(entries, options_.app_name, image, attributes_), flags_.host);

    const std::string archive = work_file("host.a");
    unlink(archive.c_str());
    run_quietly({"ar", "rcsD", archive, host}, "cannot make the archive");
    if (flags_.dependencies.wanted) write_dependencies();
    replace_file(options_.output, read_file(archive));
  }

 private:
  std::string work_file(std::string_view name) const {
    return fmt::format("{}/{}.{}", work_.path(), options_.app_name, name);
  }
  /// Numbered, as sources in different folders may share a name.
  std::string work_file(size_t source, std::string_view extension) const {
    return work_file(fmt::format("{}.{}.{}", source, stem_of(options_.sources[source]), extension));
  }
  std::string log() const { return work_file("log"); }

  bool execute(const Words& command, const std::string& log = {}) const {
    if (options_.verbose) {
      for (const std::string& word : command) {
        fmt::print(stderr, fmt::runtime(word.find(' ') == std::string::npos ? " {}" : " '{}'"),
                   word);
      }
      fmt::print(stderr, "\n");
    }
    return run(command, log);
  }

  /// Shows the command's messages only if it fails.
  void run_quietly(const Words& command, std::string_view failure) const {
    if (execute(command, log())) return;
    fmt::print(stderr, "{}", read_file(log()));
    fail("{}", failure);
  }

  Words list_macros(const Words& flags = {}) const {
    return compiler_ + flags + Words{"-dM", "-E", "-x", "c", "/dev/null"};
  }

  CompilerFamily identify_compiler() const {
    run_quietly(list_macros(), fmt::format("'{}' does not work as a C compiler", compiler_[0]));
    const bool clang = read_file(log()).find("__clang__") != std::string::npos;
    return clang ? CompilerFamily::clang : CompilerFamily::gcc;
  }

  /// The flags may name warnings that the card's compiler has and this one lacks.
  void drop_unknown_warnings() {
    const auto accepts = [&](const Words& flags) {
      const Words strict = family_ == CompilerFamily::clang ? Words{"-Werror"} : Words{};
      return execute(list_macros(strict + flags), log());
    };
    Words warnings;
    for (const std::string& flag : flags_.device) {
      if (is_warning(flag)) warnings.push_back(flag);
    }
    if (accepts(warnings)) return;
    std::erase_if(flags_.device, [&](const std::string& flag) {
      if (!is_warning(flag) || accepts({"-Wall", flag})) return false;
      fmt::print(stderr, "dpacc: note: ignoring {}, which {} lacks\n", flag, compiler_.back());
      return true;
    });
  }

  void compile_sources() const {
    const DependencyRequest& dependencies = flags_.dependencies;
    std::string failed;
    for (size_t source = 0; source < options_.sources.size(); ++source) {
      Words command = compiler_ + flags_.device + define_annotations("", "") +
                      Words{"-c", options_.sources[source], "-o", work_file(source, "o")};
      if (dependencies.wanted) {
        command = command + dependencies.flags + Words{"-MF", work_file(source, "deps")};
      }
      if (!execute(command)) failed += (failed.empty() ? "" : ", ") + options_.sources[source];
    }
    if (!failed.empty()) fail("cannot compile {}", failed);
  }

  Words preprocess_sources() const {
    Words texts;
    for (size_t source = 0; source < options_.sources.size(); ++source) {
      const std::string& path = options_.sources[source];
      run_quietly(compiler_ + flags_.device + define_annotations(global_marker, rpc_marker) +
                      Words{"-w", "-E", path, "-o", work_file(source, "i")},
                  "cannot preprocess " + path);
      texts.push_back(read_file(work_file(source, "i")));
    }
    return texts;
  }

  std::vector<Assembly> inspect_sources() const {
    std::vector<Assembly> inspected;
    for (size_t source = 0; source < options_.sources.size(); ++source) {
      const std::string& path = options_.sources[source];
      const std::string code = work_file(source, "s"), frames = work_file(source, "su");
      write_file(frames, "");  // clang writes none for a source without functions
      run_quietly(
          compiler_ + flags_.inspection + define_annotations("", "") + Words{path, "-o", code},
          "cannot inspect " + path);
      inspected.push_back(Assembly::read(read_file(code), read_file(frames)));
    }
    return inspected;
  }

  /// Keeps a temporary folder's name out of the output, so that a build can be reproduced.
  Words hide_work_folder() const {
    if (!work_.is_temporary()) return {};
    return {fmt::format("-ffile-prefix-map={}=dpacc-generated", work_.path())};
  }

  /// Compiles again each source that has entries, or all, with the entries' callers after it.
  void add_callers(const std::vector<Entry>& entries, bool all) const {
    for (size_t source = 0; source < options_.sources.size(); ++source) {
      const std::string callers = generate::entry_callers(entries, source);
      if (callers.empty() && !all) continue;
      const std::string& path = options_.sources[source];
      write_file(work_file(source, "c"), callers);
      run_quietly(compiler_ + flags_.device + define_annotations("", "") + hide_work_folder() +
                      Words{"-w", "-include", path, "-c", work_file(source, "c"), "-o",
                            work_file(source, "o")},
                  "cannot call the entries of " + path);
    }
  }

  std::string compile_generated(const std::string& name, const std::string& text,
                                const Words& flags) const {
    const std::string source = work_file(name + ".c");
    std::string object = work_file(name + ".o");
    write_file(source, text);
    run_quietly(compiler_ + flags + hide_work_folder() + Words{"-c", source, "-o", object},
                fmt::format("cannot compile the {} part of the app", name));
    return object;
  }

  std::string link_image(const std::vector<Entry>& entries) const {
    const std::string sdk = sdk_folder();
    Words inputs{compile_generated("table", generate::image_table(entries),
                                   {"-fPIC", "-ffunction-sections", "-I", sdk + "/include"})};
    for (size_t source = 0; source < options_.sources.size(); ++source) {
      inputs.push_back(work_file(source, "o"));
    }
    if (flags_.hooks != Hooks::none) {
      inputs.push_back(compile_generated("hooks", source_of(flags_.hooks),
                                         {"-O2", "-w", "-fPIC", "-fvisibility=hidden",
                                          "-ffunction-sections", "-I", sdk + "/include"}));
    }
    inputs = inputs + flags_.link +
             Words{"-Wl,--gc-sections,--as-needed", sdk + "/lib/libsoftdpu.so", "-lm"};

    std::string image = work_file("image.so");
    const std::string exports = work_file("exports");
    write_file(exports, fmt::format("{{ global: {}; {} local: *; }};\n", SOFTDPU_DPA_IMAGE_SYMBOL,
                                    options_.check ? SOFTDPU_DPA_CHECKED_SYMBOL ";" : ""));
    Words shared{"-shared", "-Wl,-Bsymbolic,--build-id", "-Xlinker", "--version-script=" + exports};
    constexpr std::string_view failure = "cannot link the device code";
    if (family_ == CompilerFamily::clang && flags_.sanitized && !options_.check) {
      // clang links a sanitizer's library only into programs, so only they reveal what is missing.
      run_quietly(compiler_ + inputs +
                      Words{"-Wl,--defsym=main=" SOFTDPU_DPA_IMAGE_SYMBOL,
                            "-Wl,--allow-shlib-undefined", "-o", work_file("check")},
                  failure);
    } else {
      shared.emplace_back("-Wl,-z,defs");
    }
    run_quietly(compiler_ + shared + inputs + Words{"-o", image}, failure);
    return image;
  }

  void write_dependencies() const {
    const std::string folder =
        options_.keep_folder.empty() ? folder_of(options_.output) : options_.keep_folder;
    const auto file_for = [&](size_t source) {
      const std::string& named = flags_.dependencies.file;
      return named.empty() ? fmt::format("{}/{}.d", folder, stem_of(options_.sources[source]))
                           : named;
    };
    for (size_t source = 0; source < options_.sources.size(); ++source) {
      std::string rules;
      for (size_t sharer = 0; sharer < options_.sources.size(); ++sharer) {
        if (file_for(sharer) == file_for(source)) rules += read_file(work_file(sharer, "deps"));
      }
      replace_file(file_for(source), rules);
    }
  }

  const Options& options_;
  std::optional<uint32_t> attributes_;
  WorkFolder work_;
  Words compiler_;
  CompilerFamily family_;
  Flags flags_;
};

}  // namespace

void build(const Options& options) { Build(options).make_archive(); }

}  // namespace softdpu::dpacc

// SPDX-License-Identifier: Apache-2.0
#include "base/check/symbols/stack.hpp"

#include <fmt/format.h>
#include <unwind.h>

#include <algorithm>
#include <string_view>

#include "base/check/symbols/modules.hpp"

namespace softdpu {
namespace {

/// Calls `visit(address, interrupted)` for each frame until it returns false.
template <class Visit>
void unwind(Visit visit) {
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        int interrupted = 0;
        const uintptr_t resumes_at = _Unwind_GetIPInfo(frame, &interrupted);
        if (resumes_at == 0) return _URC_END_OF_STACK;
        const CodeAddress address{interrupted ? resumes_at : resumes_at - 1};
        const bool more = (*static_cast<Visit*>(data))(address, interrupted != 0);
        return more ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &visit);
}

struct Interruption {
  uintptr_t instruction;
  bool in_no_code;       // it was the fetch of the instruction that faulted
  uintptr_t returns_to;  // if so
};

Interruption interruption_of(const mcontext_t& registers) {
#if defined(__x86_64__)
  const auto instruction = static_cast<uintptr_t>(registers.gregs[REG_RIP]);
  constexpr greg_t page_fault = 14, protection_fault = 13;
  const greg_t trap = registers.gregs[REG_TRAPNO];
  const bool in_no_code =
      (trap == page_fault && registers.gregs[REG_CR2] == registers.gregs[REG_RIP]) ||
      (trap == protection_fault && instruction >> 56 != 0);
  const auto* top = reinterpret_cast<const uintptr_t*>(registers.gregs[REG_RSP]);
  return {instruction, in_no_code, in_no_code ? *top : 0};
#elif defined(__aarch64__)
  const bool misaligned = registers.pc % 4 != 0;  // for which the kernel gives no fault address
  return {registers.pc, misaligned || registers.fault_address == registers.pc, registers.regs[30]};
#endif
}

bool in_inline_header(const Frame& frame) {
  const std::string_view function = frame.function, file = frame.file;
  if (file.empty()) {
    return function.starts_with("ibv_") || function.starts_with("doca_dpa_dev_buf_");
  }
  if (!file.ends_with(".h")) return false;
  const std::string_view name = file_name(file);
  return (name.starts_with("doca_") && function.starts_with("doca_")) || name == "dpaintrin.h" ||
         file.ends_with("infiniband/verbs.h") || file.ends_with("rdma/rdma_verbs.h") ||
         file.ends_with("rdma/rdma_cma.h");
}

}  // namespace

Stack Stack::current() noexcept {
  Stack stack;
  unwind([&](CodeAddress address, bool) {
    stack.push(address);
    return stack.size_ < capacity;
  });
  return stack;
}

Stack Stack::interrupted(const ucontext_t& context) noexcept {
  const Interruption at = interruption_of(context.uc_mcontext);
  const CodeAddress first{at.instruction};
  Stack stack(first);
  // The unwinder would fault in its turn, on reading the instruction.
  if (at.in_no_code) {
    if (at.returns_to != 0) stack.push(CodeAddress{at.returns_to - 1});
    return stack;
  }
  bool past_handler = false;
  unwind([&](CodeAddress address, bool was_interrupted) {
    if (past_handler) stack.push(address);
    past_handler |= was_interrupted && address == first;
    return stack.size_ < capacity;
  });
  return stack;
}

Stack Stack::of_program(size_t depth) noexcept {
  Stack stack;
  unwind([&](CodeAddress address, bool) {
    if (is_programs(address)) stack.push(address);
    return stack.size_ < std::min(depth, capacity);
  });
  return stack;
}

bool is_programs(CodeAddress address) noexcept {
  return address != CodeAddress::none && !in_runtime_module(address);
}

bool in_signal_handler() noexcept {
  bool found = false;
  unwind([&](CodeAddress, bool interrupted) { return !(found = interrupted); });
  return found;
}

CodeAddress program_caller() noexcept {
  const Stack stack = Stack::of_program(1);
  return stack.empty() ? CodeAddress::none : stack.addresses().front();
}

std::string Frame::text() const {
  const std::string place = !file.empty()    ? fmt::format("{}:{}", file, line)
                            : module.empty() ? fmt::format("{:#x}", offset)
                                             : fmt::format("{}+{:#x}", file_name(module), offset);
  return function.empty() ? place : fmt::format("{} ({})", function, place);
}

/// The callers and hooks that dpacc adds to an app.
static bool is_dpaccs(const Frame& frame) {
  return frame.function.starts_with("__softdpu_") || frame.function.starts_with("__tsan_") ||
         frame.function.starts_with("__wrap_mem");
}

std::vector<Frame> program_frames(const Stack& stack) {
  std::vector<Frame> frames, in_headers;
  for (const CodeAddress address : stack.addresses()) {
    if (!is_programs(address)) continue;
    for (Frame& frame : describe(address)) {
      const bool last = frame.function == "main";
      if (frame.function == "_start" || is_dpaccs(frame)) continue;
      (in_inline_header(frame) ? in_headers : frames).push_back(std::move(frame));
      if (last) return frames;
    }
  }
  return frames.empty() ? in_headers : frames;
}

}  // namespace softdpu

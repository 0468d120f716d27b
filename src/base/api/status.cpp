// SPDX-License-Identifier: Apache-2.0
#include "base/api/status.hpp"

#include <array>
#include <cerrno>
#include <system_error>

namespace softdpu {
namespace {

struct ErrorText {
  const char* name;
  const char* description;
};

constexpr std::array<ErrorText, DOCA_ERROR_SKIPPED + 1> error_texts{{
    {"DOCA_SUCCESS", "Success"},
    {"DOCA_ERROR_UNKNOWN", "Failed for an unknown reason"},
    {"DOCA_ERROR_NOT_PERMITTED", "Not permitted"},
    {"DOCA_ERROR_IN_USE", "Still in use"},
    {"DOCA_ERROR_NOT_SUPPORTED", "Not supported"},
    {"DOCA_ERROR_AGAIN", "Not possible now; try again"},
    {"DOCA_ERROR_INVALID_VALUE", "Invalid argument"},
    {"DOCA_ERROR_NO_MEMORY", "Out of memory, or the pool is used up"},
    {"DOCA_ERROR_INITIALIZATION", "Set-up failed"},
    {"DOCA_ERROR_TIME_OUT", "Timed out"},
    {"DOCA_ERROR_SHUTDOWN", "Shutting down"},
    {"DOCA_ERROR_CONNECTION_RESET", "The peer reset the connection"},
    {"DOCA_ERROR_CONNECTION_ABORTED", "The connection was aborted"},
    {"DOCA_ERROR_CONNECTION_INPROGRESS", "Still connecting"},
    {"DOCA_ERROR_NOT_CONNECTED", "Not connected"},
    {"DOCA_ERROR_NO_LOCK", "The lock could not be taken"},
    {"DOCA_ERROR_NOT_FOUND", "Not found"},
    {"DOCA_ERROR_IO_FAILED", "The transfer failed"},
    {"DOCA_ERROR_BAD_STATE", "Not allowed in this state"},
    {"DOCA_ERROR_UNSUPPORTED_VERSION", "Version not supported"},
    {"DOCA_ERROR_OPERATING_SYSTEM", "A system call failed"},
    {"DOCA_ERROR_DRIVER", "The device refused"},
    {"DOCA_ERROR_UNEXPECTED", "Something unexpected happened"},
    {"DOCA_ERROR_ALREADY_EXIST", "Already exists"},
    {"DOCA_ERROR_FULL", "No room left"},
    {"DOCA_ERROR_EMPTY", "Nothing left"},
    {"DOCA_ERROR_IN_PROGRESS", "Begun, but not finished yet"},
    {"DOCA_ERROR_TOO_BIG", "Too big"},
    {"DOCA_ERROR_AUTHENTICATION", "Authentication failed"},
    {"DOCA_ERROR_BAD_CONFIG", "Invalid configuration"},
    {"DOCA_ERROR_SKIPPED", "Skipped"},
}};

ErrorText text_of(doca_error_t code) {
  const auto index = static_cast<size_t>(code);
  if (index < error_texts.size()) return error_texts[index];
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

Status::Status(doca_error_t code, Breach breach)
    : word_(address_of(new Shared{code, std::move(breach)}) | has_breach |
            (code == DOCA_SUCCESS ? 0 : failed)) {}

void Status::share(uint64_t word) noexcept {
  shared(word).owners.fetch_add(1, std::memory_order_relaxed);
}

void Status::release(uint64_t word) noexcept {
  if (shared(word).owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete &shared(word);
}

Status Status::noting(std::string what, CodeAddress place) const {
  if (!breach()) return *this;
  Breach longer = *breach();
  longer.notes.push_back({std::move(what), place});
  return {code(), std::move(longer)};
}

const char* Failure::what() const noexcept {
  return status_.breach() ? status_.breach()->found.c_str() : error_description(status_.code());
}

void throw_errno(const std::string& doing) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot " + doing);
}

const char* error_name(doca_error_t code) { return text_of(code).name; }
const char* error_description(doca_error_t code) { return text_of(code).description; }

}  // namespace softdpu

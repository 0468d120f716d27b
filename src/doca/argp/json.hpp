// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <vector>

#include "base/api/status.hpp"

namespace softdpu::argp {

/// A JSON value that knows where it was written.
struct Json {
  enum class Type { null, boolean, number, string, array, object };

  Type type = Type::null;
  std::string key;    // if it is a member of an object
  std::string text;   // a scalar's
  std::string place;  // "file:line"
  std::vector<Json> children;

  /// Also takes comments and trailing commas, which DOCA programs' files are full of.
  static Result<Json> read(const std::string& path);
};

}  // namespace softdpu::argp

// SPDX-License-Identifier: Apache-2.0
#pragma once

/// Marks a definition that takes the place of another library's.
#define SOFTDPU_INTERPOSE extern "C" [[gnu::visibility("default")]]

/// The same, for a name that the headers may declare differently, redirect or wrap. In C++ the
/// function is called `instead_of_NAME`. Its body follows.
#define SOFTDPU_INTERPOSE_RENAMED(Result, name, parameters)                      \
  [[gnu::visibility("default")]] Result instead_of_##name parameters asm(#name); \
  Result instead_of_##name parameters

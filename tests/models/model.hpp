// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_error.h>

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace softdpu::test {

/// An operation's arguments, from 0 to 9999. It brings them into range itself, so that every
/// sequence of steps is valid, and stays so as RapidCheck shrinks it.
using Dice = std::array<uint32_t, 4>;

struct Step {
  size_t operation;
  Dice dice;
};

/// Gives `play` sequences of steps, and fails the test with the shortest for which it throws.
/// The seed is fixed, unless RC_PARAMS names another.
void check_sequences(const std::vector<const char*>& operation_names,
                     const std::function<void(const std::vector<Step>&)>& play);

template <class Model>
struct Operation {
  const char* name;
  void (Model::*apply)(Dice);
};

/// A Model holds the real thing beside a simple account of it. Each operation acts on both, and
/// `compare()` follows it. An operation that is listed twice is drawn twice as often.
template <class Model, size_t count>
void check_model(const Operation<Model> (&operations)[count]) {
  std::vector<const char*> names;
  for (const Operation<Model>& operation : operations) names.push_back(operation.name);
  check_sequences(names, [&](const std::vector<Step>& steps) {
    Model model;
    for (const Step& step : steps) {
      (model.*operations[step.operation].apply)(step.dice);
      model.compare();
    }
  });
}

void agree(uint64_t real, uint64_t modelled, const char* what, int line);

/// What a query of the API answers.
template <class Value, class Query, class Object>
Value ask(Query query, Object* object) {
  Value value{};
  agree(query(object, &value), DOCA_SUCCESS, "a query's code", __LINE__);
  return value;
}

}  // namespace softdpu::test

/// Throws unless the product and the model agree, on a number or a pointer.
#define AGREE(real, modelled) \
  ::softdpu::test::agree(uint64_t(real), uint64_t(modelled), #real, __LINE__)

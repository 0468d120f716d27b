// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <sstream>
#include <string>
#include <vector>

namespace softdpu {

/// As YAML::LoadAll(), which takes a stray comma after a document for an endless run of empty ones.
inline std::vector<YAML::Node> load_yaml_documents(const std::string& text) {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  struct ProgressCheck : YAML::EventHandler {
    void OnDocumentStart(Mark start) override {
      if (start.pos == last_start) throw YAML::ParserException(start, "stray punctuation");
      last_start = start.pos;
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
    void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}

    int last_start = -1;
  } check;
  std::istringstream stream(text);
  for (YAML::Parser parser(stream); parser.HandleNextDocument(check);) continue;
  return YAML::LoadAll(text);
}

}  // namespace softdpu

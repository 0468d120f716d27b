// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/api/object.hpp"
#include "doca/core/device/device.hpp"
#include "wire/custom_headers.hpp"

/// The objects with which a program describes headers of its own to the parser.
namespace softdpu::flow {

/// A doca_flow_custom_header.
struct DescribedHeader final : Object, wire::CustomHeader {
  static constexpr Kind kind{"custom header"};
  DescribedHeader() : Object(kind) {}
  Status prepare_destroy() const;
};

/// What doca_flow_definitions_add_field() calls a sampler's bits.
struct SamplerNames {
  std::string match_name, action_name, valid_name;
};

/// A doca_flow_custom_header_sampler.
struct HeaderSampler final : Object, wire::CustomHeader::Sampler {
  static constexpr Kind kind{"custom header sampler"};
  static Result<std::unique_ptr<HeaderSampler>> create(DescribedHeader& header);
  HeaderSampler(DescribedHeader& of, unsigned its_slot)
      : Object(kind), Sampler{its_slot, 0, 32}, header(of) {}

  /// They last until the process ends.
  const SamplerNames& names() const;

  const Ref<DescribedHeader> header;
};

/// A doca_flow_custom_header_graph_arc.
struct HeaderArc final : Object {
  static constexpr Kind kind{"custom header arc"};

  HeaderArc() : Object(kind) {}

  std::optional<wire::CustomHeader::Arc> source;
  Ref<DescribedHeader> destination;
};

/// A doca_flow_custom_header_graph.
class HeaderGraph final : public Object {
 public:
  static constexpr Kind kind{"custom header graph"};
  HeaderGraph() : Object(kind) {}

  std::unique_ptr<HeaderArc> add_arc();
  Status bind(const core::Device& device);
  void unbind();
  Status prepare_destroy() const;

 private:
  wire::CustomHeaders headers() const;

  std::vector<Ref<HeaderArc>> arcs_;
  bool is_bound_ = false;
};

}  // namespace softdpu::flow

// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/forwards.hpp"

#include "doca/flow/api/handles.hpp"
#include "doca/flow/api/resource_configs.hpp"

namespace softdpu::flow {
namespace {

Forward into_pipe(doca_flow_pipe* handle, std::optional<Pipe::Type> type) {
  Pipe* const pipe = handles::find<Pipe>(to_handle(handle));
  if (!pipe) throw Failure(handles::explain(to_handle(handle), Pipe::kind));
  if (type ? pipe->shape.type != type : pipe->shape.type == Pipe::Type::ordered_list)
    refuse(rules::flow_value_is_valid, "the type of the forward does not suit {}, whose type is {}",
           pipe->title(), pipe->type_name());
  return pipe->entrance();
}

}  // namespace

bool is_changeable(const doca_flow_fwd* forward) {
  switch (forward ? forward->type : DOCA_FLOW_FWD_NONE) {
    case DOCA_FLOW_FWD_PORT: return is_left_open(forward->port_id);
    case DOCA_FLOW_FWD_PIPE: return !forward->next_pipe;
    case DOCA_FLOW_FWD_HASH_PIPE:
      return !forward->hash_pipe.pipe || is_left_open(number_in(forward->hash_pipe.algorithm));
    case DOCA_FLOW_FWD_ORDERED_LIST_PIPE:
      return !forward->ordered_list_pipe.pipe || is_left_open(forward->ordered_list_pipe.idx);
    case DOCA_FLOW_FWD_RSS:
      return forward->rss_type == DOCA_FLOW_RESOURCE_TYPE_SHARED
                 ? is_left_open(forward->shared_rss_id)
                 : forward->rss.nr_queues == -1;
    case DOCA_FLOW_FWD_DROP:
    case DOCA_FLOW_FWD_TARGET: return false;
    default: return true;
  }
}

Forward forward_of(Port& port, const doca_flow_fwd* forward) {
  Forward made;
  switch (forward ? forward->type : DOCA_FLOW_FWD_NONE) {
    case DOCA_FLOW_FWD_NONE: break;
    case DOCA_FLOW_FWD_DROP: return {Forward::To::drop};
    case DOCA_FLOW_FWD_TARGET: return {Forward::To::kernel};
    case DOCA_FLOW_FWD_PIPE: return into_pipe(forward->next_pipe, std::nullopt);
    case DOCA_FLOW_FWD_PORT:
      if (!port.pipeline.port(forward->port_id))
        refuse(rules::flow_value_is_valid, "the forward is to port {}, which has not been started",
               forward->port_id);
      return {.to = Forward::To::port, .number = forward->port_id};
    case DOCA_FLOW_FWD_RSS:
      return {.to = Forward::To::rss,
              .number = forward->rss_type == DOCA_FLOW_RESOURCE_TYPE_SHARED
                            ? port.pipeline.number_of(
                                  shared_resource(port, ResourceType::rss, forward->shared_rss_id))
                            : port.pipeline.number_of(rss_of(forward->rss, port.pipeline.rss_key))};
    case DOCA_FLOW_FWD_ORDERED_LIST_PIPE:
      made = into_pipe(forward->ordered_list_pipe.pipe, Pipe::Type::ordered_list);
      made.number = forward->ordered_list_pipe.idx;
      break;
    case DOCA_FLOW_FWD_HASH_PIPE:
      made = into_pipe(forward->hash_pipe.pipe, Pipe::Type::hash);
      if (const uint32_t algorithm = number_in(forward->hash_pipe.algorithm); algorithm != 0) {
        if (!std::has_single_bit(algorithm) || (algorithm & made.pipe.get()->shape.spreads) == 0)
          refuse(rules::flow_value_is_valid, "{} was not made with the algorithm {:#x}",
                 made.pipe.get()->title(), algorithm);
        made.spread = static_cast<Spread>(std::countr_zero(algorithm));
      }
      break;
    default:
      refuse(rules::flow_value_is_valid, "the type of the forward is {}", number_in(forward->type));
  }
  return made;
}

}  // namespace softdpu::flow

#pragma once

#include "base/api/api.hpp"
#include "doca/core/device/device.hpp"

namespace softdpu::core {

/// Whole bodies for capability queries. Each checks the devinfo first.
///
///   return cap::limit(__func__, devinfo, size, dma::limits::max_buffer_size);
namespace cap {

/// For a query that answers by its return code.
doca_error_t supported(Call function, const doca_devinfo* devinfo, bool yes = true);
/// The same, for what only `card` has.
doca_error_t supported(Call function, const doca_devinfo* devinfo, Card card);

template <class Out>
doca_error_t value(Call function, const doca_devinfo* devinfo, Out* out,
                   std::type_identity_t<Out> answer) {
  return api::get(
      function, out, [answer](const DevInfo&) { return answer; }, devinfo);
}

template <class Out, class Value>
doca_error_t limit(Call function, const doca_devinfo* devinfo, Out* out,
                   const Limit<Value>& which) {
  return api::get(
      function, out, [&which](const DevInfo&) { return which.value(); }, devinfo);
}

}  // namespace cap

}  // namespace softdpu::core

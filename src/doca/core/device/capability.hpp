// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/api.hpp"
#include "doca/core/device/device.hpp"
#include "profile/card.hpp"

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
                   std::type_identity_t<Out> answer, Card card = Card::any) {
  const auto ask = [answer, card](const DevInfo&) -> Result<Out> {
    if (!offers_features_of(card)) return DOCA_ERROR_NOT_SUPPORTED;
    return answer;
  };
  return api::get(function, out, ask, devinfo);
}

template <class Out, class Value>
doca_error_t limit(Call function, const doca_devinfo* devinfo, Out* out, const Limit<Value>& which,
                   Card card = Card::any) {
  const auto ask = [&which, card](const DevInfo&) -> Result<Value> {
    if (!offers_features_of(card)) return DOCA_ERROR_NOT_SUPPORTED;
    return which.value();
  };
  return api::get(function, out, ask, devinfo);
}

}  // namespace cap

}  // namespace softdpu::core

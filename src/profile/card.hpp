// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/rules.hpp"
#include "base/api/settings.hpp"

namespace softdpu {

/// Whether this process may use what only `card` has. Without --card it may use everything.
inline bool offers_features_of(Card card) {
  return card == Card::any || settings().card == Card::any || settings().card == card;
}

/// `feature` completes "a BlueField-2 has no ...".
inline Status require_card(Card card, std::string_view feature) {
  if (offers_features_of(card)) return {};
  return misuse(rules::card_has_feature, "a {} has no {}; a {} has", card_name(settings().card),
                feature, card_name(card));
}

}  // namespace softdpu

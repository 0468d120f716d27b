// SPDX-License-Identifier: Apache-2.0
// The calls that set CT up, and those for its zones.

#include <arpa/inet.h>

#include "doca/flow/api/settings.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using TrackingConfig = Config<TrackingSettings>;
using MetaWords = std::array<uint32_t, wire::meta_word_count>;

constexpr const char* aging_plugins = "aging plugin for CT";

doca_error_t set_direction(Call function, doca_flow_ct_cfg* cfg, bool is_reply, bool is_inner,
                           const doca_flow_meta* zone_mask, const doca_flow_meta& modify_mask) {
  return configure<TrackingSettings>(function, cfg, [&](TrackingSettings& settings) {
    ConnectionTable::View view{is_inner ? wire::Layer::inner : wire::Layer::outer};
    const auto words = std::bit_cast<MetaWords>(zone_mask ? *zone_mask : doca_flow_meta{});
    for (unsigned word = 0; word < words.size(); ++word) {
      if (words[word] == 0) continue;
      if (view.zone_mask != 0)
        refuse(rules::flow_value_is_valid, "the zone mask has bits in more than one word");
      view.zone_word = word;
      view.zone_mask = words[word];
    }
    settings.views[is_reply] = view;
    settings.modify_masks[is_reply] = modify_mask;
    // Programs give this mask in either byte order, and get the whole mark.
    if (modify_mask.mark != 0) settings.modify_masks[is_reply].mark = UINT32_MAX;
  });
}

Status start_tracking(const TrackingConfig& config) {
  Library& library = Library::get();
  const Lock lock(pipes_mutex());
  if (library.tracking) return misuse(rules::flow_is_initialised, "CT is already initialised");
  if (!library.settings.pipeline.ports.empty())
    return misuse(rules::flow_is_initialised, "CT is initialised after a port has started");
  require_within("the number of queues", config.queues, 1, UINT16_MAX - library.settings.queues);
  library.tracking = config;
  return {};
}

ConnectionTable::View view_of(bool is_reply) {
  const Library& library = Library::get();
  if (!library.tracking) refuse(rules::flow_is_initialised, "CT is not initialised");
  return library.tracking->views[is_reply];
}

unsigned zone_shift(const ConnectionTable::View& view) {
  return std::countr_zero(ntohl(view.zone_mask)) % 32;
}

void set_zone(doca_flow_meta& meta, uint32_t zone, bool is_reply) {
  const ConnectionTable::View view = view_of(is_reply);
  auto words = std::bit_cast<MetaWords>(meta);
  uint32_t& word = words[view.zone_word];
  word = (word & ~view.zone_mask) | (htonl(zone << zone_shift(view)) & view.zone_mask);
  meta = std::bit_cast<doca_flow_meta>(words);
}

}  // namespace

doca_error_t doca_flow_ct_cap_is_dev_supported(const doca_devinfo* devinfo) {
  return api::call(
      __func__, [](const core::DevInfo&) {}, devinfo);
}

doca_error_t doca_flow_ct_cfg_create(doca_flow_ct_cfg** cfg) {
  return api::get(__func__, cfg, TrackingConfig::create);
}

doca_error_t doca_flow_ct_cfg_destroy(doca_flow_ct_cfg* cfg) {
  return api::destroy<TrackingConfig>(__func__, cfg);
}

doca_error_t doca_flow_ct_cfg_set_flags(doca_flow_ct_cfg* cfg, uint32_t flags) {
  return set(__func__, cfg, &TrackingSettings::flags, flags);
}

doca_error_t doca_flow_ct_cfg_set_queues(doca_flow_ct_cfg* cfg, uint32_t n_queues) {
  return set(__func__, cfg, &TrackingSettings::queues, n_queues);
}

doca_error_t doca_flow_ct_cfg_set_queue_depth(doca_flow_ct_cfg* cfg, uint32_t queue_depth) {
  return set(__func__, cfg, &TrackingSettings::queue_depth,
             queue_depth != 0 ? queue_depth : TrackingSettings{}.queue_depth);
}

doca_error_t doca_flow_ct_cfg_set_connections(doca_flow_ct_cfg* cfg, uint32_t n_ipv4,
                                              uint32_t n_ipv6, uint32_t n_total) {
  return configure<TrackingSettings>(__func__, cfg, [=](TrackingSettings& settings) {
    const uint64_t count = n_total != 0 ? n_total : uint64_t{n_ipv4} + n_ipv6;
    require_within("the number of connections", count, 1, UINT32_MAX);
    settings.connections = static_cast<uint32_t>(count);
  });
}

doca_error_t doca_flow_ct_cfg_set_user_actions(doca_flow_ct_cfg* cfg, uint32_t n_user_actions) {
  return set(__func__, cfg, &TrackingSettings::shared_actions, n_user_actions);
}

doca_error_t doca_flow_ct_cfg_set_entry_private_data_size(doca_flow_ct_cfg* cfg,
                                                          uint32_t entry_priv_data_size) {
  return configure<TrackingSettings>(__func__, cfg, [=](TrackingSettings& settings) {
    require_within("the size", entry_priv_data_size, 0, UINT16_MAX);
    settings.private_size = entry_priv_data_size;
  });
}

doca_error_t doca_flow_ct_cfg_set_entry_finalize_cb(
    doca_flow_ct_cfg* cfg, doca_flow_ct_entry_finalize_cb entry_finalize_cb) {
  return set(__func__, cfg, &TrackingSettings::on_finalize, entry_finalize_cb);
}

doca_error_t doca_flow_ct_cfg_set_status_update_cb(doca_flow_ct_cfg* cfg,
                                                   doca_flow_ct_stats_update_cb stats_update_cb) {
  return set(__func__, cfg, &TrackingSettings::on_stats, stats_update_cb);
}

doca_error_t doca_flow_ct_cfg_set_direction(doca_flow_ct_cfg* cfg, bool direction, bool match_inner,
                                            doca_flow_meta* zone_match_mask,
                                            doca_flow_ct_meta* meta_modify_mask) {
  doca_flow_meta mask{};
  if (meta_modify_mask) {
    mask = meta_modify_mask->flow;
    mask.mark |= meta_modify_mask->mark;
  }
  return set_direction(__func__, cfg, direction, match_inner, zone_match_mask, mask);
}

doca_error_t softdpu_flow_ct_cfg_set_direction_3_0(doca_flow_ct_cfg* cfg, bool direction,
                                                   bool match_inner,
                                                   doca_flow_meta* zone_match_mask,
                                                   doca_flow_meta* meta_modify_mask) {
  return set_direction("doca_flow_ct_cfg_set_direction", cfg, direction, match_inner,
                       zone_match_mask, meta_modify_mask ? *meta_modify_mask : doca_flow_meta{});
}

doca_error_t doca_flow_ct_cfg_set_ctrl_queues(doca_flow_ct_cfg* cfg, uint32_t) {
  return accept<TrackingSettings>(__func__, cfg);
}

doca_error_t doca_flow_ct_cfg_set_max_connections_per_zone(doca_flow_ct_cfg* cfg, uint32_t) {
  return accept<TrackingSettings>(__func__, cfg);
}

doca_error_t doca_flow_ct_cfg_set_counter_asymmetric(doca_flow_ct_cfg* cfg, uint32_t) {
  return accept<TrackingSettings>(__func__, cfg);
}

doca_error_t doca_flow_ct_cfg_set_dup_filter_size(doca_flow_ct_cfg* cfg, uint32_t) {
  return accept<TrackingSettings>(__func__, cfg);
}

doca_error_t doca_flow_ct_cfg_set_aging_core(doca_flow_ct_cfg* cfg, uint32_t) {
  return accept<TrackingSettings>(__func__, cfg);
}

doca_error_t doca_flow_ct_cfg_set_aging_query_delay(doca_flow_ct_cfg* cfg, uint32_t) {
  return accept<TrackingSettings>(__func__, cfg);
}

doca_error_t doca_flow_ct_init(const doca_flow_ct_cfg* cfg) {
  return api::call(__func__, start_tracking, cfg);
}

void doca_flow_ct_destroy() {
  if (Library* const library = Library::find()) library->tracking.reset();
}

uint32_t doca_flow_ct_meta_get_zone_offset(bool is_reply) {
  return api::value<uint32_t>(__func__, 0, [is_reply] {
    const ConnectionTable::View view = view_of(is_reply);
    return 32 * view.zone_word + zone_shift(view);
  });
}

void doca_flow_ct_meta_mask_prepare(doca_flow_meta* meta, bool is_reply) {
  api::call(__func__, set_zone, meta, UINT32_MAX, is_reply);
}

void doca_flow_ct_meta_prepare(doca_flow_meta* meta, uint32_t zone, bool is_reply) {
  api::call(__func__, set_zone, meta, zone, is_reply);
}

void doca_flow_ct_meta_set_match_zone(doca_flow_meta* meta, uint32_t zone, bool is_reply) {
  api::call(__func__, set_zone, meta, zone, is_reply);
}

doca_error_t doca_flow_ct_cfg_set_aging_plugin_ops(doca_flow_ct_cfg*, doca_flow_ct_aging_ops*) {
  return api::not_supported(__func__, aging_plugins);
}

uint32_t doca_flow_ct_entry_get_aging_conn_id(uint16_t, doca_flow_pipe*, doca_flow_pipe_entry*) {
  api::not_supported(__func__, aging_plugins);
  return UINT32_MAX;
}

void doca_flow_ct_aging_conn_timeout(doca_flow_ct_aging_ctx*, uint32_t*, uint32_t) {
  api::not_supported(__func__, aging_plugins);
}

void doca_flow_ct_aging_conn_update(doca_flow_ct_aging_ctx*, doca_flow_ct_aging_conn_update_info*,
                                    uint32_t) {
  api::not_supported(__func__, aging_plugins);
}

doca_error_t doca_flow_ct_aging_counter_query(doca_flow_ct_aging_ctx*, doca_flow_ct_aging_counter*,
                                              uint32_t) {
  return api::not_supported(__func__, aging_plugins);
}

doca_error_t doca_flow_ct_aging_counter_state_get(doca_flow_ct_aging_ctx*,
                                                  doca_flow_ct_aging_counter_state*, uint32_t) {
  return api::not_supported(__func__, aging_plugins);
}

doca_error_t doca_flow_ct_aging_counter_state_set(doca_flow_ct_aging_ctx*,
                                                  doca_flow_ct_aging_counter_state*, uint32_t) {
  return api::not_supported(__func__, aging_plugins);
}

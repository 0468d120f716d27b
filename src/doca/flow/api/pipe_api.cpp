// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/settings.hpp"
#include "doca/flow/pipes/show.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using PipeConfig = Config<PipeSettings>;

template <class Value>
doca_error_t set_shape(Call function, doca_flow_pipe_cfg* cfg, Value Pipe::Shape::*member,
                       Value value) {
  return configure<PipeSettings>(function, cfg,
                                 [&](PipeSettings& settings) { settings.shape.*member = value; });
}

Pipe::Type type_of(const doca_flow_pipe_type& type) {
  require_within("the type of pipe", number_in(type), 0, DOCA_FLOW_PIPE_HASH);
  return static_cast<Pipe::Type>(type);
}

template <class Element>
const Element* element_of(Element* const* array, size_t index) {
  return array ? array[index] : nullptr;
}

}  // namespace

doca_error_t doca_flow_pipe_cfg_create(doca_flow_pipe_cfg** cfg, doca_flow_port* port) {
  const auto create = [](StartedPort& found) {
    auto config = PipeConfig::create();
    config->port = found;
    return config;
  };
  return api::get(__func__, cfg, create, port);
}

doca_error_t doca_flow_pipe_cfg_destroy(doca_flow_pipe_cfg* cfg) {
  return api::destroy<PipeConfig>(__func__, cfg);
}

doca_error_t doca_flow_pipe_cfg_set_name(doca_flow_pipe_cfg* cfg, const char* name) {
  return api::call(
      __func__, [](PipeConfig& config, std::string_view text) { config.shape.name = text; }, cfg,
      name);
}

doca_error_t doca_flow_pipe_cfg_set_label(doca_flow_pipe_cfg* cfg, const char* label) {
  return api::call(
      __func__, [](PipeConfig& config, std::string_view text) { config.shape.label = text; }, cfg,
      label);
}

doca_error_t doca_flow_pipe_cfg_set_type(doca_flow_pipe_cfg* cfg, doca_flow_pipe_type type) {
  return configure<PipeSettings>(
      __func__, cfg, [&](PipeSettings& settings) { settings.shape.type = type_of(type); });
}

doca_error_t doca_flow_pipe_cfg_set_domain(doca_flow_pipe_cfg* cfg, doca_flow_pipe_domain domain) {
  return configure<PipeSettings>(__func__, cfg, [&](PipeSettings& settings) {
    require_within("the domain", number_in(domain), 0, DOCA_FLOW_PIPE_DOMAIN_SECURE_EGRESS);
    settings.shape.is_egress = domain >= DOCA_FLOW_PIPE_DOMAIN_EGRESS;
    settings.shape.is_secure = domain == DOCA_FLOW_PIPE_DOMAIN_SECURE_INGRESS ||
                               domain == DOCA_FLOW_PIPE_DOMAIN_SECURE_EGRESS;
  });
}

doca_error_t doca_flow_pipe_cfg_set_dir_info(doca_flow_pipe_cfg* cfg, doca_flow_direction_info) {
  return accept<PipeSettings>(__func__, cfg);
}

doca_error_t doca_flow_pipe_cfg_set_is_root(doca_flow_pipe_cfg* cfg, bool is_root) {
  return set_shape(__func__, cfg, &Pipe::Shape::is_root, is_root);
}

doca_error_t doca_flow_pipe_cfg_set_nr_entries(doca_flow_pipe_cfg* cfg, uint32_t nr_entries) {
  return set_shape(__func__, cfg, &Pipe::Shape::capacity,
                   nr_entries != 0 ? nr_entries : Pipe::Shape{}.capacity);
}

doca_error_t doca_flow_pipe_cfg_set_match(doca_flow_pipe_cfg* cfg, const doca_flow_match* match,
                                          const doca_flow_match* match_mask) {
  return configure<PipeSettings>(__func__, cfg, [=](PipeSettings& settings) {
    settings.match = MatchCopy(match);
    settings.mask = MatchCopy(match_mask);
  });
}

doca_error_t doca_flow_pipe_cfg_set_actions(doca_flow_pipe_cfg* cfg,
                                            doca_flow_actions* const* actions,
                                            doca_flow_actions* const* actions_masks,
                                            doca_flow_action_descs* const* action_descs,
                                            size_t nr_actions) {
  return configure<PipeSettings>(__func__, cfg, [=](PipeSettings& settings) {
    require_within("the number of templates", nr_actions, 0, 32);
    std::vector<ActionTemplate> templates;
    templates.reserve(nr_actions);
    for (size_t index = 0; index < nr_actions; ++index)
      templates.emplace_back(element_of(actions, index), element_of(actions_masks, index),
                             element_of(action_descs, index));
    settings.actions = std::move(templates);
  });
}

doca_error_t doca_flow_pipe_cfg_set_monitor(doca_flow_pipe_cfg* cfg,
                                            const doca_flow_monitor* monitor) {
  return set(__func__, cfg, &PipeSettings::monitor, monitor ? *monitor : doca_flow_monitor{});
}

doca_error_t doca_flow_pipe_cfg_set_ordered_lists(doca_flow_pipe_cfg* cfg,
                                                  doca_flow_ordered_list* const* ordered_lists,
                                                  size_t nr_ordered_lists) {
  return configure<PipeSettings>(__func__, cfg, [=](PipeSettings& settings) {
    for (size_t index = 0; index < nr_ordered_lists; ++index) {
      const doca_flow_ordered_list* const list = element_of(ordered_lists, index);
      if (!list) refuse(rules::flow_value_is_valid, "list {} is NULL", index);
      settings.lists[list->idx] = read_list(*list);
    }
  });
}

doca_error_t doca_flow_pipe_cfg_set_hash_map_algorithm(doca_flow_pipe_cfg* cfg,
                                                       uint32_t algorithm_flags) {
  return configure<PipeSettings>(__func__, cfg, [=](PipeSettings& settings) {
    if (algorithm_flags & DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_SELECT_ENABLED)
      refuse(rules::flow_feature_exists, "softdpu has no SELECT_ENABLED algorithm");
    require_within("the set of algorithms", algorithm_flags, 1,
                   DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_SELECT_ENABLED - 1);
    settings.shape.spreads = algorithm_flags;
  });
}

doca_error_t doca_flow_pipe_cfg_set_miss_counter(doca_flow_pipe_cfg* cfg, bool miss_counter) {
  return set_shape(__func__, cfg, &Pipe::Shape::counts_misses, miss_counter);
}

doca_error_t doca_flow_pipe_cfg_set_is_resizable(doca_flow_pipe_cfg* cfg, bool is_resizable) {
  return set(__func__, cfg, &PipeSettings::is_resizable, is_resizable);
}

doca_error_t doca_flow_pipe_cfg_set_congestion_level_threshold(doca_flow_pipe_cfg* cfg,
                                                               uint8_t congestion_level_threshold) {
  return configure<PipeSettings>(__func__, cfg, [=](PipeSettings& settings) {
    require_within("the threshold", congestion_level_threshold, 0, 100);
    settings.congestion_percent = congestion_level_threshold;
  });
}

doca_error_t doca_flow_pipe_cfg_set_excluded_queue(doca_flow_pipe_cfg* cfg, uint16_t pipe_queue) {
  return configure<PipeSettings>(
      __func__, cfg, [=](PipeSettings& settings) { settings.excluded_queues.insert(pipe_queue); });
}

doca_error_t doca_flow_pipe_cfg_set_user_ctx(doca_flow_pipe_cfg* cfg, void* user_ctx) {
  return set(__func__, cfg, &PipeSettings::user_context, user_ctx);
}

doca_error_t doca_flow_pipe_create(const doca_flow_pipe_cfg* cfg, const doca_flow_fwd* fwd,
                                   const doca_flow_fwd* fwd_miss, doca_flow_pipe** pipe) {
  return api::get(
      __func__, pipe,
      [=](const PipeConfig& config) { return DefinedPipe::create(config, fwd, fwd_miss); }, cfg);
}

void doca_flow_pipe_destroy(doca_flow_pipe* pipe) {
  if (pipe)
    api::call(
        __func__, [](DefinedPipe& found) { found.home().destroy(found); }, pipe);
}

doca_error_t doca_flow_pipe_update_miss(doca_flow_pipe* pipe, const doca_flow_fwd* fwd_miss) {
  return api::call(__func__, &DefinedPipe::set_miss, pipe, fwd_miss);
}

doca_error_t doca_flow_pipe_resize(
    doca_flow_pipe* pipe, uint8_t new_congestion_level,
    doca_flow_pipe_resize_nr_entries_changed_cb nr_entries_changed_cb,
    doca_flow_pipe_resize_entry_relocate_cb entry_relocation_cb) {
  return api::call(__func__, &DefinedPipe::resize, pipe, new_congestion_level,
                   nr_entries_changed_cb, entry_relocation_cb);
}

doca_error_t doca_flow_pipe_calc_hash(doca_flow_pipe* pipe, const doca_flow_match* match,
                                      uint32_t* hash) {
  return api::get(__func__, hash, &DefinedPipe::hash_for, pipe, match);
}

void doca_flow_pipe_dump(doca_flow_pipe* pipe, FILE* f) {
  const auto dump = [](const Pipe& found, api::Required<FILE*> file) {
    Lock lock(pipes_mutex());
    const std::string text = pipe_table(found, SIZE_MAX);
    lock.unlock();
    std::fputs(text.c_str(), file);
  };
  api::call(__func__, dump, pipe, f);
}

doca_error_t doca_flow_get_target(doca_flow_target_type type, doca_flow_target** target) {
  const auto get = [&type](doca_flow_target*& result) {
    require_within("the type of target", number_in(type), 0, DOCA_FLOW_TARGET_KERNEL);
    static char kernel;  // there is only the one, so nothing looks at it
    result = reinterpret_cast<doca_flow_target*>(&kernel);
  };
  return api::call(__func__, get, target);
}

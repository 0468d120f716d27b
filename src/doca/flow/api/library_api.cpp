// SPDX-License-Identifier: Apache-2.0
#include <doca_flow_tune_server.h>

#include "base/util/text.hpp"
#include "doca/flow/api/settings.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using LibraryConfig = Config<LibrarySettings>;
using EmptyConfig = Config<NoSettings>;

void set_mode(LibraryConfig& config, std::string_view words) {
  const auto has = [words](std::string_view word) {
    return (',' + std::string(words) + ',').find(',' + std::string(word) + ',') !=
           std::string::npos;
  };
  if (has("remote_vnf")) refuse(rules::flow_feature_exists, "softdpu has no remote_vnf mode");
  if (has("vnf") == has("switch"))
    refuse(rules::flow_value_is_valid, "the mode is '{}', but must have either vnf or switch",
           printable(words));
  config.pipeline.is_switch = has("switch");
  config.pipeline.is_expert = has("expert");
  config.is_isolated = has("isolated");
}

doca_error_t create_for(Release release, doca_flow_cfg** cfg) {
  return api::get("doca_flow_cfg_create", cfg, [release] {
    auto config = LibraryConfig::create();
    config->release = release;
    return config;
  });
}

void set_rss_key(LibraryConfig& config, api::Required<const uint8_t*> key, uint32_t length) {
  require_within("the length of the RSS key", length, config.pipeline.rss_key.size(),
                 config.pipeline.rss_key.size());
  std::copy_n(key.pointer, length, config.pipeline.rss_key.begin());
}

}  // namespace

doca_error_t doca_flow_cfg_create(doca_flow_cfg** cfg) { return create_for(Release::v3_3, cfg); }

doca_error_t softdpu_flow_cfg_create_3_0(doca_flow_cfg** cfg) {
  return create_for(Release::v3_0, cfg);
}

doca_error_t softdpu_flow_cfg_create_3_1(doca_flow_cfg** cfg) {
  return create_for(Release::v3_1, cfg);
}

doca_error_t softdpu_flow_cfg_create_3_2(doca_flow_cfg** cfg) {
  return create_for(Release::v3_2, cfg);
}

doca_error_t doca_flow_cfg_destroy(doca_flow_cfg* cfg) {
  return api::destroy<LibraryConfig>(__func__, cfg);
}

doca_error_t doca_flow_cfg_set_pipe_queues(doca_flow_cfg* cfg, uint16_t pipe_queues) {
  return set(__func__, cfg, &LibrarySettings::queues, pipe_queues);
}

doca_error_t doca_flow_cfg_set_queue_depth(doca_flow_cfg* cfg, uint32_t queue_depth) {
  return configure<LibrarySettings>(__func__, cfg, [=](LibrarySettings& settings) {
    require_within("the depth", queue_depth, 0, 1024);
    settings.queue_depth = queue_depth != 0 ? queue_depth : LibrarySettings{}.queue_depth;
  });
}

doca_error_t doca_flow_cfg_set_mode_args(doca_flow_cfg* cfg, const char* mode_args) {
  return api::call(__func__, set_mode, cfg, mode_args);
}

doca_error_t doca_flow_cfg_set_resource_mode(doca_flow_cfg* cfg, doca_flow_resource_mode mode) {
  return configure<LibrarySettings>(__func__, cfg, [=](LibrarySettings& settings) {
    require_within("the mode", mode, 0, DOCA_FLOW_RESOURCE_MODE_PORT);
    settings.pipeline.has_port_resources = mode == DOCA_FLOW_RESOURCE_MODE_PORT;
  });
}

doca_error_t doca_flow_cfg_set_nr_counters(doca_flow_cfg* cfg, uint32_t nr_counters) {
  return configure<LibrarySettings>(__func__, cfg, [=](LibrarySettings& settings) {
    settings.pipeline.unshared[ResourceType::counter].capacity = nr_counters;
  });
}

doca_error_t doca_flow_cfg_set_nr_meters(doca_flow_cfg* cfg, uint32_t nr_meters) {
  return configure<LibrarySettings>(__func__, cfg, [=](LibrarySettings& settings) {
    settings.pipeline.unshared[ResourceType::meter].capacity = nr_meters;
  });
}

doca_error_t doca_flow_cfg_set_nr_shared_resource(doca_flow_cfg* cfg, uint32_t nr_shared_resource,
                                                  doca_flow_shared_resource_type type) {
  return configure<LibrarySettings>(__func__, cfg, [&](LibrarySettings& settings) {
    settings.pipeline.shared[resource_type(type, settings.release)].capacity = nr_shared_resource;
  });
}

doca_error_t doca_flow_cfg_set_nr_acl_collisions(doca_flow_cfg* cfg, uint8_t) {
  return accept<LibrarySettings>(__func__, cfg);
}

doca_error_t doca_flow_cfg_set_cb_entry_process(doca_flow_cfg* cfg, doca_flow_entry_process_cb cb) {
  return set(__func__, cfg, &LibrarySettings::on_entry, cb);
}

doca_error_t doca_flow_cfg_set_cb_pipe_process(doca_flow_cfg* cfg, doca_flow_pipe_process_cb cb) {
  return set(__func__, cfg, &LibrarySettings::on_pipe, cb);
}

doca_error_t doca_flow_cfg_set_cb_shared_resource_unbind(doca_flow_cfg* cfg,
                                                         doca_flow_shared_resource_unbind_cb cb) {
  return set(__func__, cfg, &LibrarySettings::on_unbind, cb);
}

doca_error_t doca_flow_cfg_set_rss_key(doca_flow_cfg* cfg, const uint8_t* rss_key,
                                       uint32_t rss_key_len) {
  return api::call(__func__, set_rss_key, cfg, rss_key, rss_key_len);
}

doca_error_t doca_flow_cfg_set_default_rss(doca_flow_cfg* cfg,
                                           const doca_flow_resource_rss_cfg* rss) {
  const auto copy = [](LibraryConfig& config, const doca_flow_resource_rss_cfg& given) {
    config.default_rss = rss_of(given, {});
  };
  return api::call(__func__, copy, cfg, rss);
}

doca_error_t doca_flow_cfg_set_tune_cfg(doca_flow_cfg* cfg, doca_flow_tune_cfg* tune_cfg) {
  return api::call(
      __func__, [](LibraryConfig&, EmptyConfig&) {}, cfg, tune_cfg);
}

doca_error_t doca_flow_tune_cfg_create(doca_flow_tune_cfg** cfg) {
  return api::get(__func__, cfg, EmptyConfig::create);
}

doca_error_t doca_flow_tune_cfg_destroy(doca_flow_tune_cfg* cfg) {
  return api::destroy<EmptyConfig>(__func__, cfg);
}

doca_error_t doca_flow_tune_cfg_set_profile(doca_flow_tune_cfg* cfg, doca_flow_tune_profile) {
  return accept<NoSettings>(__func__, cfg);
}

doca_error_t doca_flow_init(doca_flow_cfg* cfg) {
  return api::call(
      __func__, [](const LibraryConfig& config) { return Library::init(config); }, cfg);
}

void doca_flow_destroy() { api::call(__func__, Library::destroy); }

doca_error_t doca_flow_tune_server_cfg_create(doca_flow_tune_server_cfg** cfg) {
  return api::get(__func__, cfg, EmptyConfig::create);
}

doca_error_t doca_flow_tune_server_cfg_destroy(doca_flow_tune_server_cfg* cfg) {
  return api::destroy<EmptyConfig>(__func__, cfg);
}

doca_error_t doca_flow_tune_server_cfg_set_cfg_file_path(doca_flow_tune_server_cfg* cfg,
                                                         const char* path) {
  return api::call(
      __func__, [](EmptyConfig&, std::string_view) {}, cfg, path);
}

doca_error_t doca_flow_tune_server_init(doca_flow_tune_server_cfg* cfg) {
  return api::call(
      __func__, [](EmptyConfig&) { return Status(DOCA_ERROR_NOT_SUPPORTED); }, cfg);
}

void doca_flow_tune_server_destroy() {}

// SPDX-License-Identifier: Apache-2.0
#include <libflexio/flexio.h>

#include "base/api/api.hpp"
#include "flexio/resources.hpp"

namespace softdpu::flexio {
namespace {

flexio_status to_flexio(doca_error_t code) {
  return code == DOCA_SUCCESS ? FLEXIO_STATUS_SUCCESS : FLEXIO_STATUS_FAILED;
}

auto create(std::string_view key, api::Required<const void*> buffer, size_t size) {
  return Resources::parse(key, {static_cast<const char*>(buffer.pointer), size});
}

int count_groups(Resources& resources) { return static_cast<int>(resources.groups.size()); }
int count_units(Resources& resources) { return static_cast<int>(resources.units.size()); }
uint32_t* list_units(Resources& resources) { return resources.units.data(); }

}  // namespace
}  // namespace softdpu::flexio

namespace api = softdpu::api;
namespace flexio = softdpu::flexio;

flexio_status flexio_resources_create(const char* key, const void* buffer, size_t size,
                                      flexio_resource** resource) {
  return flexio::to_flexio(api::get(__func__, resource, flexio::create, key, buffer, size));
}

flexio_status flexio_resources_destroy(flexio_resource* resource) {
  return flexio::to_flexio(api::destroy<flexio::Resources>(__func__, resource));
}

int flexio_resources_get_eugs_num(flexio_resource* resource) {
  return api::value(__func__, -1, flexio::count_groups, resource);
}

int flexio_resources_get_eus_num(flexio_resource* resource) {
  return api::value(__func__, -1, flexio::count_units, resource);
}

uint32_t* flexio_resources_get_eus(flexio_resource* resource) {
  return api::value<uint32_t*>(__func__, nullptr, flexio::list_units, resource);
}

// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/worker/plugin.hpp"

#include <dlfcn.h>

#include "base/check/symbols/modules.hpp"
#include "doca/urom/log.hpp"

namespace softdpu::urom {
namespace {

template <class Out>
void call_export(void* library, const char* function, Out& out) {
  const auto found = reinterpret_cast<doca_error_t (*)(Out*)>(dlsym(library, function));
  if (!found) throw std::runtime_error(fmt::format("it does not export {}", function));
  if (const doca_error_t code = found(&out); code != DOCA_SUCCESS) {
    throw std::runtime_error(fmt::format("its {} gave {}", function, error_name(code)));
  }
}

/// A descriptor begins with its link.
template <class Descriptor>
Descriptor* unlink_first(ucs_list_link_t& list) {
  static_assert(offsetof(Descriptor, entry) == 0);
  if (ucs_list_is_empty(&list)) return nullptr;
  ucs_list_link_t* first = list.next;
  ucs_list_del(first);
  return reinterpret_cast<Descriptor*>(first);
}

bool list_holds(const ucs_list_link_t& list, const ucs_list_link_t* entry) {
  for (const ucs_list_link_t* each = list.next; each != &list; each = each->next) {
    if (each == entry) return true;
  }
  return false;
}

}  // namespace

PluginFile PluginFile::load(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);  // all plugins export the same names
  if (!library) throw std::runtime_error(dlerror());
  const std::string_view file = file_name(path);
  PluginFile plugin{std::string(file.substr(0, file.rfind('.')))};
  call_export(library, "urom_plugin_get_iface", plugin.hooks);
  call_export(library, "urom_plugin_get_version", plugin.version);
  const urom_plugin_iface& hooks = plugin.hooks;
  const char* lacking = !hooks.open         ? "open"
                        : !hooks.worker_cmd ? "worker_cmd"
                        : !hooks.progress   ? "progress"
                        : !hooks.notif_pack ? "notif_pack"
                                            : nullptr;
  if (lacking) throw std::runtime_error(fmt::format("its {} hook is NULL", lacking));
  return plugin;
}

Plugin::Plugin(PluginFile file, uint64_t id) : name_(std::move(file.name)), id_(id) {
  context_.iface = file.hooks;
  ucs_list_head_init(&commands_);
  ucs_list_head_init(&notifications_);
}

Plugin::~Plugin() {
  if (open_ && context_.iface.close) context_.iface.close(&context_);
  while (auto* command = unlink_first<urom_worker_cmd_desc>(commands_)) std::free(command);
}

doca_error_t Plugin::open() noexcept {
  const doca_error_t code = context_.iface.open(&context_);
  open_ = code == DOCA_SUCCESS;
  return code;
}

void Plugin::queue(Sender sender, ConstBytes payload) {
  auto* command = static_cast<urom_worker_cmd_desc*>(
      std::malloc(sizeof(urom_worker_cmd_desc) + payload.size()));
  if (!command) throw std::bad_alloc();
  command->dest_id = static_cast<uint64_t>(sender.host);
  command->worker_cmd.type = id_;
  command->worker_cmd.urom_context = sender.context;
  command->worker_cmd.len = payload.size();
  if (!payload.empty()) std::memcpy(command + 1, payload.data(), payload.size());
  ucs_list_add_tail(&commands_, &command->entry);
}

std::optional<Plugin::Refusal> Plugin::offer_commands() noexcept {
  offered_.clear();
  for (const ucs_list_link_t* each = commands_.next; each != &commands_; each = each->next) {
    const auto* command = reinterpret_cast<const urom_worker_cmd_desc*>(each);
    offered_.emplace_back(each, Sender{LinkId{command->dest_id}, command->worker_cmd.urom_context});
  }
  const doca_error_t code = context_.iface.worker_cmd(&context_, &commands_);
  if (code == DOCA_SUCCESS || code == DOCA_ERROR_IN_PROGRESS) [[likely]]
    return std::nullopt;
  if (code == DOCA_ERROR_AGAIN && has_commands()) return std::nullopt;

  // It stops at its first error, so that was with the last one that it took, or else the first.
  for (auto each = offered_.rbegin(); each != offered_.rend(); ++each) {
    if (!list_holds(commands_, each->first)) return Refusal{each->second, code};
  }
  std::free(unlink_first<urom_worker_cmd_desc>(commands_));
  return Refusal{offered_.front().second, code};
}

bool Plugin::progress() noexcept {
  const doca_error_t code = context_.iface.progress(&context_, &notifications_);
  if (code != DOCA_SUCCESS && code != DOCA_ERROR_EMPTY &&
      std::exchange(last_complaint_, code) != code) [[unlikely]] {
    UROM_LOG(ERROR, "the progress hook of {} gave {}; it will be called again", name_,
             error_name(code));
  }
  return code == DOCA_SUCCESS || !ucs_list_is_empty(&notifications_);
}

Plugin::Notification Plugin::next_notification() {
  return {unlink_first<urom_worker_notif_desc>(notifications_), std::free};
}

doca_error_t Plugin::pack(urom_worker_notify& notification, size_t& length,
                          void* to) const noexcept {
  return context_.iface.notif_pack(&notification, &length, to);
}

Result<std::string> Plugin::address() noexcept {
  if (!context_.iface.addr) return std::string();
  std::string bytes(4096, '\0');
  size_t length = bytes.size();
  doca_error_t code = context_.iface.addr(&context_, bytes.data(), &length);
  if (code == DOCA_ERROR_INVALID_VALUE && length > bytes.size() && length <= most_message_size) {
    bytes.resize(length);
    code = context_.iface.addr(&context_, bytes.data(), &length);
  }
  if (code != DOCA_SUCCESS) return code;
  if (length > bytes.size()) return DOCA_ERROR_TOO_BIG;
  bytes.resize(length);
  return bytes;
}

}  // namespace softdpu::urom

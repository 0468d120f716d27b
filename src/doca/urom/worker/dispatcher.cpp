// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/worker/dispatcher.hpp"

#include <algorithm>

#include "base/check/report.hpp"
#include "doca/urom/log.hpp"
#include "doca/urom/rules.hpp"
#include "doca/urom/worker/lookups.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::urom {
namespace {

/// Beyond the largest notification: most notif_pack hooks do not look at the room that they have.
constexpr size_t packing_slack = size_t{64} << 10;

}  // namespace

Dispatcher::Dispatcher(uint64_t id)
    : id_(id), exchange_(std::make_shared<Exchange>(pacer_.poll_set(), pacer_.on_mail())) {}

Dispatcher::~Dispatcher() {
  while (!plugins_.empty()) plugins_.pop_back();
  exchange_->close_all();
}

void Dispatcher::open(PluginFile file, uint64_t plugin_id) {
  Plugin& plugin = plugins_.emplace_back(std::move(file), plugin_id);
  lookups::offer_to(plugin.context(), plugin.name());
  if (const doca_error_t code = plugin.open(); code != DOCA_SUCCESS) {
    throw std::runtime_error(
        fmt::format("the open hook of {} gave {}", plugin.name(), error_name(code)));
  }
}

void Dispatcher::serve(uint64_t ticket) {
  const auto listener = fabric::Listener::open(std::string(worker_port), exchange_->acceptor());
  const std::optional<fabric::Address> daemon = fabric::find_published(daemon_port);
  if (!daemon) throw std::runtime_error("it finds no daemon on its fabric");
  daemon_ = exchange_->connect(*daemon, daemon_port);
  exchange_->send(daemon_, {.topic = Topic::ready, .tag = ticket});

  for (Mail mail; daemon_ != LinkId::none;) {
    bool worked = pacer_.poll_set()->poll();
    if (exchange_->collect(mail)) {
      for (const Letter& letter : mail.letters) take(letter.from, letter.frame, mail.body(letter));
      worked = true;
    }
    for (Plugin& plugin : plugins_) {
      if (plugin.has_commands()) offer_commands(plugin);
      worked |= poll_plugin(plugin);
    }
    worked ? pacer_.after_work() : pacer_.after_nothing(*exchange_, awaited());
  }
}

bool Dispatcher::awaited() const {
  for (const auto& [link, host] : hosts_) {
    if (host.unanswered != 0) return true;
  }
  return false;
}

void Dispatcher::take(LinkId from, const Frame& frame, ConstBytes body) {
  switch (frame.topic) {
    case Topic::command: return take_command({from, frame.tag}, frame.word, body);
    case Topic::size_limit: {
      const size_t limit = std::clamp<size_t>(frame.word, least_message_size, most_message_size);
      packed_.resize(std::max(packed_.size(), limit + packing_slack));
      hosts_[from] = {limit};
      newest_host_ = std::max(newest_host_, from);
      return;
    }
    case Topic::addresses: return exchange_->send(from, frame, bytes_of(encode(addresses())));
    case Topic::members:
      lookups::add_domain(from, decode<std::vector<Member>>(body).value_or(std::vector<Member>{}));
      return exchange_->send(from, frame);
    case Topic::closed:
      if (from == daemon_) daemon_ = LinkId::none;
      hosts_.erase(from);
      return lookups::remove_domain(from);
    default: return exchange_->close(from);
  }
}

// Each is offered as it comes, so that an error from the plugin points at one command.
void Dispatcher::take_command(Sender sender, uint64_t plugin_id, ConstBytes payload) {
  const auto host = hosts_.find(sender.host);
  if (host == hosts_.end()) return;
  ++host->second.unanswered;
  for (Plugin& plugin : plugins_) {
    if (plugin.id() != plugin_id) continue;
    plugin.queue(sender, payload);
    return offer_commands(plugin);
  }
  answer(Topic::rejection, sender, {DOCA_ERROR_INVALID_VALUE});
}

void Dispatcher::offer_commands(Plugin& plugin) {
  const std::optional<Plugin::Refusal> refusal = plugin.offer_commands();
  if (!refusal) [[likely]]
    return;
  UROM_LOG(WARNING, "worker {}: the worker_cmd hook of {} gave {}", id_, plugin.name(),
           error_name(refusal->code));
  // The plugin may have queued a notification of its own. The host takes whichever comes first.
  poll_plugin(plugin);
  answer(Topic::rejection, refusal->sender, {refusal->code});
}

bool Dispatcher::poll_plugin(Plugin& plugin) {
  if (!plugin.progress()) return false;
  bool notified = false;
  for (; const Plugin::Notification next = plugin.next_notification(); notified = true) {
    forward(plugin, *next);
  }
  return notified || awaited();
}

void Dispatcher::forward(const Plugin& plugin, urom_worker_notif_desc& notification) {
  const Sender sender{LinkId{notification.dest_id}, notification.worker_notif.urom_context};
  const auto host = hosts_.find(sender.host);
  if (host == hosts_.end()) [[unlikely]] {
    if (sender.host == LinkId::none || sender.host > newest_host_) {
      report("UROM worker",
             misuse(rules::urom_destination_is_known,
                    "worker {}: {} sent a notification to dest_id {:#x}, which no command had", id_,
                    plugin.name(), notification.dest_id));
    }
    return;
  }

  constexpr size_t header = sizeof(urom_worker_notify);
  const size_t room = host->second.size_limit - header;
  const uint64_t length = notification.worker_notif.len;
  const auto too_big = [&](uint64_t size) {
    const std::string why = fmt::format(
        "the notification from {} has {} bytes after its header, and there is room for {}",
        plugin.name(), size, room);
    UROM_LOG(ERROR, "worker {}: {}", id_, why);
    answer(Topic::rejection, sender, {DOCA_ERROR_TOO_BIG}, bytes_of(why));
  };
  if (length > room) return too_big(length);

  uint32_t status = 0;  // copied as a number: a plugin may have left it unset
  std::memcpy(&status, &notification.worker_notif.status, sizeof status);
  size_t total = header + room;
  if (const doca_error_t code = plugin.pack(notification.worker_notif, total, packed_.data());
      code != DOCA_SUCCESS) [[unlikely]] {
    UROM_LOG(ERROR, "worker {}: the notif_pack hook of {} gave {}", id_, plugin.name(),
             error_name(code));
    return answer(Topic::rejection, sender, {code});
  }
  const size_t written = std::max(total, header) - header;
  if (written > room) return too_big(written);
  std::byte* response = packed_.data() + header;
  if (written < length) std::memset(response + written, 0, length - written);
  answer(Topic::notification, sender, {status, static_cast<uint32_t>(length)},
         {response, std::max<size_t>(written, length)});
}

void Dispatcher::answer(Topic topic, Sender sender, Verdict verdict, ConstBytes body) {
  exchange_->send(sender.host,
                  {.topic = topic, .tag = sender.context, .word = std::bit_cast<uint64_t>(verdict)},
                  body);
  const auto host = hosts_.find(sender.host);
  if (host != hosts_.end() && host->second.unanswered != 0) --host->second.unanswered;
}

Addresses Dispatcher::addresses() {
  Addresses found;
  for (Plugin& plugin : plugins_) {
    if (Result<std::string> address = plugin.address(); address.ok()) {
      found.all.push_back({plugin.name(), std::move(*address)});
    } else {
      found.fault = fmt::format("the addr hook of {} gave {}", plugin.name(),
                                error_name(address.status().code()));
    }
  }
  return found;
}

}  // namespace softdpu::urom

// SPDX-License-Identifier: Apache-2.0
#include <softdpu/port.h>

#include <numeric>

#include "base/api/api.hpp"
#include "doca/core/device/device.hpp"
#include "wire/offload.hpp"
#include "wire/receive_queue.hpp"

using namespace softdpu;

static_assert(SOFTDPU_LONGEST_FRAME == wire::longest_frame);

namespace {

using Frames = api::Required<softdpu_frame*>;

struct OpenPort final : Object {
  static constexpr Kind kind{"port"};

  static Result<std::unique_ptr<OpenPort>> open(const core::Device* device,
                                                const core::Representor* representor) {
    if (!device && !representor) return handles::explain(Handle::null, core::Device::kind);
    if (!representor)
      return std::make_unique<OpenPort>(wire::Port::of(device->info(), wire::Role::device),
                                        nullptr);
    return std::make_unique<OpenPort>(
        wire::Port::of(representor->function(), wire::Role::representor), &representor->manager());
  }

  OpenPort(std::shared_ptr<wire::Port> opened, const DeviceInfo* its_manager)
      : Object(kind), port(std::move(opened)), manager(its_manager) {}
  bool must_be_destroyed() const override { return false; }  // DPDK programs need not close theirs

  void set_dpdk_id(uint16_t id) const {
    const Lock lock(hub.mutex());
    port->dpdk_id = id;
    port->represented_by = manager;
  }

  void set_loopback(bool has_loopback) const {
    const Lock lock(hub.mutex());
    port->loops_back = has_loopback;
  }

  void set_rss(uint16_t count, const uint8_t* key, bool hashes_ports) const {
    constexpr auto both = wire::Rss::both;
    wire::Rss rss{.queues = std::vector<uint16_t>(count), .ipv4 = both, .ipv6 = both};
    if (hashes_ports) rss.udp = rss.tcp = both;
    std::iota(rss.queues.begin(), rss.queues.end(), 0);
    if (key) std::copy_n(key, rss.key.size(), rss.key.begin());
    const Lock lock(hub.mutex());
    port->plain_rss = count == 0 ? std::nullopt : std::optional(std::move(rss));
  }

  softdpu_port_facts facts() const {
    const Lock lock(hub.mutex());
    const wire::Counters& counters = port->counters();
    softdpu_port_facts facts{.sent = counters.sent,
                             .sent_bytes = counters.sent_bytes,
                             .missed = counters.drops[static_cast<size_t>(wire::Drop::queue_full)]};
    std::ranges::copy(port->function().mac(), facts.mac);
    return facts;
  }

  uint32_t send(api::Required<const softdpu_frame*> frames, uint32_t count) const {
    Lock lock(hub.mutex());
    hub.tick();
    uint32_t sent = 0;
    for (wire::Packet& packet = port->outgoing(); sent < count && !hub.is_output_congested();
         ++sent) {
      const softdpu_frame& frame = frames.pointer[sent];
      if (frame.length > wire::longest_frame) {
        wire::Journey{&packet, port.get()}.drop(wire::Drop::too_long);
        continue;
      }
      packet.load({static_cast<const uint8_t*>(frame.data), frame.length});
      wire::fill_checksums(packet, {frame.l3_checksum, frame.l4_checksum});
      port->transmit(frame.has_metadata ? std::optional(frame.metadata) : std::nullopt);
    }
    hub.flush();
    lock.unlock();
    if (count != 0) record_poll(sent != 0);
    return sent;
  }

  wire::Hub& hub = wire::Hub::get();
  const std::shared_ptr<wire::Port> port;
  const DeviceInfo* const manager;  // of a representor
};

class PortQueue final : public Object {
 public:
  static constexpr Kind kind{"port queue"};

  static Result<std::unique_ptr<PortQueue>> create(const OpenPort& port, uint16_t id,
                                                   uint32_t depth, uint32_t longest) {
    auto made =
        std::make_unique<PortQueue>(port.port, wire::ReceiveQueue::Shape{depth, true, longest});
    SOFTDPU_TRY(made->queue_.take_id(id));
    return made;
  }

  PortQueue(const std::shared_ptr<wire::Port>& port, wire::ReceiveQueue::Shape shape)
      : Object(kind), port_(*port), queue_(port, shape, nullptr) {}
  bool must_be_destroyed() const override { return false; }

  /// The last one gives up what begin_to_poll() has claimed.
  Status prepare_destroy() {
    Lock lock(wire::Hub::get().mutex());
    if (port_.steering || port_.receive_queues.size() > 1) return {};
    lock.unlock();
    port_.claim(wire::ProgramState::opened);
    return {};
  }

  uint32_t receive(Frames frames, uint32_t most) {
    if (!std::exchange(is_polled_, true)) begin_to_poll();
    if (taken_.size() < most) taken_.resize(most);
    const size_t count = queue_.take(std::span(taken_).first(most));
    std::ranges::transform(
        std::span(taken_).first(count), frames.pointer, [](const wire::Received& each) {
          return softdpu_frame{each.frame.data(), static_cast<uint32_t>(each.frame.size()),
                               each.meta[0],      each.mark(),
                               each.hash,         each.meta[0] != 0,
                               each.checks.l3_ok, each.checks.l4_ok,
                               each.timestamp};
        });
    record_poll(count != 0);
    return static_cast<uint32_t>(count);
  }

 private:
  /// A program that polls with no Flow port is the active one.
  void begin_to_poll() {
    Lock lock(wire::Hub::get().mutex());
    if (port_.steering) return;
    port_.set_ready();
    lock.unlock();
    port_.claim(wire::ProgramState::active, true);
  }

  wire::Port& port_;
  wire::ReceiveQueue queue_;
  std::vector<wire::Received> taken_;
  bool is_polled_ = false;
};

}  // namespace

doca_error_t softdpu_port_open(doca_dev* dev, doca_dev_rep* rep, softdpu_port** port) {
  return api::get(__func__, port, OpenPort::open, dev, rep);
}

doca_error_t softdpu_port_close(softdpu_port* port) {
  return api::destroy<OpenPort>(__func__, port);
}

doca_error_t softdpu_port_set_dpdk_id(softdpu_port* port, uint16_t id) {
  return api::call(__func__, &OpenPort::set_dpdk_id, port, id);
}

doca_error_t softdpu_port_set_loopback(softdpu_port* port, bool has_loopback) {
  return api::call(__func__, &OpenPort::set_loopback, port, has_loopback);
}

doca_error_t softdpu_port_set_rss(softdpu_port* port, uint16_t count, const uint8_t* key,
                                  bool hashes_ports) {
  return api::call(__func__, &OpenPort::set_rss, port, count, key, hashes_ports);
}

doca_error_t softdpu_port_get_facts(softdpu_port* port, softdpu_port_facts* facts) {
  return api::get(__func__, facts, &OpenPort::facts, port);
}

uint32_t softdpu_port_send(softdpu_port* port, const softdpu_frame* frames, uint32_t count) {
  return api::value<uint32_t>(__func__, 0, &OpenPort::send, port, frames, count);
}

doca_error_t softdpu_port_queue_create(softdpu_port* port, uint16_t id, uint32_t depth,
                                       uint32_t longest, softdpu_port_queue** queue) {
  return api::get(__func__, queue, PortQueue::create, port, id, depth, longest);
}

doca_error_t softdpu_port_queue_destroy(softdpu_port_queue* queue) {
  return api::destroy<PortQueue>(__func__, queue);
}

uint32_t softdpu_port_queue_receive(softdpu_port_queue* queue, softdpu_frame* frames,
                                    uint32_t count) {
  return api::value<uint32_t>(__func__, 0, &PortQueue::receive, queue, frames, count);
}

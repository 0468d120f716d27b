// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/target.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <filesystem>

namespace softdpu::nvmf::target {

Target::Target(const Settings& settings)
    : subsystem_(open_files(settings)),
      shared_{subsystem_, Controllers(subsystem_), settings.warn, settings.note},
      listener_(bind(settings.address)),
      offload_(subsystem_, drive_, devices_, listener_->verbs, settings.warn) {
  subsystem_.limits = offload_.limits();
  subsystem_.traffic = [this](uint32_t nsid) { return offload_.traffic(nsid); };
  subsystem_.flush = [this](Drive::Done done) { drive_.flush(NVME_NSID_ALL, std::move(done)); };
  if (rdma_listen(listener_.get(), 128) != 0) throw_system_error("listen on " + address().text());
}

Target::~Target() {
  try {
    disconnect_all();
  } catch (const std::exception& error) {
    shared_.warn(error.what());
  }
}

Subsystem Target::open_files(const Settings& settings) {
  const auto most = obtain<uint32_t>("read a limit", doca_sta_get_max_ns_per_subs);
  if (settings.files.size() > most) {
    throw std::runtime_error(fmt::format("a subsystem has at most {} namespaces", most));
  }
  Subsystem subsystem{settings.nqn, settings.allowed_hosts};
  for (const std::string& file : settings.files) {
    for (const Namespace& earlier : subsystem.namespaces) {
      std::error_code left_to_the_drive;
      if (std::filesystem::equivalent(file, earlier.path, left_to_the_drive)) {
        throw std::runtime_error(
            fmt::format("{} is namespace {} already", printable(file), earlier.id));
      }
    }
    subsystem.namespaces.push_back(drive_.add(settings.nqn, file, settings.block_size));
  }
  return subsystem;
}

CmId Target::bind(Address address) const {
  CmId id = channel_.create_id();
  if (rdma_bind_addr(id.get(), address.get()) == 0) return id;
  const int error = errno;
  const std::string doing = "listen on " + address.text();
  // Linux also says EADDRNOTAVAIL when one of two listeners on a port is for every address.
  if (error == ENODEV || error == EADDRNOTAVAIL) {
    throw std::runtime_error("cannot " + doing + ": no RDMA device has that address" +
                             (error == ENODEV ? "" : ", or the port is taken"));
  }
  throw_system_error(doing, error);
}

void Target::serve_until(int fd) {
  enum { caller, connections, disk, engine, first_admin_queue };
  for (;;) {
    offload_.progress();
    const Clock::time_point deadline = tidy();

    std::vector<pollfd> watched{{fd, POLLIN},
                                {channel_.fd(), POLLIN},
                                {drive_.fd(), POLLIN},
                                {offload_.request_notification(), POLLIN}};
    for (const auto& queue : admin_queues_) watched.push_back({queue->fd(), POLLIN});
    if (poll(watched.data(), watched.size(), milliseconds_until(deadline)) < 0 && errno != EINTR) {
      throw_system_error("wait for hosts");
    }

    for (size_t i = first_admin_queue; i < watched.size(); ++i) {
      if (watched[i].revents) admin_queues_[i - first_admin_queue]->serve();
    }
    if (watched[disk].revents) drive_.deliver();
    if (watched[connections].revents) {
      while (const std::optional<CmEvent> event = channel_.next_event()) handle(*event);
    }
    if (watched[caller].revents) return;
  }
}

void Target::handle(const CmEvent& event) {
  if (event.type == RDMA_CM_EVENT_CONNECT_REQUEST) return accept(event);
  // The ids that STA owns stay on our channel, and keep their context.
  auto* const connection = static_cast<Connection*>(event.id->context);
  if (!connection) throw std::runtime_error("the RDMA device or its address has gone");
  if (event.type == RDMA_CM_EVENT_ESTABLISHED) return connection->established();
  offload_.progress();  // if STA broke the connection it has said why, and closing would drop that
  connection->close();
}

void Target::accept(const CmEvent& event) {
  CmId id(event.id);
  const auto reject = [&](Refusal reason, const std::string& why) {
    shared_.warn("refused a connection: " + why);
    const QueueRejection rejection{.reason = reason};
    if (id) rdma_reject(id.get(), &rejection, sizeof rejection);
  };
  auto parsed = parse_queue_request(event.private_data, subsystem_.limits.queues);
  if (event.initiator_depth == 0) parsed = Refusal::responder_resources;
  if (const auto* refusal = std::get_if<Refusal>(&parsed)) {
    return reject(*refusal, describe(*refusal));
  }
  const auto& request = std::get<QueueRequest>(parsed);
  try {
    if (request.queue_id == 0) {
      admin_queues_.push_back(std::make_unique<AdminQueue>(shared_, id, request));
    } else {
      io_queues_.push_back(std::make_shared<IoQueue>(shared_, offload_, drive_, id, request));
    }
  } catch (const std::exception& error) {
    reject(Refusal::resources, error.what());
  }
}

Clock::time_point Target::tidy() {
  const Clock::time_point now = Clock::now();
  Clock::time_point next = Clock::time_point::max();
  const auto sweep = [&](auto& queues) {
    for (const auto& queue : queues) queue->expire(now);
    std::erase_if(queues, [](const auto& queue) { return queue->is_closed(); });
    for (const auto& queue : queues) next = std::min(next, queue->deadline());
  };
  sweep(admin_queues_);
  for (const auto& queue : io_queues_) {
    if (queue->is_orphan()) queue->close();
  }
  sweep(io_queues_);
  return next;
}

void Target::disconnect_all() {
  for (const auto& queue : admin_queues_) queue->close();
  for (const auto& queue : io_queues_) queue->close();
  for (tidy(); !io_queues_.empty(); tidy()) {
    pollfd engine{offload_.request_notification(), POLLIN};
    poll(&engine, 1, -1);
    offload_.progress();
  }
}

void Target::finish() {
  listener_.reset();
  disconnect_all();
  const Status status = drive_.flush_all();
  if (status != Status::success) throw std::runtime_error("cannot flush: " + describe(status));
}

std::string Target::statistics() const {
  const auto count = [&](std::string_view name) { return offload_.count(name); };
  std::string text = fmt::format(
      "statistics:\n"
      "  offloaded to the engine: reads={} writes={} flushes={} malformed={}\n"
      "  reached the application: reads={} writes={} others={} admin={}\n"
      "  connected now: admin_queues={} io_queues={}\n",
      count("offloaded_reads"), count("offloaded_writes"), count("offloaded_flushes"),
      count("invalid_capsules"), count("non_offloaded_reads"), count("non_offloaded_writes"),
      count("non_offloaded_others"), shared_.admin_commands, admin_queues_.size(),
      io_queues_.size());
  for (const Namespace& space : subsystem_.namespaces) {
    const Traffic traffic = offload_.traffic(space.id);
    text += fmt::format(
        "  namespace {}: reads={} writes={} flushes={} read_bytes={} written_bytes={} errors={}\n",
        space.id, traffic.reads, traffic.writes, traffic.flushes, traffic.read_bytes,
        traffic.written_bytes, traffic.errors);
  }
  return text;
}

}  // namespace softdpu::nvmf::target

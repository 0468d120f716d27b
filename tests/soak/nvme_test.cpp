// SPDX-License-Identifier: Apache-2.0
// A host writes to the disk of `softdpu nvmf serve`, and reads each write back.

#include <fmt/format.h>

#include <netinet/in.h>
#include <sys/socket.h>
#include <fstream>

#include "nvme/host/controller.hpp"
#include "soak/referee.hpp"
#include "support/tunnels.hpp"

namespace softdpu::test::soak {
namespace {

constexpr const char* soak_nqn = "nqn.2025-01.com.example:soak";
constexpr size_t sector = 512;

/// Rounds take turns with these, as a dead host's last writes may still be on their way.
constexpr size_t extents = 8, extent_size = Plan::most_messages * Message::largest;

/// What a round writes, and where.
struct Writes {
  Writes(const Plan& plan, uint32_t serial)
      : script(script_of(plan, Seat::victim, Lane::data, Message::largest, sector)),
        base(serial % extents * extent_size) {}

  nvmf::Command command(uint8_t opcode, size_t index) const {
    return nvmf::block_command(opcode, 1, (base + script[index].place) / sector,
                               script[index].size / sector);
  }

  Script script;
  size_t base;
};

class NvmeActor : public Actor {
 public:
  void meet(Turn& turn) override try {
    if (!turn.await_server()) return;
    turn.enter(Stage::connect);
    // Its time limit is longer than the referee's, so that a hang does not pass for a death.
    nvmf::host::Controller controller({nvmf::Address::parse("127.64.0.1"), soak_nqn,
                                       "nqn.2025-01.com.example:host", std::chrono::minutes(10)});
    turn.step();
    auto queues = controller.open_queues(1, window, Message::largest);
    exchange(turn, *queues.front());
    turn.enter(Stage::disconnect);
    queues.clear();
    turn.step();
  } catch (const std::runtime_error& error) {
    turn.lose_peer(error.what());
  }

 private:
  static void exchange(Turn& turn, nvmf::host::Queue& queue) {
    const Writes writes(turn.plan(), turn.serial());
    struct Use {
      size_t index;
      bool reads;
    };
    std::array<Use, window> uses{};
    size_t begun = 0, verified = 0;
    const auto buffer = [&](size_t slot) {
      return reinterpret_cast<char*>(queue.buffer(slot).data());
    };
    const auto write_next = [&](nvmf::host::Slot slot) {
      if (begun == writes.script.size()) return;
      const Message& message = writes.script[begun];
      message.bytes().copy(buffer(slot), message.size);
      queue.submit(slot, writes.command(nvme_cmd_write, begun), message.size);
      uses[slot] = {begun++, false};
      turn.step();
    };

    turn.enter(Stage::traffic);
    for (size_t slot = 0; slot < window; ++slot) write_next(slot);
    while (verified < writes.script.size() && !turn.quits(verified)) {
      for (const nvmf::Completion& response : queue.wait()) {
        if (response.status() != nvmf::Status::success) {
          throw std::runtime_error(nvmf::describe(response.status()));
        }
        const nvmf::host::Slot slot = response.command_id;
        const size_t index = uses[slot].index;
        const Message& message = writes.script[index];
        if (std::exchange(uses[slot].reads, true)) {
          EXPECT_TRUE(std::string_view(buffer(slot), message.size) == message.bytes())
              << "write " << index << " reads back wrong";
          ++verified;
          write_next(slot);
        } else {
          turn.acknowledge(index);
          std::memset(buffer(slot), 0, message.size);
          queue.submit(slot, writes.command(nvme_cmd_read, index), message.size);
        }
      }
    }
  }
};

const Role nvme_actor("nvme", act_as<NvmeActor>);

std::filesystem::path soak_disk() { return scratch() / "disk"; }

Program nvme_target() {
  std::filesystem::resize_file(write_file(soak_disk(), ""), extents * extent_size);
  return {{std::string(SOFTDPU_SDK_DIR) + "/bin/softdpu", "nvmf", "serve", "--nqn", soak_nqn,
           "--namespace", soak_disk()},
          {},
          "listening"};
}

template <Seat host>
void find_acknowledged_writes(Board& board) {
  const Writes writes(board.plan, board.serial);
  const uint32_t acknowledged = board.at(host).acknowledged[static_cast<size_t>(Lane::data)];
  std::ifstream disk(soak_disk(), std::ios::binary);
  for (size_t index = 0; index < writes.script.size(); ++index) {
    if ((acknowledged >> index & 1) == 0) continue;
    const Message& message = writes.script[index];
    std::string bytes(message.size, '\0');
    disk.seekg(static_cast<std::streamoff>(writes.base + message.place));
    disk.read(bytes.data(), std::ssize(bytes));
    if (bytes == message.bytes()) continue;
    throw std::runtime_error(
        fmt::format("write {} was acknowledged, and is not in the file", index));
  }
}

TEST(Soak, NvmeHost) {
  soak({.victim = Program::actor(nvme_actor),
        .survivors = {nvme_target()},
        .audit = find_acknowledged_writes<Seat::victim>});
}

#ifdef SOAK_TUNNELS
std::string free_address() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT_EQ(bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
  close(probe);
  // No other test uses this address of loopback, so none takes the port meanwhile.
  return "127.0.77.1:" + std::to_string(ntohs(address.sin_port));
}

TEST(Soak, Tunnel) {
  const std::string where = free_address();
  std::filesystem::create_directory(fabric_named("far"));
  std::filesystem::permissions(fabric_named("far"), std::filesystem::perms::owner_all);
  Program target = nvme_target();
  target.environment = on_node(0, "far");
  soak({.victim =
            Program{Tunnel::command("--connect", where, "fabric"), {"UCX_TLS=tcp"}, "connected"},
        .survivors = {target,
                      {Tunnel::command("--listen", where, "far"), {"UCX_TLS=tcp"}, "listening"},
                      Program::actor(nvme_actor, on_node(1))},
        .longest_pause = std::chrono::milliseconds(500),
        .audit = find_acknowledged_writes<Seat::survivor>});
}
#endif

TEST(Soak, NvmeTarget) {
  soak({.victim = nvme_target(),
        .survivors = {Program::actor(nvme_actor)},
        .audit = find_acknowledged_writes<Seat::survivor>});
}

}  // namespace
}  // namespace softdpu::test::soak

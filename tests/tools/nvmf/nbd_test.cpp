// SPDX-License-Identifier: Apache-2.0
// `softdpu nvmf nbd`, through libnbd and the usual clients.

#include <libnbd.h>
#include <sys/stat.h>

#include <random>
#include <thread>

#include "served.hpp"

namespace softdpu::test {
namespace {

std::string socket_path() { return scratch() / "nbd.sock"; }
std::string uri() { return "nbd+unix:///?socket=" + socket_path(); }

struct Export : Command {
  explicit Export(const Words& options = {})
      : Command(nvmf_command(Words{"nbd", "--socket", socket_path()} + options)) {
    if (!patiently([&] { return output().ends_with('\n'); }) || !output().starts_with("listening"))
      throw std::runtime_error("no export: " + output());
  }
  ~Export() {
    if (pid() != 0) stop();
  }
  void stop() {
    kill(pid(), SIGTERM);
    const Outcome outcome = wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("Sanitizer")));
  }
};

/// Each request gives its error number, or 0.
class NbdClient {
 public:
  NbdClient() {
    nbd_set_strict_mode(get(), 0);  // so that the server is the one to refuse
    if (nbd_connect_unix(get(), socket_path().c_str()) != 0)
      throw std::runtime_error(nbd_get_error());
  }
  nbd_handle* get() const { return handle_.get(); }
  int write(uint64_t offset, const std::string& data, uint32_t flags = 0) const {
    return error_of(nbd_pwrite(get(), data.data(), data.size(), offset, flags));
  }
  int flush() const { return error_of(nbd_flush(get(), 0)); }
  std::string read(uint64_t offset, size_t size) const {
    std::string data(size, '\0');
    return nbd_pread(get(), data.data(), size, offset, 0) == 0 ? data
                                                               : std::strerror(nbd_get_errno());
  }

 private:
  static int error_of(int result) { return result == 0 ? 0 : nbd_get_errno(); }
  const std::unique_ptr<nbd_handle, void (*)(nbd_handle*)> handle_{nbd_create(), nbd_close};
};

TEST(Nbd, AnyRequestAtAnyOffsetAgreesWithAModel) {
  const std::string disk = make_disk("disk");
  std::string model = read_file(disk);
  const Served target(disk, {"--block-size", "4k"});
  const Export exported;
  const NbdClient client;
  std::mt19937 dice(1);
  for (int round = 0; round < 300; ++round) {
    const size_t size = 1 + dice() % (size_t{2} << dice() % 18),
                 offset = dice() % (model.size() - size);
    const uint32_t fua = dice() % 8 == 0 ? LIBNBD_CMD_FLAG_FUA : 0;
    if (round % 3 == 0) {
      ASSERT_TRUE(client.read(offset, size) == model.substr(offset, size)) << round;
    } else if (round % 3 == 1) {
      model.replace(offset, size, noise(size, round));
      ASSERT_EQ(client.write(offset, model.substr(offset, size), fua), 0);
    } else {
      model.replace(offset, size, size, '\0');
      ASSERT_EQ(
          nbd_zero(client.get(), size, offset, fua | (dice() % 2 ? LIBNBD_CMD_FLAG_NO_HOLE : 0)),
          0);
    }
  }
  ASSERT_EQ(client.write(0, std::string(20'000, 'x')), 0);
  ASSERT_EQ(nbd_trim(client.get(), 10'000, 100, 0), 0);
  EXPECT_TRUE(read_file(disk) ==
              model.replace(0, 20'000, 20'000, 'x').replace(4096, 4096, 4096, '\0'));
}

TEST(Nbd, WritesToOneBlockAtOnceAllLand) {
  const std::string disk = make_sparse_disk("disk", mebibyte);
  const Served target(disk);
  const Export exported;
  std::string expected;
  for (char writer = 0; writer < 8; ++writer)
    expected += std::string(100, static_cast<char>('a' + writer));
  {
    std::vector<std::jthread> writers;
    for (size_t own = 0; own < 800; own += 100) {
      writers.emplace_back([&expected, own] {
        const NbdClient client;
        for (size_t at = own; at < own + 100; ++at)
          EXPECT_EQ(client.write(at, expected.substr(at, 1)), 0);
      });
    }
  }
  EXPECT_EQ(read_file(disk).substr(0, 800), expected);
}

TEST(Nbd, TheUsualToolsWork) {
  const std::string disk = make_sparse_disk("disk", 8 * mebibyte),
                    image =
                        write_file(scratch() / "image", noise(3 * mebibyte + 512, 2) +
                                                            std::string(5 * mebibyte - 512, '\0')),
                    copy = scratch() / "copy";
  const Served target(disk);
  const Export exported;
  for (const Words& command : {Words{"nbdcopy", "--flush", image, uri()},
                               Words{"qemu-img", "compare", "-f", "raw", "-F", "raw", image, uri()},
                               Words{"qemu-img", "convert", "-O", "raw", uri(), copy},
                               Words{"qemu-io", "-f", "raw", "-c", "write -P 7 1001 70000", "-c",
                                     "discard 1M 1M", "-c", "read -P 7 1001 70000", uri()}}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command[0] << outcome.out << outcome.err;
  }
  EXPECT_TRUE(read_file(copy) == read_file(image));
  EXPECT_EQ(read_file(disk).substr(1001, 70'000), std::string(70'000, 7));
}

TEST(Nbd, AVerifyingFioOutlivesItsTargetAndItsDataGoesThroughSta) {
  const std::string disk = make_sparse_disk("disk", 16 * mebibyte);
  // The first target stalls part of the way through, so the kill finds commands in flight.
  Served first(disk, {}, {"env", "SOFTDPU_FAULT=drive=write,nth=300-,hang"});
  const Export exported;
  Command fio({"fio", "--name=verify", "--ioengine=nbd", "--uri=" + uri(), "--rw=randwrite",
               "--bs=8k", "--size=16m", "--iodepth=32", "--fsync=200", "--end_fsync=1",
               "--verify=crc32c", "--verify_state_save=0"});
  ASSERT_TRUE(patiently([&] { return first.has_said("strikes"); }));
  first.stop(SIGKILL);
  const Served second(disk);

  const Outcome outcome = fio.wait();

  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err << exported.output();
  EXPECT_THAT(exported.output(), AllOf(HasSubstr("reconnected"), Not(HasSubstr("lost"))));
  // 1,749 of the 2,048 writes were left, and up to 31 earlier ones had not been answered.
  EXPECT_THAT(second.statistics(), AllOf(ContainsRegex("offloaded to the engine: reads=[0-9]{4} "
                                                       "writes=17(49|[5-7][0-9]|80) "),
                                         HasSubstr("reached the application: reads=0 writes=0")));
}

TEST(Nbd, AFlushFailsForWritesThatAPowerCutTook) {
  const std::string disk = make_disk("disk"), before = read_file(disk);
  Served first(disk, {}, {"env", "SOFTDPU_FAULT=drive=flush,power-cut;drive=write,nth=2,full"});
  const Export exported;
  const NbdClient writer, other;
  ASSERT_EQ(writer.write(0, std::string(4096, 'x')), 0);
  ASSERT_EQ(writer.write(0, std::string(4096, 'y')), ENOSPC);  // which must not hide the loss
  std::jthread flusher([&] { EXPECT_EQ(writer.flush(), EIO); });
  ASSERT_TRUE(patiently([&] { return first.has_said("the power is cut"); }));
  first.stop(SIGKILL);
  const Served second(disk);
  flusher.join();

  EXPECT_EQ(other.flush(), EIO);
  EXPECT_EQ(writer.flush(), 0);
  EXPECT_EQ(NbdClient().flush(), 0);
  EXPECT_TRUE(writer.read(0, 4096) == before.substr(0, 4096));
}

TEST(Nbd, AnotherDiskAtTheSameAddressIsLeftAlone) {
  const std::string disk = make_disk("disk"), stranger = make_disk("stranger"),
                    before = read_file(stranger);
  std::optional<Served> target(std::in_place, disk);
  const Export exported({"--timeout", "2s"});
  const NbdClient client;
  target.emplace(stranger);
  EXPECT_EQ(client.write(0, "x"), EIO);
  EXPECT_THAT(exported.output(), HasSubstr("is now another disk"));
  EXPECT_TRUE(read_file(stranger) == before);
  target.emplace(disk);
  EXPECT_EQ(client.write(0, "x"), 0);
}

TEST(Nbd, NvmeErrorsBecomeNbdErrors) {
  const Served target(make_disk("disk"), {},
                      {"env", "SOFTDPU_FAULT=drive=read,lba=8;drive=write,lba=16,full"});
  const Export exported;
  const NbdClient client;
  EXPECT_EQ(client.read(4000, 200), std::strerror(EIO));
  EXPECT_EQ(client.write(8192, std::string(512, 'x')), ENOSPC);
  EXPECT_EQ(client.write(0, "x"), 0);
}

TEST(Nbd, AReadOnlyExportChangesNothing) {
  const std::string disk = make_disk("disk"), before = read_file(disk);
  const Served target(disk);
  const Export exported({"--read-only"});
  const NbdClient client;
  EXPECT_EQ(nbd_is_read_only(client.get()), 1);
  EXPECT_EQ(client.write(0, "x"), EPERM);
  EXPECT_NE(nbd_trim(client.get(), 4096, 0, 0), 0);
  EXPECT_TRUE(client.read(0, mebibyte) == before && read_file(disk) == before);
}

TEST(Nbd, TheSocketIsPrivateAndReplacesOnlyADeadOne) {
  EXPECT_THAT(run_nvmf({"nbd", "--socket", socket_path()}), FailsWith(1, "nothing listens there"));
  const std::string disk = make_disk("disk");
  const Served target(disk);
  EXPECT_THAT(run_nvmf({"nbd", "--socket", disk}), FailsWith(1, "is not a socket"));
  EXPECT_THAT(run_nvmf({"nbd", "--socket", std::string(200, 'x')}),
              FailsWith(1, "from 1 to 107 bytes"));
  umask(0);
  Export killed;
  EXPECT_EQ(std::filesystem::status(socket_path()).permissions(), std::filesystem::perms{0600});
  EXPECT_THAT(run_nvmf({"nbd", "--socket", socket_path()}), FailsWith(1, "is in use"));
  kill(killed.pid(), SIGKILL);
  killed.wait();
  ASSERT_TRUE(target.comes_to("admin_queues=0"));
  ASSERT_TRUE(patiently([] {
    return run({"nbdinfo", uri()}).err.find("refused") != std::string::npos;
  }));

  Export fresh;
  const NbdClient idle;
  fresh.stop();
  EXPECT_FALSE(std::filesystem::exists(socket_path()));
}

}  // namespace
}  // namespace softdpu::test

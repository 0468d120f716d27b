// SPDX-License-Identifier: Apache-2.0
// Flow's ESP beside Linux's. It changes the network's settings, so it runs only in the guest, where
// `nowhere` is the far end of eth0's cable.

#include <linux/if_packet.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <sys/socket.h>

#include "doca/flow/ipsec.hpp"

namespace softdpu::test {
namespace {

constexpr uint32_t linux_address = 0xc0000201, our_address = 0xc0000202;

class Socket {
 public:
  template <class Address>
  Socket(int domain, int type, int protocol, const Address& address)
      : descriptor_(socket(domain, type, protocol)) {
    const timeval patience{.tv_sec = 60};
    EXPECT_EQ(setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    EXPECT_EQ(bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  ~Socket() { close(descriptor_); }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  void connect_to(const sockaddr_in& address) const {
    EXPECT_EQ(connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  void send(const std::string& bytes) const {
    EXPECT_EQ(write(descriptor_, bytes.data(), bytes.size()), std::ssize(bytes));
  }
  std::string receive() const {
    std::string bytes(2048, 0);
    bytes.resize(std::max<ssize_t>(read(descriptor_, bytes.data(), bytes.size()), 0));
    return bytes;
  }

 private:
  const int descriptor_;
};

class LinuxEsp : public WithIpsec {
 protected:
  static void SetUpTestSuite() { unsetenv("SOFTDPU_RDMA"); }  // the wire needs our own devices

  void expect_agreement(const Association& association, const std::string& mode,
                        const std::string& flags) {
    ASSERT_NE(if_nametoindex("nowhere"), 0U) << "this is not the guest";
    std::string key = "0x";
    for (const uint8_t byte : association.key() + big_endian(Association::salt, 4))
      key += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    std::string commands =
        "xfrm state flush\nxfrm policy flush\nlink set eth0 address 02:00:00:00:00:02\n"
        "neigh replace 192.0.2.2 lladdr 02:00:00:00:00:01 dev eth0\n";
    for (const bool is_in : {true, false}) {
      const std::string ends =
          is_in ? "src 192.0.2.2 dst 192.0.2.1" : "src 192.0.2.1 dst 192.0.2.2";
      commands.append("xfrm state add ")
          .append(ends)
          .append(" proto esp spi 0x1234 mode ")
          .append(mode)
          .append(" replay-window 32 ")
          .append(flags)
          .append(" aead rfc4106(gcm(aes)) ")
          .append(key)
          .append(" ")
          .append(std::to_string(8 * association.icv_size));
      commands.append("\nxfrm policy add ")
          .append(ends)
          .append(is_in ? " dir in" : " dir out")
          .append(" tmpl ")
          .append(ends)
          .append(" proto esp mode ")
          .append(mode) += '\n';
    }
    const Outcome set = run({"ip", "-batch", write_file(scratch() / "commands", commands)});
    ASSERT_EQ(set.status, 0) << set.err;

    const Socket cable(
        AF_PACKET, SOCK_RAW, 0,
        sockaddr_ll{AF_PACKET, htons(ETH_P_IP), static_cast<int>(if_nametoindex("nowhere"))});
    const Socket server(AF_INET, SOCK_DGRAM, 0,
                        sockaddr_in{AF_INET, htons(4), {htonl(linux_address)}});
    server.connect_to({AF_INET, htons(3), {htonl(our_address)}});
    doca_flow_pipe *const sender = encrypting(association), *const receiver =
                                                                decrypting(association);
    std::string sealed;
    for (const std::string answer : {"a", "ab", "abc", "abcd"}) {
      cable.send(through(sender, {Tuple{our_address, linux_address}.frame()}).at(0));
      ASSERT_EQ(server.receive(), "data");
      server.send(answer);
      sealed = cable.receive();
      ASSERT_EQ(sealed.at(14 + 9), IPPROTO_ESP);
      EXPECT_EQ(through(receiver, {sealed}).at(0).substr(14 + 20 + 8), answer);
    }
    std::string damaged = sealed;
    damaged.back() ^= 1;
    EXPECT_THAT(through(receiver, {sealed, damaged}), IsEmpty());
    EXPECT_EQ(frames_of(replayed), 1U);
    EXPECT_EQ(frames_of(bad_icv), 1U);
  }
};

TEST_F(LinuxEsp, TransportMode) { expect_agreement({}, "transport", ""); }

TEST_F(LinuxEsp, TunnelModeWithALongKeyAShortIcvAndExtendedNumbers) {
  std::string headers = Tuple{our_address, linux_address}.frame().substr(0, 14 + 20);
  headers[14 + 9] = IPPROTO_ESP;
  expect_agreement({32, 12, true, 0, DOCA_FLOW_CRYPTO_HEADER_ESP_TUNNEL, headers}, "tunnel",
                   "flag esn");
}

}  // namespace
}  // namespace softdpu::test

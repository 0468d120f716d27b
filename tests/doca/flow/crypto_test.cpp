// SPDX-License-Identifier: Apache-2.0
// ESP beside scapy's, and PSP beside its specification.

#include "ipsec.hpp"
#include "scapy.hpp"

namespace softdpu::test {
namespace {

/// esp(packet, number) is the frame that scapy's IPsec makes, with the number as its IV.
const char* const esp_definitions = R"(
from scapy.layers.ipsec import SecurityAssociation, ESP, CRYPT_ALGOS
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
KEY, SALT = bytes(range(1, 33)), bytes.fromhex("a1b2c3d4")
def esp(packet, number, key=16, icv=16, esn=False, **more):
    sa = SecurityAssociation(ESP, spi=0x1234, crypt_algo="AES-GCM", crypt_key=KEY[:key] + SALT,
                             esn_en=esn, esn=number >> 32, **more)
    sa.seq_num = number & 0xffffffff
    sealed = sa.encrypt(packet.__class__(bytes(packet)), iv=number.to_bytes(8, "big"))
    # A shorter ICV is the start of the whole one.
    sealed[ESP].data = sealed[ESP].data[:len(sealed[ESP].data) - 16 + icv]
    for name in "len", "plen", "chksum":
        if name in sealed.fields: delattr(sealed, name)
    if UDP in sealed: del sealed[UDP].len
    return E / sealed
def overpadded(number):
    start = bytes.fromhex("00001234") + number.to_bytes(4, "big")
    iv = number.to_bytes(8, "big")
    return E / A(proto=50) / (start + iv + AESGCM(KEY[:16]).encrypt(SALT + iv, b"ab\x09\x11", start))
def data(size): return A() / UDP(sport=3, dport=4) / (b"x" * size)
TUNNEL = A("0.0.0.8", "0.0.0.9", id=7, proto=50)
)";

class FlowIpsec : public WithIpsec {
 protected:
  /// `arguments` follow the packet and its number, in a call of esp().
  void expect_as_scapy(Association association, const Words& packets, const std::string& arguments,
                       const std::string& headers = "b''") {
    Words expressions{headers};
    for (const std::string& packet : packets) expressions.push_back("E/" + packet);
    uint64_t number = std::max<uint64_t>(association.first_number, 1);
    const std::string rest = ", " + arguments + ")";
    for (const std::string& packet : packets)
      expressions.push_back(("esp(" + packet + ", " + std::to_string(number++)).append(rest));
    const Frames made = scapy(expressions, esp_definitions);
    ASSERT_EQ(made.size(), expressions.size());
    const auto middle = made.end() - static_cast<ptrdiff_t>(packets.size());
    const Frames clear(made.begin() + 1, middle), sealed(middle, made.end());
    association.headers = made[0];
    EXPECT_EQ(through(encrypting(association), clear), sealed);
    EXPECT_EQ(through(decrypting(association), sealed), clear);
  }
};

TEST_F(FlowIpsec, TransportModeAgreesWithScapyForEachPadding) {
  expect_as_scapy({}, {"data(0)", "data(1)", "data(2)", "data(1399)", "B()/TCP()/'payload'"}, "");
}

TEST_F(FlowIpsec, TunnelModeAgreesWithScapyWithALongKeyAndAShortIcv) {
  expect_as_scapy({.key_size = 32, .icv_size = 8, .mode = DOCA_FLOW_CRYPTO_HEADER_ESP_TUNNEL},
                  {"data(5)", "B()/TCP()/'payload'"}, "32, 8, tunnel_header=TUNNEL", "E/TUNNEL");
}

TEST_F(FlowIpsec, EspInUdpAgreesWithScapy) {
  expect_as_scapy({.icv_size = 12, .mode = DOCA_FLOW_CRYPTO_HEADER_UDP_ESP_OVER_IPV4}, {"data(5)"},
                  "16, 12, nat_t_header=U(4500)", "U(4500)");
}

TEST_F(FlowIpsec, TheNonEspMarkerIsAddedAndRemoved) {
  const Frames frames = scapy(
      {"E/A()/U(4500)/'ike'", "E/A()/U(4500)/bytes(4)/'ike'", "E/A()/TCP()", "E/A()/U(4500)/'i'"});
  ASSERT_EQ(frames.size(), 4U);
  const auto marking = [&](doca_flow_crypto_encap_action_type how) {
    return filled({.actions = reformatting(how, DOCA_FLOW_CRYPTO_HEADER_NON_ESP_MARKER, 0,
                                           std::string(4, 0))});
  };
  EXPECT_THAT(through(marking(DOCA_FLOW_CRYPTO_REFORMAT_ENCAP), {frames[0], frames[2]}),
              ElementsAre(frames[1]));
  EXPECT_THAT(through(marking(DOCA_FLOW_CRYPTO_REFORMAT_DECAP), {frames[1], frames[2], frames[3]}),
              ElementsAre(frames[0]));
}

TEST_F(FlowIpsec, AnOrderedListEncryptsAsScapyDoes) {
  const Frames frames = scapy({"E/data(5)", "esp(data(5), 1)"}, esp_definitions);
  set_up(sending_id, {});
  const doca_flow_actions actions =
      reformatting(DOCA_FLOW_CRYPTO_REFORMAT_ENCAP, DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV4, 16,
                   big_endian(Association::spi, 4) + std::string(12, 0));
  doca_flow_crypto crypto{.has_crypto_encap = true,
                          .crypto_encap = actions.crypto_encap,
                          .crypto = with_sa(DOCA_FLOW_CRYPTO_ACTION_ENCRYPT, sending_id)};
  doca_flow_ordered_list_element element{DOCA_FLOW_ORDERED_LIST_ELEMENT_CRYPTO};
  element.crypto = &crypto;
  EXPECT_THAT(through(into_list({element}), {frames.at(0)}), ElementsAre(frames.at(1)));
}

TEST_F(FlowIpsec, ExtendedNumbersAgreeWithScapyAsTheLowHalfWraps) {
  expect_as_scapy({.has_extended_numbers = true, .first_number = UINT32_MAX - 1},
                  {"data(1)", "data(2)", "data(3)", "data(4)"}, "esn=True");
  uint32_t id = sending_id;
  doca_flow_resource_query query{};
  ASSERT_OK(doca_flow_shared_resources_query(DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA, &id, &query, 1));
  EXPECT_EQ(query.ipsec_sa.current_sn, uint64_t{UINT32_MAX} + 2);
}

TEST_F(FlowIpsec, AFragmentHeadersReservedByteIsNoLength) {
  const Frames made = scapy({"E/B(nh=44)/(b'\\x32\\x05' + bytes(6) + bytes(esp(data(99), 1)[ESP]))",
                             "E/B(nh=44)/(b'\\x11\\x05' + bytes(6) + bytes(data(99))[20:])"},
                            esp_definitions);
  EXPECT_THAT(through(decrypting({}), {made.at(0)}), ElementsAre(made.at(1)));
}

TEST_F(FlowIpsec, AnSaNeverUsesANumberTwice) {
  EXPECT_EQ(
      through(encrypting({.first_number = UINT32_MAX - 1}), Frames(4, Tuple{}.frame())).size(), 2U);
}

TEST_F(FlowIpsec, AProgramCannotTurnBackAnSaThatCountsForItself) {
  const Frames made = scapy({"E/data(9)", "esp(data(9), 1)", "esp(data(9), 2)", "esp(data(9), 3)"},
                            esp_definitions);
  ASSERT_EQ(made.size(), 4U);
  doca_flow_pipe *const sender = encrypting({}), *const receiver = decrypting({});
  ASSERT_THAT(through(sender, Frames(2, made[0])), ElementsAre(made[1], made[2]));
  ASSERT_EQ(through(receiver, {made[1], made[2]}), Frames(2, made[0]));

  ASSERT_OK(doca_flow_crypto_ipsec_update_sn(sending_id, 1));
  ASSERT_OK(doca_flow_crypto_ipsec_update_sn(receiving_id, 1));

  EXPECT_THAT(through(sender, {made[0]}), ElementsAre(made[3]));
  EXPECT_THAT(through(receiver, {made[2]}), IsEmpty());
}

TEST_F(FlowIpsec, DamagedAndReplayedPacketsGetTheirSyndromes) {
  const Frames made = scapy({"E/data(9)", "esp(data(9), 1)", "esp(data(9), 40)", "esp(data(9), 9)",
                             "esp(data(9), 8)", "overpadded(50)"},
                            esp_definitions);
  ASSERT_EQ(made.size(), 6U);
  const std::string &clear = made[0], &first = made[1], &late = made[2],
                    &oldest_in_window = made[3], &too_old = made[4];
  doca_flow_pipe* const receiver = decrypting({});
  Frames damaged;
  for (size_t at = 14 + 20; at < late.size(); ++at) damaged.emplace_back(late)[at] ^= 0x10;
  damaged.push_back(late.substr(0, 14 + 20 + 18));
  EXPECT_THAT(through(receiver, damaged + Frames{made[5]}), IsEmpty());
  EXPECT_EQ(frames_of(bad_icv), damaged.size());
  EXPECT_EQ(frames_of(bad_trailer), 1U);

  // None of those has moved the window.
  EXPECT_EQ(through(receiver, {first, late, oldest_in_window}), Frames(3, clear));
  EXPECT_THAT(through(receiver, {late, oldest_in_window, too_old}), IsEmpty());
  EXPECT_EQ(frames_of(replayed), 3U);
}

class FlowPsp : public WithIpsec {
 protected:
  struct Issued {
    uint32_t spi = 0;
    std::array<uint32_t, 8> key{};
  };

  Issued issue() const {
    doca_flow_crypto_psp_spi_key_bulk* bulk = nullptr;
    Issued issued, wiped;
    EXPECT_OK(
        doca_flow_crypto_psp_spi_key_bulk_alloc(ports[0], DOCA_FLOW_CRYPTO_KEY_256, 2, &bulk));
    EXPECT_OK(doca_flow_crypto_psp_spi_key_bulk_generate(bulk));
    EXPECT_OK(doca_flow_crypto_psp_spi_key_bulk_get(bulk, 1, &issued.spi, issued.key.data()));
    EXPECT_OK(doca_flow_crypto_psp_spi_key_wipe(bulk, 1));
    EXPECT_OK(doca_flow_crypto_psp_spi_key_bulk_get(bulk, 1, &wiped.spi, wiped.key.data()));
    EXPECT_THAT(wiped.key, testing::Each(0));
    EXPECT_OK(doca_flow_crypto_psp_spi_key_bulk_free(bulk));
    return issued;
  }

  /// In version 1, with one word in the clear. With `outer` headers, in tunnel mode.
  std::string sealed(Issued issued, const std::string& frame, const std::string& outer = "") {
    doca_flow_shared_resource_cfg cfg{};
    cfg.psp_cfg = {{DOCA_FLOW_CRYPTO_KEY_256, issued.key.data()}};
    EXPECT_OK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_PSP, 0, &cfg));
    doca_flow_actions actions = reformatting(
        DOCA_FLOW_CRYPTO_REFORMAT_ENCAP,
        outer.empty() ? DOCA_FLOW_CRYPTO_HEADER_PSP_OVER_IPV4 : DOCA_FLOW_CRYPTO_HEADER_PSP_TUNNEL,
        16,
        outer + big_endian(1000, 4) + big_endian(0, 4) + big_endian(0x00010105, 4) +
            big_endian(issued.spi, 4) + big_endian(0, 8));
    actions.crypto = {DOCA_FLOW_CRYPTO_ACTION_ENCRYPT, DOCA_FLOW_CRYPTO_RESOURCE_PSP};
    return through(filled({.actions = actions}), {frame}).at(0);
  }

  /// It passes only the frames whose syndrome is OK.
  doca_flow_pipe* receiver(
      doca_flow_crypto_encap_net_type mode = DOCA_FLOW_CRYPTO_HEADER_PSP_OVER_IPV4) const {
    doca_flow_pipe* const unwrapping =
        filled({.mask = {{.parser_meta = {.psp_syndrome = 0xff}}},
                .actions = reformatting(DOCA_FLOW_CRYPTO_REFORMAT_DECAP, mode, 16, "")});
    return filled({.actions = {.crypto = {DOCA_FLOW_CRYPTO_ACTION_DECRYPT,
                                          DOCA_FLOW_CRYPTO_RESOURCE_PSP,
                                          {},
                                          DOCA_FLOW_PSP_DECRYPTION_ID}},
                   .forward = to_pipe(unwrapping)});
  }
};

std::string as_python(const std::string& bytes) {
  std::string list = "bytes([";
  for (const uint8_t byte : bytes) list += std::to_string(byte) + ',';
  return list + "])";
}

/// As a Python expression. The nonce is the SPI and the IV. The header and one word after it are
/// only authenticated.
std::string decryption_of(const std::string& psp, const std::array<uint32_t, 8>& key) {
  return "AESGCM(" + as_python({reinterpret_cast<const char*>(key.data()), sizeof key}) +
         ").decrypt(" + as_python(psp.substr(4, 12)) + ", " + as_python(psp.substr(20)) + ", " +
         as_python(psp.substr(0, 20)) + ")";
}

TEST_F(FlowPsp, AnotherAesGcmOpensWhatWeSeal) {
  const Issued issued = issue();
  const std::string clear = Tuple{}.frame(), frame = sealed(issued, clear),
                    psp = frame.substr(14 + 20 + 8);
  EXPECT_THAT(scapy({decryption_of(psp, issued.key)}, esp_definitions),
              ElementsAre(clear.substr(14 + 20 + 4)));
  EXPECT_EQ(psp[0], IPPROTO_UDP);
}

TEST_F(FlowPsp, TunnelModeCarriesTheWholePacket) {
  const Issued issued = issue();
  const std::string clear = Tuple{}.frame(),
                    frame = sealed(issued, clear, scapy({"E/B(nh=17)"}).at(0)),
                    psp = frame.substr(14 + 40 + 8);
  EXPECT_THAT(
      scapy({"E/B()/U(1000)/" + as_python(psp), decryption_of(psp, issued.key)}, esp_definitions),
      ElementsAre(frame, clear.substr(14 + 4)));
  EXPECT_EQ(psp[0], IPPROTO_IPIP);
  EXPECT_THAT(through(receiver(DOCA_FLOW_CRYPTO_HEADER_PSP_TUNNEL), {frame}), ElementsAre(clear));
}

TEST_F(FlowPsp, AKeyLastsForOneRotationAndDamageIsSeen) {
  const std::string clear = Tuple{}.frame(), old = sealed(issue(), clear);
  std::string damaged = old;
  damaged[14 + 20 + 8 + 16] ^= 1;
  doca_flow_pipe* const opening = receiver();
  EXPECT_THAT(through(opening, {damaged, old}), ElementsAre(clear));
  ASSERT_OK(doca_flow_crypto_psp_master_key_rotate(ports[0]));
  const std::string newer = sealed(issue(), Tuple{7}.frame());
  EXPECT_THAT(through(opening, {old, newer}), ElementsAre(clear, Tuple{7}.frame()));
  ASSERT_OK(doca_flow_crypto_psp_master_key_rotate(ports[0]));
  EXPECT_THAT(through(opening, {old, newer}), ElementsAre(Tuple{7}.frame()));
}

}  // namespace
}  // namespace softdpu::test

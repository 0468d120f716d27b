// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "support/pattern.hpp"

/// These tests are plain librdmacm programs, so they hold for Soft-RoCE too, except in the suites
/// whose name begins with SoftwareDevice. The helpers throw when a call fails, which fails the
/// test.
namespace softdpu::test {

#define EXPECT_ERRNO(call, code)                             \
  do {                                                       \
    const int result = (call), error = errno;                \
    EXPECT_EQ(result, -1);                                   \
    EXPECT_STREQ(std::strerror(error), std::strerror(code)); \
  } while (false)

inline void must(int result, const char* call) {
  if (result != 0)
    throw std::system_error(result > 0 ? result : errno, std::generic_category(), call);
}
#define MUST(...) must(__VA_ARGS__, #__VA_ARGS__)

using Bytes = std::vector<uint8_t>;

struct Closer {
  void operator()(rdma_event_channel* channel) const { rdma_destroy_event_channel(channel); }
  void operator()(rdma_cm_id* id) const { rdma_destroy_ep(id); }
  void operator()(rdma_addrinfo* list) const { rdma_freeaddrinfo(list); }
  void operator()(ibv_mr* mr) const { ibv_dereg_mr(mr); }
  void operator()(ibv_ah* path) const { ibv_destroy_ah(path); }
  void operator()(ibv_pd* pd) const { ibv_dealloc_pd(pd); }
  void operator()(ibv_cq* cq) const { ibv_destroy_cq(cq); }
  void operator()(ibv_qp* qp) const { ibv_destroy_qp(qp); }
};
template <class Object>
using Own = std::unique_ptr<Object, Closer>;

template <class Object>
Own<Object> own(Object* made) {
  must(made ? 0 : -1, "making an object");
  return Own<Object>(made);
}

/// A socket address, written as text.
struct Where {
  std::string host;
  uint16_t port = 0;

  static Where of(const sockaddr* address) {
    char text[INET6_ADDRSTRLEN] = {};
    const auto* in = reinterpret_cast<const sockaddr_in*>(address);
    const auto* in6 = reinterpret_cast<const sockaddr_in6*>(address);
    const bool ipv4 = address->sa_family == AF_INET;
    inet_ntop(address->sa_family, ipv4 ? static_cast<const void*>(&in->sin_addr) : &in6->sin6_addr,
              text, sizeof text);
    return {text, ntohs(ipv4 ? in->sin_port : in6->sin6_port)};
  }

  sockaddr* raw() {
    storage = {};
    auto* in = reinterpret_cast<sockaddr_in*>(&storage);
    auto* in6 = reinterpret_cast<sockaddr_in6*>(&storage);
    if (inet_pton(AF_INET, host.c_str(), &in->sin_addr) == 1) {
      in->sin_family = AF_INET;
    } else if (inet_pton(AF_INET6, host.c_str(), &in6->sin6_addr) == 1) {
      in6->sin6_family = AF_INET6;
    }
    in->sin_port = htons(port);
    return reinterpret_cast<sockaddr*>(&storage);
  }

  std::string text() const { return host + " port " + std::to_string(port); }

  sockaddr_storage storage{};
};

/// The IPv4 address among a device's GIDs.
inline std::string device_host(int index = 0) {
  int count = 0;
  ibv_context** const devices = rdma_get_devices(&count);
  if (index >= count) throw std::runtime_error("too few RDMA devices");
  ibv_gid gid{};
  for (int entry = 0; gid.raw[0] != 0 || gid.raw[11] != 0xff; ++entry) {
    MUST(ibv_query_gid(devices[index], 1, entry, &gid));
  }
  rdma_free_devices(devices);
  char text[INET_ADDRSTRLEN] = {};
  return inet_ntop(AF_INET, &gid.raw[12], text, sizeof text);
}

inline uint16_t port_of(const Own<rdma_cm_id>& id) { return ntohs(rdma_get_src_port(id.get())); }

/// A copy of an event that has been acknowledged.
struct Seen : rdma_cm_event {
  Bytes data;
};

inline Bytes padded(Bytes bytes, size_t size) {
  bytes.resize(size);
  return bytes;
}

inline rdma_conn_param terms(const Bytes& data = {}) {
  return {.private_data = data.data(),
          .private_data_len = static_cast<uint8_t>(data.size()),
          .responder_resources = 1,
          .initiator_depth = 1,
          .retry_count = 7,
          .rnr_retry_count = 7};
}

inline ibv_qp_init_attr small_qp() {
  return {.cap = {8, 8, 1, 1, 0}, .qp_type = IBV_QPT_RC, .sq_sig_all = 1};
}

inline void give_qp(const Own<rdma_cm_id>& id, ibv_pd* pd = nullptr) {
  ibv_qp_init_attr attributes = small_qp();
  attributes.qp_type = id->qp_type;
  MUST(rdma_create_qp(id.get(), pd, &attributes));
}

inline ibv_qp_attr query(ibv_qp* qp) {
  ibv_qp_attr attributes{};
  ibv_qp_init_attr initial{};
  MUST(ibv_query_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_TIMEOUT, &initial));
  return attributes;
}

/// An event channel, and the ids on it.
class Side {
 public:
  Side() = default;
  explicit Side(rdma_port_space space) : space_(space) {}

  rdma_event_channel* channel() const { return channel_.get(); }

  Own<rdma_cm_id> new_id(void* context = nullptr) const {
    rdma_cm_id* id = nullptr;
    MUST(rdma_create_id(channel(), &id, context, space_));
    return own(id);
  }

  bool readable(int limit_ms = 0) const {
    pollfd watched{channel()->fd, POLLIN, 0};
    return poll(&watched, 1, limit_ms) == 1;
  }

  Seen expect(rdma_cm_event_type type) const {
    const std::string wanted = rdma_event_str(type);
    if (!readable(60'000)) throw std::runtime_error("no event instead of " + wanted);
    rdma_cm_event* event = nullptr;
    MUST(rdma_get_cm_event(channel(), &event));
    const auto* data = static_cast<const uint8_t*>(event->param.conn.private_data);
    Seen seen{*event, Bytes(data, data + event->param.conn.private_data_len)};
    MUST(rdma_ack_cm_event(event));
    if (seen.event != type) {
      throw std::runtime_error(
          rdma_event_str(seen.event) +
          (" with status " + std::to_string(seen.status) + " instead of " + wanted));
    }
    return seen;
  }

  Own<rdma_cm_id> bound(Where where, void* context = nullptr) const {
    auto id = new_id(context);
    MUST(rdma_bind_addr(id.get(), where.raw()));
    return id;
  }

  Own<rdma_cm_id> listening(const Where& where, void* context = nullptr) const {
    auto id = bound(where, context);
    MUST(rdma_listen(id.get(), 16));
    return id;
  }

  Own<rdma_cm_id> routed(Where to) const {
    auto id = new_id();
    MUST(rdma_resolve_addr(id.get(), nullptr, to.raw(), 10'000));
    expect(RDMA_CM_EVENT_ADDR_RESOLVED);
    MUST(rdma_resolve_route(id.get(), 10'000));
    expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
    return id;
  }

  /// Sends a request, for a new queue pair.
  Own<rdma_cm_id> calling(const Where& to, rdma_conn_param parameters = terms()) const {
    auto id = routed(to);
    give_qp(id);
    MUST(rdma_connect(id.get(), &parameters));
    return id;
  }

  Own<rdma_cm_id> requested() const { return own(expect(RDMA_CM_EVENT_CONNECT_REQUEST).id); }

  /// Answers the next request, with a new queue pair.
  Own<rdma_cm_id> accepting(rdma_conn_param parameters = terms()) const {
    auto id = requested();
    give_qp(id);
    MUST(rdma_accept(id.get(), &parameters));
    return id;
  }

 private:
  rdma_port_space space_ = RDMA_PS_TCP;
  Own<rdma_event_channel> channel_ = own(rdma_create_event_channel());
};

/// Bytes that are registered for everything.
struct Registered {
  Registered(ibv_pd* pd, Bytes initial)
      : bytes(std::move(initial)),
        mr(own(ibv_reg_mr(
            pd, bytes.data(), bytes.size(),
            IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ))) {}

  void send_on(const Own<rdma_cm_id>& id) {
    MUST(rdma_post_send(id.get(), nullptr, bytes.data(), bytes.size(), mr.get(), 0));
  }
  void receive_on(const Own<rdma_cm_id>& id) {
    MUST(rdma_post_recv(id.get(), nullptr, bytes.data(), bytes.size(), mr.get()));
  }

  Bytes bytes;
  Own<ibv_mr> mr;
};

inline ibv_wc_status sent(const Own<rdma_cm_id>& id) {
  ibv_wc completion{};
  must(rdma_get_send_comp(id.get(), &completion) == 1 ? 0 : -1, "rdma_get_send_comp");
  return completion.status;
}

inline ibv_wc_status received(const Own<rdma_cm_id>& id) {
  ibv_wc completion{};
  must(rdma_get_recv_comp(id.get(), &completion) == 1 ? 0 : -1, "rdma_get_recv_comp");
  return completion.status;
}

inline void expect_message_passes(const Own<rdma_cm_id>& from, const Own<rdma_cm_id>& to) {
  Registered out(from->pd, pattern(3000, from->qp->qp_num)), in(to->pd, Bytes(3000));
  in.receive_on(to);
  out.send_on(from);
  EXPECT_EQ(sent(from), IBV_WC_SUCCESS);
  EXPECT_EQ(received(to), IBV_WC_SUCCESS);
  EXPECT_EQ(in.bytes, out.bytes);
}

/// A server that listens and a client, in one process.
class CmTest : public testing::Test {
 protected:
  struct Ends {
    Own<rdma_cm_id> active, passive;
  };

  Ends connected(const Where& to) const {
    Ends ends{client.calling(to), server.accepting()};
    client.expect(RDMA_CM_EVENT_ESTABLISHED);
    server.expect(RDMA_CM_EVENT_ESTABLISHED);
    return ends;
  }

  Side server, client;
  const std::string host = device_host();
  Own<rdma_cm_id> listener = server.listening({host}, &server);
  Where door{host, port_of(listener)};
};

}  // namespace softdpu::test

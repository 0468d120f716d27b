// SPDX-License-Identifier: Apache-2.0
#include "verbs/cm/endpoints.hpp"

#include <netdb.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "verbs/cm/queues.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

struct LookedUp : rdma_addrinfo {
  sockaddr_storage source, destination;

  void set_source(const sockaddr* address, socklen_t size) {
    ai_src_addr = keep(source, address, size);
    ai_src_len = size;
  }
  void set_destination(const sockaddr* address, socklen_t size) {
    ai_dst_addr = keep(destination, address, size);
    ai_dst_len = size;
  }

  static sockaddr* keep(sockaddr_storage& room, const sockaddr* address, socklen_t size) {
    std::memcpy(&room, address, std::min<size_t>(size, sizeof room));
    return reinterpret_cast<sockaddr*>(&room);
  }
};

int resolve_name(const char* node, const char* service, LookedUp& info) {
  const bool datagrams = info.ai_qp_type == IBV_QPT_UD || info.ai_port_space == RDMA_PS_UDP ||
                         info.ai_port_space == RDMA_PS_IPOIB;
  const bool passive = info.ai_flags & RAI_PASSIVE;
  const addrinfo hints{.ai_flags = (passive ? AI_PASSIVE : 0) |
                                   (info.ai_flags & RAI_NUMERICHOST ? AI_NUMERICHOST : 0),
                       .ai_family = info.ai_family,
                       .ai_socktype = datagrams ? SOCK_DGRAM : SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(node, service, &hints, &found)) return error;
  info.ai_family = found->ai_family;
  if (info.ai_qp_type == 0) info.ai_qp_type = datagrams ? IBV_QPT_UD : IBV_QPT_RC;
  if (info.ai_port_space == 0) info.ai_port_space = datagrams ? RDMA_PS_UDP : RDMA_PS_TCP;
  if (passive) {
    info.set_source(found->ai_addr, found->ai_addrlen);
  } else {
    info.set_destination(found->ai_addr, found->ai_addrlen);
  }
  freeaddrinfo(found);
  return 0;
}

int prepare_listener(Id& id, const rdma_addrinfo& where, ibv_pd* pd, ibv_qp_init_attr* attributes) {
  if (!where.ai_src_addr) return EINVAL;
  if (const int error = id.bind(*where.ai_src_addr)) return error;
  if (pd) id.pd = pd;
  if (attributes) id.request_qp = *attributes;
  return 0;
}

int prepare_caller(Id& id, const rdma_addrinfo& where, ibv_pd* pd, ibv_qp_init_attr* attributes) {
  if (!where.ai_dst_addr) return EINVAL;
  if (const int error = id.resolve_address(where.ai_src_addr, *where.ai_dst_addr)) return error;
  if (const int error = id.resolve_route()) return error;
  return attributes ? create_qp(id, pd, *attributes) : 0;
}

}  // namespace

int look_up(const char* node, const char* service, const rdma_addrinfo* hints,
            rdma_addrinfo*& result) {
  if (!node && !service && !hints) {
    errno = EINVAL;
    return -1;
  }
  const rdma_addrinfo asked = hints ? *hints : rdma_addrinfo{};
  auto info = std::make_unique<LookedUp>();
  info->ai_flags = asked.ai_flags;
  info->ai_family = asked.ai_family;
  info->ai_qp_type = asked.ai_qp_type;
  info->ai_port_space = asked.ai_port_space;
  if (node || service) {
    if (const int error = resolve_name(node, service, *info)) return error;
  } else if (asked.ai_dst_len > 0) {
    info->set_destination(asked.ai_dst_addr, asked.ai_dst_len);
  }
  if (!info->ai_src_addr && asked.ai_src_len > 0) {
    info->set_source(asked.ai_src_addr, asked.ai_src_len);
  }
  result = info.release();
  return 0;
}

void release(rdma_addrinfo* looked_up) {
  const std::unique_ptr<LookedUp> owned(static_cast<LookedUp*>(looked_up));
}

int create_endpoint(const rdma_addrinfo& where, ibv_pd* pd, ibv_qp_init_attr* attributes,
                    rdma_cm_id*& result) {
  if (qp_type_in(where.ai_port_space) != where.ai_qp_type) return EOPNOTSUPP;
  auto id = std::make_unique<Id>(nullptr, nullptr, rdma_port_space(where.ai_port_space));
  if (attributes) attributes->qp_type = id->qp_type;
  const auto prepare = where.ai_flags & RAI_PASSIVE ? prepare_listener : prepare_caller;
  if (const int error = prepare(*id, where, pd, attributes)) return error;
  result = id.release();
  return 0;
}

}  // namespace softdpu::verbs::rdmacm

// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_rdma.h>
#include <sys/socket.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/api/object.hpp"

namespace softdpu::rdma {

/// A doca_rdma_addr: where a server listens, or where a client came from.
class Address : public Object {
 public:
  static constexpr Kind kind{"RDMA address"};

  static Result<std::unique_ptr<Address>> parse(doca_rdma_addr_type type, std::string_view text,
                                                uint16_t port);

  Address(doca_rdma_addr_type type, std::string text, uint16_t port, const sockaddr_storage& socket)
      : Object(kind), type_(type), text_(std::move(text)), port_(port), socket_(socket) {}

  /// A client's address, which its connection owns.
  explicit Address(const sockaddr_storage& socket);

  doca_rdma_addr_type type() const { return type_; }
  const std::string& text() const { return text_; }
  uint16_t port() const { return port_; }
  const sockaddr_storage& socket() const { return socket_; }

  /// "192.0.2.1 port 13579", for messages.
  std::string describe() const;

  /// Keeps the program from destroying an address.
  using Use = std::shared_ptr<Address*>;
  Use use() const { return uses_; }

  Status prepare_destroy() const;

 private:
  doca_rdma_addr_type type_;
  std::string text_;
  uint16_t port_;
  sockaddr_storage socket_;
  bool connection_owns_it_ = false;
  Use uses_ = std::make_shared<Address*>(this);
};

}  // namespace softdpu::rdma

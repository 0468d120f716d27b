// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <utility>

namespace softdpu {

/// What a class inherits in order to be in a List, and in one at a time.
class Linked {
  template <class>
  friend class List;

  Linked* next_ = nullptr;
  Linked* previous_ = nullptr;
};

/// A queue of nodes that live elsewhere, so that using it never allocates.
template <class Node>
class List {
 public:
  List() { forget_all(); }
  List(const List&) = delete;
  List& operator=(const List&) = delete;

  bool empty() const { return ends_.next_ == &ends_; }
  size_t size() const { return size_; }

  /// These give null where there is no such node.
  Node* front() const { return node_at(ends_.next_); }
  Node* back() const { return node_at(ends_.previous_); }
  Node* after(const Node& node) const { return node_at(static_cast<const Linked&>(node).next_); }
  Node* pop_front() { return take(front()); }
  Node* pop_back() { return take(back()); }

  void push_back(Node& node) { insert_before(nullptr, node); }

  /// With no `later` node, at the back.
  void insert_before(Node* later, Node& node) {
    Linked &after = later ? static_cast<Linked&>(*later) : ends_, &added = node;
    link(*after.previous_, added);
    link(added, after);
    ++size_;
  }
  /// `node` must be in this list.
  void remove(Node& node) {
    const Linked& removed = node;
    link(*removed.previous_, *removed.next_);
    --size_;
  }

  /// Moves all the nodes of `other` to the end of this list.
  void splice(List& other) {
    if (other.empty()) return;
    link(*ends_.previous_, *other.ends_.next_);
    link(*other.ends_.previous_, ends_);
    size_ += std::exchange(other.size_, 0);
    other.forget_all();
  }

 private:
  static void link(Linked& first, Linked& second) {
    first.next_ = &second;
    second.previous_ = &first;
  }
  Node* node_at(Linked* place) const {
    return place == &ends_ ? nullptr : &static_cast<Node&>(*place);
  }
  Node* take(Node* node) {
    if (node) remove(*node);
    return node;
  }
  void forget_all() { link(ends_, ends_); }

  Linked ends_;  // closes the ring, so that linking has no cases
  size_t size_ = 0;
};

}  // namespace softdpu

#pragma once

namespace softdpu::rdma {

/// What a class inherits in order to be in a List, and in one at a time.
template <class Node>
struct Linked {
  Node* next = nullptr;
  Node* previous = nullptr;
};

/// A queue of nodes that live elsewhere, so that using it never allocates.
template <class Node>
class List {
 public:
  bool empty() const { return first_ == nullptr; }
  Node& front() const { return *first_; }

  void push(Node& node) {
    node.next = nullptr;
    node.previous = last_;
    (last_ ? last_->next : first_) = &node;
    last_ = &node;
  }

  void remove(Node& node) {
    (node.previous ? node.previous->next : first_) = node.next;
    (node.next ? node.next->previous : last_) = node.previous;
  }

  Node& pop() {
    Node& node = *first_;
    remove(node);
    return node;
  }

 private:
  Node* first_ = nullptr;
  Node* last_ = nullptr;
};

}  // namespace softdpu::rdma

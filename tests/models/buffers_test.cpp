// SPDX-License-Identifier: Apache-2.0
// An inventory's buffers and their lists against vectors of offsets.

#include <algorithm>
#include <cstring>

#include "doca/dma/copier.hpp"
#include "models/model.hpp"

namespace softdpu::test {
namespace {

class BufferModel {
 public:
  ~BufferModel() {
    for (const List& list : lists_) {
      for (int left = list.references; left > 0; --left) release_buf(list.members[0].handle);
    }
  }

  void take(Dice dice) {
    Member member = placement(dice);
    const doca_error_t code = !is_well_placed(member) ? DOCA_ERROR_INVALID_VALUE
                              : taken() == capacity_  ? DOCA_ERROR_NO_MEMORY
                                                      : DOCA_SUCCESS;
    AGREE(doca_buf_inventory_buf_get_by_args(inventory_.get(), mmap_.get(), at(member.extent),
                                             member.extent.size, at(member.data), member.data.size,
                                             &member.handle),
          code);
    if (code == DOCA_SUCCESS) adopt({member});
  }

  void duplicate(Dice dice) {
    const Place source = pick(dice[0]);
    doca_error_t code = as_head(source);
    if (!code && source.list->members.size() > capacity_ - taken()) code = DOCA_ERROR_NO_MEMORY;
    doca_buf* copy = nullptr;
    AGREE(doca_buf_inventory_buf_dup(inventory_.get(), source.handle, &copy), code);
    if (code) return;
    std::vector<Member> members = source.list->members;
    for (Member& member : members) {
      member.handle = copy;
      copy = ask<doca_buf*>(doca_buf_get_next_in_list, copy);
    }
    adopt(members);
  }

  void expand(Dice dice) {
    if (dice[0] % 4 != 0) return;  // or it would seldom run out
    AGREE(doca_buf_inventory_expand(inventory_.get(), 1), DOCA_SUCCESS);
    ++capacity_;
  }

  void reuse(Dice dice) {
    const Place place = pick(dice[0] / 7);
    Member aimed = placement(dice);
    aimed.handle = place.handle;
    const doca_error_t code = change(place, aimed);
    AGREE(doca_buf_inventory_buf_reuse_by_args(place.handle, at(aimed.extent), aimed.extent.size,
                                               at(aimed.data), aimed.data.size),
          code);
  }

  void set_data(Dice dice) {
    const Place place = pick(dice[0]);
    Member changed = place.list ? place.member() : placement(dice);
    changed.data = part_of(changed.extent, dice[1], dice[2]);
    const doca_error_t code = change(place, changed);
    AGREE(doca_buf_set_data(place.handle, at(changed.data), changed.data.size), code);
  }

  void hold(Dice dice) {
    const Place place = pick(dice[0]);
    uint16_t before = 0;
    AGREE(doca_buf_inc_refcount(place.handle, &before), as_head(place));
    if (!as_head(place)) AGREE(before, place.list->references++);
  }

  void release(Dice dice) {
    const Place place = pick(dice[0]);
    uint16_t before = 0;
    AGREE(doca_buf_dec_refcount(place.handle, &before), as_head(place));
    if (!as_head(place)) AGREE(before, place.list->references--);
    forget_the_released();
  }

  void chain(Dice dice) {
    const Place front = pick(dice[0]), back = pick(dice[1]);
    AGREE(doca_buf_chain_list(front.handle, back.handle), can_chain(front, back));
    if (!can_chain(front, back)) join(front, back);
  }

  void chain_at_tail(Dice dice) {
    const Place front = pick(dice[0]), back = pick(dice[1]);
    // The tail of a third list would take a walk to tell from the right one.
    const List* list = dice[2] % 4 == 0 ? back.list : front.list;
    doca_buf* tail = list ? list->members[dice[3] % list->members.size()].handle : front.handle;
    doca_error_t code = can_chain(front, back);
    if (!code && tail != front.list->members.back().handle) code = DOCA_ERROR_INVALID_VALUE;
    AGREE(doca_buf_chain_list_tail(front.handle, tail, back.handle), code);
    if (!code) join(front, back);
  }

  void unchain(Dice dice) {
    const Place front = pick(dice[0]), cut = pick(dice[1]);
    const bool follows = front.list && front.list == cut.list && cut.index > front.index;
    AGREE(doca_buf_unchain_list(front.handle, cut.handle),
          follows ? DOCA_SUCCESS : DOCA_ERROR_INVALID_VALUE);
    if (!follows) return;
    std::vector<Member>& members = front.list->members;
    const List rest{{members.begin() + cut.index, members.end()}};
    members.resize(cut.index);
    lists_.push_back(rest);
  }

  /// A task reads the data of each member in turn, and appends to each member in turn.
  void copy(Dice dice) {
    const Place from = pick(dice[0]), to = pick(dice[1]);
    if (as_head(from) || as_head(to) || from.list == to.list) return;
    std::vector<size_t> sources, destinations;
    for (const Member& member : from.list->members) add_offsets(sources, member.data);
    for (const Member& member : to.list->members) add_offsets(destinations, member.tail());
    if (sources.empty() || std::ranges::find_first_of(sources, destinations) != sources.end())
      return;

    const bool fits = sources.size() <= destinations.size();
    Buf source(from.handle), destination(to.handle);
    const doca_error_t outcome = copier_.copy(source, destination);
    std::ignore = source.release();
    std::ignore = destination.release();
    AGREE(outcome == DOCA_SUCCESS, fits);
    if (!fits) return;
    for (size_t i = 0; i < sources.size(); ++i) bytes_[destinations[i]] = bytes_[sources[i]];
    size_t left = sources.size();
    for (Member& member : to.list->members) {
      const size_t share = std::min(left, member.tail().size);
      member.data.size += share;
      left -= share;
    }
  }

  void compare() {
    AGREE(ask<uint32_t>(doca_buf_inventory_get_num_free_elements, inventory_.get()),
          capacity_ - taken());
    AGREE(std::memcmp(memory_.data(), bytes_.data(), bytes_.size()), 0);
    for (const auto& [members, references] : lists_) {
      AGREE(ask<uint16_t>(doca_buf_get_refcount, members[0].handle), references);
      AGREE(ask<uint32_t>(doca_buf_get_list_len, members[0].handle), members.size());
      for (size_t index = 0; index < members.size(); ++index) compare(members, index);
    }
  }

 private:
  static constexpr size_t margin = 64, mmap_size = 512;

  struct Span {
    size_t start, size;  // in `memory_`
    size_t end() const { return start + size; }
    bool is_in(Span outer) const { return start >= outer.start && end() <= outer.end(); }
  };
  struct Member {
    doca_buf* handle;
    Span extent, data;
    Span tail() const { return {data.end(), extent.end() - data.end()}; }
  };
  struct List {
    std::vector<Member> members;
    int references = 1;
  };
  struct Place {
    doca_buf* handle;
    List* list;  // null if the buffer has been released
    size_t index;
    Member& member() const { return list->members[index]; }
  };

  // Now and then these reach a little beyond either end.
  static Span part_of(Span whole, uint32_t start, uint32_t size) {
    const size_t skipped = start % (whole.size + 3);
    const size_t room = whole.size + 1 - std::min(skipped, whole.size + 1);
    return {whole.start + skipped - 1, size % (room + 2)};
  }
  static Member placement(Dice dice) {
    const Span extent{margin - 8 + dice[0] % mmap_size, 1 + dice[1] % 40};
    return {nullptr, extent, part_of(extent, dice[2], dice[3])};
  }
  static bool is_well_placed(const Member& member) {
    return member.extent.is_in({margin, mmap_size}) && member.data.is_in(member.extent);
  }
  static void add_offsets(std::vector<size_t>& offsets, Span span) {
    for (size_t offset = span.start; offset < span.end(); ++offset) offsets.push_back(offset);
  }
  uint8_t* at(Span span) { return &memory_[span.start]; }

  /// Any buffer that the program has ever had.
  Place pick(uint32_t die) {
    if (handles_.empty()) take({8, 20, 1, 10});
    doca_buf* handle = handles_[die % handles_.size()];
    for (List& list : lists_) {
      for (size_t index = 0; index < list.members.size(); ++index) {
        if (list.members[index].handle == handle) return {handle, &list, index};
      }
    }
    return {handle, nullptr, 0};
  }

  size_t taken() const {
    size_t count = 0;
    for (const List& list : lists_) count += list.members.size();
    return count;
  }

  static doca_error_t as_head(const Place& place) {
    if (!place.list) return DOCA_ERROR_BAD_STATE;
    return place.index == 0 ? DOCA_SUCCESS : DOCA_ERROR_NOT_PERMITTED;
  }

  static doca_error_t can_chain(const Place& front, const Place& back) {
    if (as_head(front)) return as_head(front);
    if (as_head(back)) return as_head(back);
    if (back.list->references > 1) return DOCA_ERROR_NOT_PERMITTED;
    return front.list == back.list ? DOCA_ERROR_INVALID_VALUE : DOCA_SUCCESS;
  }

  static doca_error_t change(const Place& place, const Member& wanted) {
    if (!place.list) return DOCA_ERROR_BAD_STATE;
    if (!is_well_placed(wanted)) return DOCA_ERROR_INVALID_VALUE;
    place.member() = wanted;
    return DOCA_SUCCESS;
  }

  void adopt(const std::vector<Member>& members) {
    lists_.push_back({members});
    for (const Member& member : members) {
      if (std::ranges::count(handles_, member.handle) == 0) handles_.push_back(member.handle);
    }
  }

  void join(const Place& front, const Place& back) {
    for (const Member& member : back.list->members) front.list->members.push_back(member);
    back.list->references = 0;
    forget_the_released();
  }

  void forget_the_released() {
    std::erase_if(lists_, [](const List& list) { return list.references == 0; });
  }

  void compare(const std::vector<Member>& members, size_t index) {
    const auto& [buf, extent, data] = members[index];
    const bool is_last = index + 1 == members.size();
    AGREE(ask<void*>(doca_buf_get_head, buf), at(extent));
    AGREE(ask<size_t>(doca_buf_get_len, buf), extent.size);
    AGREE(ask<void*>(doca_buf_get_data, buf), at(data));
    AGREE(ask<size_t>(doca_buf_get_data_len, buf), data.size);
    AGREE(ask<doca_buf*>(doca_buf_get_next_in_list, buf),
          is_last ? nullptr : members[index + 1].handle);
    AGREE(ask<doca_buf*>(doca_buf_get_last_in_list, buf), members.back().handle);
    AGREE(ask<uint8_t>(doca_buf_is_first_in_list, buf), index == 0);
    AGREE(ask<uint8_t>(doca_buf_is_last_in_list, buf), is_last);
    AGREE(ask<uint8_t>(doca_buf_is_in_list, buf), members.size() > 1);
  }

  Copier copier_;
  size_t capacity_ = 5;
  std::vector<uint8_t> memory_ = pattern(mmap_size + 2 * margin, 1);
  Mmap mmap_ = started_mmap(copier_.dev.get(), &memory_[margin], mmap_size);
  Inventory inventory_ = started_inventory(capacity_);

  std::vector<uint8_t> bytes_ = memory_;
  std::vector<List> lists_;
  std::vector<doca_buf*> handles_;
};

TEST(Buffers, BehaveAsListsOfRangesWithACountAtTheHead) {
  using M = BufferModel;
  check_model<M>({{"take", &M::take},
                  {"take", &M::take},
                  {"chain", &M::chain},
                  {"chain_at_tail", &M::chain_at_tail},
                  {"unchain", &M::unchain},
                  {"unchain", &M::unchain},
                  {"hold", &M::hold},
                  {"release", &M::release},
                  {"release", &M::release},
                  {"set_data", &M::set_data},
                  {"reuse", &M::reuse},
                  {"duplicate", &M::duplicate},
                  {"copy", &M::copy},
                  {"copy", &M::copy},
                  {"expand", &M::expand}});
}

}  // namespace
}  // namespace softdpu::test

// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/sge_copier.hpp"

#include "base/check/report.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

/// `copy` is given each entry's share of `bytes`, and the access to it.
template <class Span, class Copy>
fabric::AccessError SgeCopier::for_each_piece(SgeList list, fabric::Domain domain,
                                              fabric::Access wanted, uint64_t offset, Span bytes,
                                              Copy copy) {
  const auto copy_piece = [=, this](const ibv_sge& sge, uint64_t skip, Span piece) {
    const AddressRange range{sge.addr + skip, piece.size()};
    const fabric::AccessError error =
        copy(holder_.access(sge.lkey, range, domain, wanted, &client), piece);
    if (error == fabric::AccessError::unmapped) report_unmapped(range);
    return error;
  };
  if (bytes.empty()) return fabric::AccessError::none;
  if (list.empty() || offset + bytes.size() > list[0].length) [[unlikely]]
    return split_into_pieces(list, offset, bytes, copy_piece);
  return copy_piece(list[0], offset, bytes);
}

template <class Span, class Copy>
fabric::AccessError SgeCopier::split_into_pieces(SgeList list, uint64_t offset, Span bytes,
                                                 Copy copy_piece) {
  using enum fabric::AccessError;
  size_t copied = std::exchange(copied_, 0);
  offset += copied;
  for (const ibv_sge& sge : list) {
    if (offset >= sge.length) {
      offset -= sge.length;
      continue;
    }
    const Span piece =
        bytes.subspan(copied, std::min<uint64_t>(sge.length - offset, bytes.size() - copied));
    if (const fabric::AccessError error = copy_piece(sge, offset, piece); error != none) {
      if (error == pending) copied_ = copied;
      return error;
    }
    copied += piece.size();
    if (copied == bytes.size()) return none;
    offset = 0;
  }
  return out_of_range;
}

fabric::AccessError SgeCopier::gather(SgeList list, fabric::Domain domain, uint64_t offset,
                                      Bytes to) {
  return for_each_piece(list, domain, fabric::Access::local_read, offset, to,
                        [](const auto& region, auto piece) { return region.read(0, piece); });
}

fabric::AccessError SgeCopier::scatter(SgeList list, fabric::Domain domain, uint64_t offset,
                                       ConstBytes from) {
  return for_each_piece(list, domain, fabric::Access::local_write, offset, from,
                        [](const auto& region, auto piece) { return region.write(0, piece); });
}

void SgeCopier::cancel() {
  client.cancel();
  copied_ = 0;
}

void SgeCopier::report_unmapped(AddressRange bytes) const {
  if (silent_) return;
  report("verbs data path",
         misuse(rules::verbs_memory_stays_mapped,
                "a request needs the {} bytes at {:#x}, which are registered but no longer mapped",
                bytes.length, bytes.start));
}

}  // namespace softdpu::verbs::device

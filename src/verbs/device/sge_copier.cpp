#include "verbs/device/sge_copier.hpp"

#include "base/report.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

uint64_t length_of(SgeList list) {
  uint64_t length = 0;
  for (const ibv_sge& sge : list) length += sge.length;
  return length;
}

template <class Span, class Copy>
fabric::AccessError SgeCopier::for_each_piece(SgeList list, fabric::Domain domain,
                                              fabric::Access wanted, uint64_t offset, Span bytes,
                                              Copy copy) {
  using enum fabric::AccessError;
  size_t copied = std::exchange(copied_, 0);
  offset += copied;
  for (const ibv_sge& sge : list) {
    if (copied == bytes.size()) break;
    if (offset >= sge.length) {
      offset -= sge.length;
      continue;
    }
    const Span piece =
        bytes.subspan(copied, std::min<uint64_t>(sge.length - offset, bytes.size() - copied));
    const fabric::RegionAccess region(fabric::Key{sge.lkey}, domain, sge.addr + offset,
                                      piece.size(), wanted, &client);
    if (const fabric::AccessError error = copy(region, piece); error != none) [[unlikely]] {
      if (error == pending) copied_ = copied;
      if (error == unmapped) report_unmapped(sge.addr + offset, piece.size());
      return error;
    }
    copied += piece.size();
    offset = 0;
  }
  return copied == bytes.size() ? none : out_of_range;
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

void SgeCopier::report_unmapped(uint64_t address, size_t length) const {
  if (silent_) return;
  report("verbs data path",
         misuse(rules::verbs_memory_stays_mapped,
                "a request needs the {} bytes at {:#x}, which are registered but no longer mapped",
                length, address));
}

}  // namespace softdpu::verbs::device

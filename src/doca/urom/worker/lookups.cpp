// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/worker/lookups.hpp"

#include <algorithm>
#include <list>
#include <map>

#include "base/os/mutex.hpp"
#include "base/util/address_range.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::urom::lookups {
namespace {

struct Directory {
  struct Domain {
    LinkId link;
    std::map<uint64_t, Member> members;
    size_t bytes = 0;  // about what it takes up
    bool has_lent = false;
  };

  Mutex mutex;
  std::map<const urom_worker_ctx*, std::string> plugin_names SOFTDPU_GUARDED_BY(mutex);
  std::list<Domain> domains SOFTDPU_GUARDED_BY(mutex);
  // Plugins may still be using what they were given when a domain ends, so the latest are kept.
  std::list<Domain> ended SOFTDPU_GUARDED_BY(mutex);
  size_t ended_bytes SOFTDPU_GUARDED_BY(mutex) = 0;
};

Directory& directory() {
  static Immortal<Directory> instance;
  return *instance;
}

/// Calls `answer(member)` under the lock.
template <class Answer>
doca_error_t look_up(const urom_worker_ctx* context, uint64_t id, Answer answer) noexcept try {
  Directory& known = directory();
  const Lock lock(known.mutex);
  if (!known.plugin_names.contains(context)) return DOCA_ERROR_INVALID_VALUE;
  for (auto domain = known.domains.rbegin(); domain != known.domains.rend(); ++domain) {
    const auto member = domain->members.find(id);
    if (member == domain->members.end()) continue;
    domain->has_lent = true;
    return answer(member->second);
  }
  return DOCA_ERROR_NOT_FOUND;
} catch (const std::bad_alloc&) {
  return DOCA_ERROR_NO_MEMORY;
}

doca_error_t find_address(urom_worker_ctx* context, uint64_t id, void** address) {
  if (!address) return DOCA_ERROR_INVALID_VALUE;
  return look_up(context, id, [&](const Member& member) {
    directory().mutex.assume_held();
    const std::vector<PluginAddress>& all = member.addresses;
    auto found =
        std::ranges::find(all, directory().plugin_names.at(context), &PluginAddress::plugin);
    if (found == all.end()) found = all.begin();
    if (found == all.end() || found->bytes.empty()) return DOCA_ERROR_NOT_FOUND;
    *address = const_cast<char*>(found->bytes.data());
    return DOCA_SUCCESS;
  });
}

doca_error_t find_segment(urom_worker_ctx* context, uint64_t id, uint64_t address, int* index) {
  if (!index) return DOCA_ERROR_INVALID_VALUE;
  return look_up(context, id, [&](const Member& member) {
    const auto found = std::ranges::find_if(member.segments, [&](const Segment& segment) {
      return AddressRange{segment.start, segment.length}.contains(address, 1);
    });
    if (found == member.segments.end()) return DOCA_ERROR_NOT_FOUND;
    *index = static_cast<int>(found - member.segments.begin());
    return DOCA_SUCCESS;
  });
}

template <std::string Segment::*which>
doca_error_t find_blob(urom_worker_ctx* context, uint64_t id, int index, size_t* length,
                       void** blob) {
  if (index < 0 || !length || !blob) return DOCA_ERROR_INVALID_VALUE;
  return look_up(context, id, [&](const Member& member) {
    if (static_cast<size_t>(index) >= member.segments.size()) return DOCA_ERROR_NOT_FOUND;
    const std::string& bytes = member.segments[index].*which;
    if (bytes.empty()) return DOCA_ERROR_NOT_FOUND;
    *blob = const_cast<char*>(bytes.data());
    *length = bytes.size();
    return DOCA_SUCCESS;
  });
}

}  // namespace

void offer_to(urom_worker_ctx& context, const std::string& plugin_name) {
  context.domain_iface = {find_address, find_segment, find_blob<&Segment::memh>,
                          find_blob<&Segment::mkey>};
  const Lock lock(directory().mutex);
  directory().plugin_names.emplace(&context, plugin_name);
}

void add_domain(LinkId domain, const std::vector<Member>& members) {
  Directory::Domain added{domain, {}, encode(members).size() + members.size() * sizeof(Member)};
  for (const Member& member : members) added.members.emplace(member.id, member);
  const Lock lock(directory().mutex);
  directory().domains.push_back(std::move(added));
}

void remove_domain(LinkId domain) {
  constexpr size_t most_kept_bytes = 1 << 20;
  Directory& known = directory();
  const Lock lock(known.mutex);
  for (auto next = known.domains.begin(); next != known.domains.end();) {
    const auto each = next++;
    if (each->link != domain) continue;
    if (!each->has_lent) {
      known.domains.erase(each);
      continue;
    }
    known.ended_bytes += each->bytes;
    known.ended.splice(known.ended.end(), known.domains, each);
  }
  for (; known.ended.size() > 1 && known.ended_bytes > most_kept_bytes; known.ended.pop_front())
    known.ended_bytes -= known.ended.front().bytes;
}

}  // namespace softdpu::urom::lookups

#include "doca/urom/worker/lookups.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_set>

#include "base/address_range.hpp"
#include "base/immortal.hpp"

namespace softdpu::urom::lookups {
namespace {

struct Directory {
  using Members = std::map<uint64_t, Member>;

  std::mutex mutex;  // guards the rest
  std::map<const urom_worker_ctx*, std::string> plugin_names;
  std::vector<std::pair<LinkId, Members>> domains;
  std::unordered_set<std::string> lent;  // plugins keep what they are given beyond a domain's end

  void* lend(const std::string& bytes) {
    return const_cast<char*>(lent.insert(bytes).first->data());
  }
};

Directory& directory() {
  static Immortal<Directory> instance;
  return *instance;
}

/// Calls `answer(member)` under the lock.
template <class Answer>
doca_error_t look_up(const urom_worker_ctx* context, uint64_t id, Answer answer) noexcept try {
  Directory& known = directory();
  const std::lock_guard lock(known.mutex);
  if (!known.plugin_names.contains(context)) return DOCA_ERROR_INVALID_VALUE;
  for (auto domain = known.domains.rbegin(); domain != known.domains.rend(); ++domain) {
    const auto member = domain->second.find(id);
    if (member != domain->second.end()) return answer(member->second);
  }
  return DOCA_ERROR_NOT_FOUND;
} catch (const std::bad_alloc&) {
  return DOCA_ERROR_NO_MEMORY;
}

doca_error_t find_address(urom_worker_ctx* context, uint64_t id, void** address) {
  if (!address) return DOCA_ERROR_INVALID_VALUE;
  return look_up(context, id, [&](const Member& member) {
    const std::vector<PluginAddress>& all = member.addresses;
    auto found =
        std::ranges::find(all, directory().plugin_names.at(context), &PluginAddress::plugin);
    if (found == all.end()) found = all.begin();
    if (found == all.end() || found->bytes.empty()) return DOCA_ERROR_NOT_FOUND;
    *address = directory().lend(found->bytes);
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
    *blob = directory().lend(bytes);
    *length = bytes.size();
    return DOCA_SUCCESS;
  });
}

}  // namespace

void offer_to(urom_worker_ctx& context, const std::string& plugin_name) {
  context.domain_iface = {find_address, find_segment, find_blob<&Segment::memh>,
                          find_blob<&Segment::mkey>};
  const std::lock_guard lock(directory().mutex);
  directory().plugin_names.emplace(&context, plugin_name);
}

void add_domain(LinkId domain, const std::vector<Member>& members) {
  Directory::Members by_id;
  for (const Member& member : members) by_id.emplace(member.id, member);
  const std::lock_guard lock(directory().mutex);
  directory().domains.emplace_back(domain, std::move(by_id));
}

void remove_domain(LinkId domain) {
  const std::lock_guard lock(directory().mutex);
  std::erase_if(directory().domains, [domain](const auto& each) { return each.first == domain; });
}

}  // namespace softdpu::urom::lookups

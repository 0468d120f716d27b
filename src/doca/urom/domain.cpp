// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/domain.hpp"

#include <algorithm>
#include <set>

namespace softdpu::urom {
namespace {

/// What each process puts into the allgather.
struct DomainRecord {
  std::vector<Member> members;
  std::string fault;
  static auto fields(auto& self) { return std::tie(self.members, self.fault); }
};

constexpr size_t most_in_domain = 1 << 20;  // processes, workers, buffers, or bytes of a key

Status require_domain_room(const char* what, size_t count) {
  if (count <= most_in_domain) return {};
  return misuse(rules::urom_setting_is_valid, "{} is {}; the limit is {}", what, count,
                most_in_domain);
}

std::string copy_blob(const void* bytes, size_t length) {
  return length == 0 ? std::string() : std::string(static_cast<const char*>(bytes), length);
}

bool is_started(const Pin<Worker>& worker) {
  if (!worker) return false;
  const doca_ctx_states state = worker->state();
  return state == DOCA_CTX_STATE_STARTING || state == DOCA_CTX_STATE_RUNNING;
}

}  // namespace

Status Domain::set_oob(const doca_urom_domain_oob_coll& oob) {
  SOFTDPU_TRY(require_idle());
  if (!oob.allgather || !oob.req_test || !oob.req_free) {
    return misuse(rules::argument_not_null, "allgather, req_test or req_free is NULL");
  }
  if (oob.oob_index >= oob.n_oob_indexes) {
    return misuse(rules::urom_setting_is_valid, "oob_index is {}, and n_oob_indexes {}",
                  oob.oob_index, oob.n_oob_indexes);
  }
  SOFTDPU_TRY(require_domain_room("n_oob_indexes", oob.n_oob_indexes));
  oob_ = oob;
  return {};
}

Status Domain::set_workers(api::Required<const uint64_t*> member_ids,
                           api::Required<doca_urom_worker* const*> workers, size_t count) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(require_domain_room("the number of workers", count));
  std::vector<Local> locals;
  std::set<uint64_t> ids;
  for (size_t index = 0; index < count; ++index) {
    const Handle handle = to_handle(workers.pointer[index]);
    const uint64_t id = member_ids.pointer[index];
    locals.push_back({handles::find<Worker>(handle), {.id = id}});
    if (!locals[index].worker.was_set()) return handles::explain(handle, Worker::kind);
    if (!ids.insert(id).second) {
      return misuse(rules::urom_setting_is_valid, "two workers have the member id {}", id);
    }
  }
  locals_ = std::move(locals);
  return {};
}

Status Domain::set_buffer_count(size_t count) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(require_domain_room("the number of buffers", count));
  segments_.clear();
  buffer_count_ = count;
  return {};
}

Status Domain::add_buffer(void* address, size_t length, const void* memh, size_t memh_length,
                          const void* mkey, size_t mkey_length) {
  SOFTDPU_TRY(require_idle());
  if (!buffer_count_) return misuse(rules::urom_buffers_are_counted, "{} has no count", name());
  if (segments_.size() == *buffer_count_) {
    return misuse(rules::urom_buffers_fit, "{} has its {} buffers", name(), *buffer_count_);
  }
  if (!address || length == 0 || !AddressRange::checked(address_of(address), length)) {
    return misuse(rules::urom_setting_is_valid, "the buffer is {} bytes at {:#x}", length,
                  address_of(address));
  }
  if ((!memh && memh_length != 0) || (!mkey && mkey_length != 0)) {
    return misuse(rules::argument_not_null, "memh or mkey is NULL, but has a length");
  }
  SOFTDPU_TRY(require_domain_room("memh_len", memh_length));
  SOFTDPU_TRY(require_domain_room("mkey_len", mkey_length));
  segments_.push_back(
      {address_of(address), length, copy_blob(memh, memh_length), copy_blob(mkey, mkey_length)});
  return {};
}

Status Domain::on_start() {
  if (!oob_) return misuse(rules::urom_is_configured, "{} has no allgather", name());
  for (Local& local : locals_) {
    if (!is_started(local.worker.pin())) {
      return misuse(rules::urom_is_configured, "the worker of member {} is not started",
                    local.member.id);
    }
    local = {local.worker, {.id = local.member.id, .segments = segments_}};
  }
  open_exchange();
  fault_.clear();
  phase_ = Phase::asking;
  return DOCA_ERROR_IN_PROGRESS;
}

void Domain::on_idle() {
  allgather_.reset();
  Client::on_idle();
}

// Neither an allgather nor another context's start has a descriptor to wait on.
bool Domain::arm() { return phase_ != Phase::done || !drained() || Client::arm(); }

bool Domain::all_answered() const { return std::ranges::all_of(locals_, &Local::answered); }

void Domain::take(LinkId from, const Frame& frame, ConstBytes body) {
  const auto local = std::ranges::find(locals_, from, &Local::link);
  if (local == locals_.end()) return;
  local->answered = true;
  if (frame.topic == Topic::closed) {
    fault_ = fmt::format("the worker of member {} has ended", local->member.id);
  } else if (frame.topic == Topic::addresses) {
    Addresses addresses = decode<Addresses>(body).value_or(Addresses{});
    local->member.addresses = std::move(addresses.all);
    if (!addresses.fault.empty()) fault_ = addresses.fault;
  }
}

void Domain::advance() {
  if (phase_ == Phase::done) {
    if (allgather_) allgather_->settle();
    return;
  }
  if (phase_ == Phase::asking) ask_for_addresses();
  Status status = phase_ == Phase::gathering ? gather() : Status{};
  if (phase_ == Phase::telling && !fault_.empty()) {
    status = misuse(rules::urom_domain_forms, "{}", fault_);
  }
  if (status.breach()) {
    phase_ = Phase::done;
    fail_start(status);
  } else if (phase_ == Phase::telling && all_answered()) {
    phase_ = Phase::done;
    allgather_.reset();
    become_running();
  }
}

void Domain::ask_for_addresses() {
  for (Local& local : locals_) {
    if (local.link != LinkId::none) continue;
    const Pin<Worker> worker = local.worker.pin();
    if (worker && worker->running()) {
      local.member.process = worker->process();
      local.link = exchange().connect(local.member.process, worker_port);
      exchange().send(local.link, {Topic::addresses});
    } else if (!is_started(worker)) {
      fault_ = fmt::format("the worker of member {} did not start", local.member.id);
    }
  }
  if (fault_.empty() && !all_answered()) return;
  DomainRecord record{.fault = fault_};
  for (const Local& local : locals_) record.members.push_back(local.member);
  allgather_.emplace(*oob_, encode(record));
  phase_ = Phase::gathering;
}

Status Domain::gather() {
  SOFTDPU_TRY(allgather_->advance());
  if (phase_ != Phase::gathering) return {};  // the program stopped us from its req_test
  const auto members = merge_records();
  SOFTDPU_TRY(members);
  const std::string table = encode(*members);
  for (Local& local : locals_) {
    local.answered = false;
    exchange().send(local.link, {Topic::members}, bytes_of(table));
  }
  phase_ = Phase::telling;
  return {};
}

/// Processes that share a worker may give it one id; it then has the buffers of them all.
Result<std::vector<Member>> Domain::merge_records() const {
  std::vector<Member> members;
  std::map<uint64_t, size_t> places;
  for (uint32_t index = 0; index < oob_->n_oob_indexes; ++index) {
    DomainRecord record = decode<DomainRecord>(allgather_->record(index))
                              .value_or(DomainRecord{.fault = "its data arrived damaged"});
    if (!record.fault.empty()) {
      return misuse(rules::urom_domain_forms, "process {} cannot join: {}", index, record.fault);
    }
    for (Member& member : record.members) {
      const auto [place, fresh] = places.emplace(member.id, members.size());
      if (fresh) {
        members.push_back(std::move(member));
      } else if (Member& same = members[place->second]; same.process == member.process) {
        same.segments.insert(same.segments.end(), member.segments.begin(), member.segments.end());
      } else {
        return misuse(rules::urom_domain_forms,
                      "process {} gives the member id {}, which another worker has", index,
                      member.id);
      }
    }
  }
  return members;
}

}  // namespace softdpu::urom

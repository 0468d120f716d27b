// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/queue_pair.hpp"

#include <algorithm>
#include <bit>

#include "doca/core/memory/raw_access.hpp"
#include "doca/verbs/protection_domain.hpp"
#include "doca/verbs/rules.hpp"
#include "doca/verbs/shared_receive_queue.hpp"

namespace softdpu::doca_verbs {
namespace {

bool completes_on_dpa(const QpInit& init) {
  return init.send_dpa_completion.was_set() || init.receive_dpa_completion.was_set();
}

/// A queue pair may have only one side, and the other then shares where that completes.
template <class T>
std::pair<T*, T*> for_both_sides(Ref<T> send, Ref<T> receive) {
  return {(send.was_set() ? send : receive).get(), (receive.was_set() ? receive : send).get()};
}

Status require_modelled(const QpInit& init) {
  if (init.qp_type != DOCA_VERBS_QP_TYPE_RC)
    return api::not_modelled("DOCA Verbs transport but RC");
  if (init.cqe_inline) return api::not_modelled("data inside completion entries");
  if (init.send_dbr_mode != DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID)
    return api::not_modelled("doorbell records to do without");
  if (init.external_datapath_en && !completes_on_dpa(init))
    return api::not_modelled(
        "work ring for a program to fill; only the DPA is an external data path");
  return {};
}

Status round_sizes(const ibv_device_attr& limits, QpInit& init) {
  if (init.srq.was_set()) init.rq_wr = 0;
  SOFTDPU_TRY(round_depth("sq_wr", init.sq_wr, 0, limits.max_qp_wr));
  SOFTDPU_TRY(round_depth("rq_wr", init.rq_wr, 0, limits.max_qp_wr));
  SOFTDPU_TRY(require_attribute("send_max_sges", init.send_max_sges, 0, limits.max_sge));
  return require_attribute("receive_max_sges", init.receive_max_sges, 0, limits.max_sge);
}

/// That each side which has a queue has somewhere to complete.
template <class T>
Status require_completions(const QpInit& init, Ref<T> send, Ref<T> receive, const char* send_name,
                           const char* receive_name) {
  const bool receives = init.rq_wr != 0 || init.srq.was_set();
  SOFTDPU_TRY(init.sq_wr != 0 || !receive.was_set() ? require(send, send_name) : resolve(send));
  return status_of(receives ? require(receive, receive_name) : resolve(receive));
}

/// Nothing is put there, but a card would refuse less room.
Status require_room(const ExternalMemory& memory, const char* attribute, uint64_t needed) {
  const auto umem = resolve(memory.umem);
  SOFTDPU_TRY(umem);
  if (!*umem) return {};
  const uint64_t size = (*umem)->range().length;
  if (memory.offset <= size && needed <= size - memory.offset) return {};
  return misuse(rules::doca_verbs_attribute_is_valid,
                "{} has {} bytes, and a card needs {} from offset {}", attribute, size, needed,
                memory.offset);
}

Status require_external_memory(const QpInit& init) {
  constexpr uint64_t send_block = 64, receive_segment = 16, doorbell_record = 8;
  const uint64_t receive_size = receive_segment * std::bit_ceil(init.receive_max_sges);
  SOFTDPU_TRY(resolve(init.external_uar));
  SOFTDPU_TRY(require_room(init.doorbell, "external_dbr_umem", doorbell_record));
  return require_room(init.ring, "external_umem",
                      init.sq_wr * send_block + init.rq_wr * receive_size);
}

Status prepare_for_cpu(const Context& context, const QpInit& init, Srq* srq) {
  SOFTDPU_TRY(require_completions(init, init.send_cq, init.receive_cq, "send_cq", "receive_cq"));
  for (const Cq* cq : {init.send_cq.get(), init.receive_cq.get()}) {
    if (cq) SOFTDPU_TRY(context.require_own(*cq, cq->get()->context));
  }
  return srq ? srq->use_on_cpu() : Status{};
}

Status prepare_for_dpa(const QpInit& init, Srq* srq) {
  if (init.send_cq.was_set() || init.receive_cq.was_set())
    return api::not_modelled("queue pair that completes on both the CPU and the DPA");
  SOFTDPU_TRY(require_completions(init, init.send_dpa_completion, init.receive_dpa_completion,
                                  "send_dpa_completion", "receive_dpa_completion"));
  const auto [send, receive] =
      for_both_sides(init.send_dpa_completion, init.receive_dpa_completion);
  SOFTDPU_TRY(send->require_context());
  SOFTDPU_TRY(send->require_same_process(*receive));
  return srq ? status_of(srq->use_on_dpa(*send->context().get())) : Status{};
}

}  // namespace

Result<std::unique_ptr<QueuePair>> QueuePair::create(Context& context,
                                                     const Attributes<QpInit>& wanted) {
  QpInit init = static_cast<const QpInit&>(wanted);
  SOFTDPU_TRY(require_modelled(init));
  SOFTDPU_TRY(require_pd(context, init.pd));
  const auto srq = resolve(init.srq);
  SOFTDPU_TRY(srq);
  if (*srq) SOFTDPU_TRY(context.require_own(**srq, (*srq)->get()->context));
  SOFTDPU_TRY(round_sizes(context.limits(), init));
  SOFTDPU_TRY(require_external_memory(init));
  SOFTDPU_TRY(completes_on_dpa(init) ? prepare_for_dpa(init, *srq)
                                     : prepare_for_cpu(context, init, *srq));
  return std::make_unique<QueuePair>(context, init);
}

QueuePair::QueuePair(Context& context, const QpInit& init)
    : Resource(kind), context_(context), init_(init), connection_(unconnected()) {
  for (Resource* parent : std::initializer_list<Resource*>{
           &context, init.pd.get(), init.srq.get(), init.send_cq.get(), init.receive_cq.get()})
    use(parent);
  if (completes_on_dpa(init)) {
    const auto [send, receive] =
        for_both_sides(init.send_dpa_completion, init.receive_dpa_completion);
    const DpaQueuePair::Completions completions{*send, *receive};
    on_dpa_ =
        std::make_unique<DpaQueuePair>(*send->context().get(), context, *this, init, completions);
    make_device_queue_pair(on_dpa_->send_cq(), on_dpa_->receive_cq());
    on_dpa_->open(*qp_, completions);
  } else {
    const auto [send, receive] = for_both_sides(init.send_cq, init.receive_cq);
    make_device_queue_pair(send->get(), receive->get());
    sends_.emplace(context, *qp_,
                   ibv_qp_cap{.max_send_wr = init.sq_wr,
                              .max_send_sge = init.send_max_sges,
                              .max_inline_data = init.max_inline_data});
  }
}

void QueuePair::make_device_queue_pair(ibv_cq* send_cq, ibv_cq* receive_cq) {
  const Srq* const srq = init_.srq.get();
  ibv_qp_init_attr wanted{.send_cq = send_cq,
                          .recv_cq = receive_cq,
                          .srq = srq ? srq->get() : nullptr,
                          .cap = {init_.sq_wr, init_.rq_wr, init_.send_max_sges,
                                  init_.receive_max_sges, init_.max_inline_data},
                          .qp_type = IBV_QPT_RC,
                          .sq_sig_all = init_.sq_sig_all};
  qp_ = context_.own(verbs::verbs().create_qp(init_.pd.get()->get(), &wanted), "make a queue pair");
}

QueuePair::~QueuePair() {
  on_dpa_ ? on_dpa_->close() : context_.waits().remove(*sends_);
  const uint32_t qp_number = number();
  qp_.reset();
  purge_completions(qp_number);
}

void QueuePair::purge_completions(uint32_t qp_number) const {
  for (Cq* cq : {init_.send_cq.get(), init_.receive_cq.get()}) {
    if (cq) cq->purge(qp_number);
  }
}

/// DOCA's programs read without ever saying how many reads may be under way.
Connection QueuePair::unconnected() const {
  return {.settings = {.max_rd_atomic = context_.port().reads_issued,
                       .max_dest_rd_atomic = context_.port().reads_served}};
}

/// A request that fails changes the state too.
Status QueuePair::read_state() {
  ibv_qp_attr attributes{};
  ibv_qp_init_attr unused{};
  if (const int error = verbs::verbs().query_qp(qp_.get(), &attributes, IBV_QP_STATE, &unused))
    return context_.refused("report a queue pair's state", error);
  connection_.settings.current_state = state_of(attributes.qp_state);
  return {};
}

Status QueuePair::modify(const Attributes<QpSettings>& wanted, int mask) {
  SOFTDPU_TRY(read_state());
  Result<Transition> change = Transition::plan(connection_, wanted, mask);
  SOFTDPU_TRY(change);
  const ibv_qp_state state = change->attributes.qp_state;
  const bool resets = state == IBV_QPS_RESET;
  if (sends_ && resets) sends_->enter(state);  // first, so that nothing is released into it
  if (const int error = verbs::verbs().modify_qp(qp_.get(), &change->attributes, change->mask))
    return context_.refused("change a queue pair", error);
  connection_ = resets ? unconnected() : change->next;
  if (sends_) sends_->enter(state);
  if (resets) on_dpa_ ? on_dpa_->clear() : purge_completions(number());
  return {};
}

Status QueuePair::query(Attributes<QpSettings>& settings, Attributes<QpInit>& init) {
  SOFTDPU_TRY(read_state());
  const Ref<Attributes<Path>> path = settings.ah_attr;
  static_cast<QpSettings&>(settings) = connection_.settings;
  settings.next_state = settings.current_state;
  settings.ah_attr = path;
  if (Path* const values = path.get()) *values = connection_.path;
  static_cast<QpInit&>(init) = init_;
  return {};
}

Result<uint64_t> QueuePair::dpa_handle(const dpa::Context& dpa) const {
  if (on_dpa_) return on_dpa_->handle_for(dpa);
  return misuse(rules::doca_verbs_data_path_matches, "{} has no DPA completion context", name());
}

Status QueuePair::require_cpu_queue(const char* attribute, uint32_t depth) const {
  if (on_dpa_) return misuse(rules::doca_verbs_data_path_matches, "{} serves the DPA", name());
  if (depth != 0) return {};
  return misuse(rules::doca_verbs_request_is_valid, "{} has no such queue: its {} is 0", name(),
                attribute);
}

Result<int> QueuePair::post_sends(ibv_send_wr*& next) {
  SOFTDPU_TRY(require_cpu_queue("sq_wr", init_.sq_wr));
  return sends_->post(next);
}

Result<int> QueuePair::post_receives(ibv_recv_wr*& next) {
  SOFTDPU_TRY(require_cpu_queue("rq_wr", init_.rq_wr));
  return ibv_post_recv(qp_.get(), next, &next);
}

}  // namespace softdpu::doca_verbs

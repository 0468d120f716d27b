// SPDX-License-Identifier: Apache-2.0
// The device's entry points, with the signatures of libibverbs.

#include "verbs/device/address_handle.hpp"
#include "verbs/device/entry.hpp"
#include "verbs/device/extended_cq.hpp"
#include "verbs/device/memory_window.hpp"
#include "verbs/device/queue_pair.hpp"
#include "verbs/provider.hpp"

namespace softdpu::verbs {
namespace device {
namespace {

Pd& as_pd(ibv_pd* pd) { return own(*static_cast<Pd*>(pd), "protection domain"); }
Cq& as_cq(ibv_cq* cq) { return own(*static_cast<Cq*>(cq), "completion queue"); }
Srq& as_srq(ibv_srq* srq) { return own(*static_cast<Srq*>(srq), "shared receive queue"); }
Qp& as_qp(ibv_qp* qp) { return own(*static_cast<Qp*>(qp), "queue pair"); }
EventQueue& events_of(ibv_comp_channel* channel) {
  return own(*static_cast<CompletionChannel*>(channel), "channel").events;
}

/// Makes an object in a protection domain.
template <class Made, class... Args>
Made* create_in(const char* function, ibv_pd* pd, Args&&... args) {
  return entry::object(function, [&] {
    return entry::create<Made>(function, as_pd(pd), std::forward<Args>(args)...);
  });
}

/// Makes an object on a device.
template <class Made, class... Args>
Made* create_on(const char* function, ibv_context* context, Args... args) {
  return entry::object(function, [&] {
    return entry::create<Made>(function, &Context::of(context).context, args...);
  });
}

[[gnu::flatten]] int poll_cq(ibv_cq* cq, int count, ibv_wc* completions) {
  int found = -1;
  entry::status("ibv_poll_cq", [&] {
    found = as_cq(cq).poll({completions, static_cast<size_t>(std::max(count, 0))});
  });
  if (found > 0) tsan::acquire(&tsan::device_work);
  return found;
}

int req_notify_cq(ibv_cq* cq, int solicited_only) {
  return entry::status("ibv_req_notify_cq",
                       [&] { as_cq(cq).request_notification(solicited_only != 0); });
}

/// `post` advances its argument, and says whether the queue had room for all.
template <class Request, class Post>
int post_list(const char* function, Request* next, Request** refused, Post post) {
  tsan::release(&tsan::device_work);
  const int error = entry::status(function, [&] { return post(next) ? 0 : errno = ENOMEM; });
  if (error != 0 && refused) *refused = next;
  return error;
}

[[gnu::flatten]] int post_send(ibv_qp* qp, ibv_send_wr* list, ibv_send_wr** refused) {
  const Call call("ibv_post_send");
  return post_list(call.function, list, refused,
                   [&](ibv_send_wr*& next) { return as_qp(qp).post_send(next, call.caller); });
}

[[gnu::flatten]] int post_recv(ibv_qp* qp, ibv_recv_wr* list, ibv_recv_wr** refused) {
  return post_list("ibv_post_recv", list, refused,
                   [qp](ibv_recv_wr*& next) { return as_qp(qp).post_recv(next); });
}

[[gnu::flatten]] int post_srq_recv(ibv_srq* srq, ibv_recv_wr* list, ibv_recv_wr** refused) {
  return post_list("ibv_post_srq_recv", list, refused, [srq](ibv_recv_wr*& next) {
    while (next && as_srq(srq).post(*next)) next = next->next;
    return next == nullptr;
  });
}

ibv_mw* alloc_mw(ibv_pd* pd, ibv_mw_type type) {
  return create_in<Window>("ibv_alloc_mw", pd, type);
}

int dealloc_mw(ibv_mw* window) {
  return entry::destroy<Window>("ibv_dealloc_mw", window, [](Window&) {});
}

int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind) {
  ibv_send_wr request{
      .wr_id = bind->wr_id, .opcode = IBV_WR_BIND_MW, .send_flags = bind->send_flags};
  request.bind_mw = {window, ibv_inc_rkey(window->rkey), bind->bind_info};
  const int error = post_send(qp, &request, nullptr);
  if (error == 0) window->rkey = request.bind_mw.rkey;
  return error;
}

ibv_cq_ex* create_cq_ex(ibv_context* context, ibv_cq_init_attr_ex* init) {
  return entry::object("ibv_create_cq_ex", [&] { return create_extended_cq(context, *init); });
}

ibv_qp* create_qp_ex(ibv_context*, ibv_qp_init_attr_ex* init) {
  return entry::object("ibv_create_qp_ex", [&] { return create_extended_qp(*init); });
}

/// `size` is that of the struct in the program's own headers.
template <class Value>
void copy_out(const Value& value, Value* to, size_t size) {
  std::memset(to, 0, size);
  std::memcpy(to, &value, std::min(size, sizeof value));
}

int query_device_ex(ibv_context* context, const ibv_query_device_ex_input*,
                    ibv_device_attr_ex* attributes, size_t size) {
  return entry::status("ibv_query_device_ex", [&] {
    ibv_device_attr_ex all{.orig_attr = Context::of(context).attributes()};
    all.device_cap_flags_ex = all.orig_attr.device_cap_flags;
    all.phys_port_cnt_ex = all.orig_attr.phys_port_cnt;
    copy_out(all, attributes, size);
  });
}

int query_port_sized(ibv_context* context, uint8_t port, ibv_port_attr* attributes, size_t size) {
  return entry::status("ibv_query_port", [&] {
    copy_out(Context::of(context).port_attributes(port), attributes, size);
  });
}

verbs_context operations() {
  verbs_context slots{};
  slots.context.ops.poll_cq = poll_cq;
  slots.context.ops.req_notify_cq = req_notify_cq;
  slots.context.ops.post_send = post_send;
  slots.context.ops.post_recv = post_recv;
  slots.context.ops.post_srq_recv = post_srq_recv;
  slots.context.ops.alloc_mw = alloc_mw;
  slots.context.ops.dealloc_mw = dealloc_mw;
  slots.context.ops.bind_mw = bind_mw;
  slots.create_cq_ex = create_cq_ex;
  slots.create_qp_ex = create_qp_ex;
  slots.query_device_ex = query_device_ex;
  slots.query_port = query_port_sized;
  return slots;
}

ibv_device** get_device_list(int* count) {
  return entry::object("ibv_get_device_list", [&] {
    auto list = std::make_unique<ibv_device*[]>(devices().size() + 1);
    for (size_t i = 0; i < devices().size(); ++i) list[i] = &devices()[i];
    if (count) *count = static_cast<int>(devices().size());
    return list.release();
  });
}

void free_device_list(ibv_device** list) { const std::unique_ptr<ibv_device*[]> taken_back(list); }
const char* get_device_name(ibv_device* device) { return device->name; }
__be64 get_device_guid(ibv_device* device) { return static_cast<Device*>(device)->guid(); }

ibv_context* open_device(ibv_device* device) {
  Context* opened =
      entry::create<Context>("ibv_open_device", *static_cast<Device*>(device), operations());
  return opened ? &opened->context : nullptr;
}

int close_device(ibv_context* context) {
  return entry::destroy<Context>("ibv_close_device", verbs_get_ctx(context), [](Context&) {});
}

int query_device(ibv_context* context, ibv_device_attr* attributes) {
  return entry::status("ibv_query_device",
                       [&] { *attributes = Context::of(context).attributes(); });
}

int query_port(ibv_context* context, uint8_t port, ibv_port_attr* attributes) {
  return query_port_sized(context, port, attributes, sizeof *attributes);
}

int query_gid(ibv_context* context, uint8_t port, int index, ibv_gid* gid) {
  const auto read = [&] { *gid = Context::of(context).gid(port, index); };
  return entry::status("ibv_query_gid", read) == 0 ? 0 : -1;
}

int query_pkey(ibv_context* context, uint8_t port, int index, __be16* pkey) {
  const auto read = [&] {
    const int count = Context::of(context).port_attributes(port).pkey_tbl_len;
    require_within("the partition key's index", index, 0, count - 1);
    *pkey = 0xffff;
  };
  return entry::status("ibv_query_pkey", read) == 0 ? 0 : -1;
}

/// Empty, with errno set, if it fails. The wait is a cancellation point.
template <class FindQueue>
std::optional<EventQueue::Event> next_event(const char* function, FindQueue find_queue) {
  EventQueue* const queue = entry::object(function, [&] { return &find_queue(); });
  return queue ? queue->pop() : std::nullopt;
}

int get_async_event(ibv_context* context, ibv_async_event* event) {
  const auto next = next_event(
      "ibv_get_async_event", [&]() -> auto& { return *Context::of(context).async_events(); });
  if (!next) return -1;
  *event = {.element = {.cq = static_cast<ibv_cq*>(next->object)}, .event_type = next->type};
  return 0;
}

void ack_async_event(ibv_async_event* event) {
  ibv_context* context = event->element.cq->context;  // the first member of every kind of object
  entry::status("ibv_ack_async_event",
                [&] { Context::of(context).async_events()->acknowledge(event->element.cq, 1); });
}

ibv_pd* alloc_pd(ibv_context* context) { return create_on<Pd>("ibv_alloc_pd", context); }

int dealloc_pd(ibv_pd* pd) {
  return entry::destroy<Pd>("ibv_dealloc_pd", pd, [](Pd& unwanted) {
    unwanted.users.require_none("protection domain", "regions and queues");
  });
}

ibv_mr* register_memory(ibv_pd* pd, unsigned access, fabric::Region::Spec spec) {
  return create_in<Mr>("ibv_reg_mr", pd, access, std::move(spec));
}

ibv_mr* reg_mr_iova2(ibv_pd* pd, void* address, size_t length, uint64_t iova, unsigned access) {
  return register_memory(pd, access, {.range = {iova, length}, .memory = address});
}

ibv_mr* reg_watched_mr(ibv_pd* pd, void* address, size_t length, unsigned access,
                       std::function<void()> on_store) {
  return register_memory(pd, access,
                         {.range = {address_of(address), length},
                          .memory = address,
                          .on_remote_store = std::move(on_store)});
}

ibv_mr* reg_foreign_mr(ibv_pd* pd, std::shared_ptr<fabric::RemoteMemory> memory, uint64_t address,
                       size_t length, unsigned access) {
  return register_memory(pd, access, {.range = {address, length}, .foreign = std::move(memory)});
}

int dereg_mr(ibv_mr* mr) {
  return entry::destroy<Mr>("ibv_dereg_mr", mr, [](Mr& unwanted) {
    unwanted.windows.require_none("region", "windows");
    Qp::deliver_arrivals(unwanted.pd);
  });
}

int rereg_mr(ibv_mr* mr, int flags, ibv_pd* pd, void* address, size_t length, int access) {
  const auto change = [&] {
    own(*static_cast<Mr*>(mr), "region").change(flags, pd, address, length, access);
  };
  return entry::status("ibv_rereg_mr", change) == 0 ? 0 : IBV_REREG_MR_ERR_INPUT;
}

ibv_ah* create_ah(ibv_pd* pd, ibv_ah_attr* path) {
  return create_in<AddressHandle>("ibv_create_ah", pd, *path);
}

int init_ah_from_wc(ibv_context* context, uint8_t port, ibv_wc* completion, ibv_grh* grh,
                    ibv_ah_attr* path) {
  const auto read = [&] {
    *path = path_to_sender(Context::of(context).device().info, port, *completion, grh);
  };
  return entry::status("ibv_init_ah_from_wc", read) == 0 ? 0 : -1;
}

int destroy_ah(ibv_ah* handle) {
  return entry::destroy<AddressHandle>("ibv_destroy_ah", handle, [](AddressHandle&) {});
}

ibv_comp_channel* create_comp_channel(ibv_context* context) {
  return create_on<CompletionChannel>("ibv_create_comp_channel", context);
}

int destroy_comp_channel(ibv_comp_channel* channel) {
  return entry::destroy<CompletionChannel>(
      "ibv_destroy_comp_channel", channel, [](CompletionChannel& unwanted) {
        unwanted.users.require_none("channel", "completion queues");
      });
}

ibv_cq* create_cq(ibv_context* context, int entries, void* cq_context, ibv_comp_channel* channel,
                  int vector) {
  return create_on<Cq>("ibv_create_cq", context, entries, cq_context, channel, vector);
}

int resize_cq(ibv_cq* cq, int entries) {
  return entry::status("ibv_resize_cq", [&] { as_cq(cq).resize(entries); });
}

int destroy_cq(ibv_cq* cq) {
  return entry::destroy<Cq>("ibv_destroy_cq", cq, [](Cq& unwanted) { unwanted.prepare_destroy(); });
}

int get_cq_event(ibv_comp_channel* channel, ibv_cq** cq, void** cq_context) {
  const auto event = next_event(
      "ibv_get_cq_event", [&]() -> auto& { return events_of(channel); });
  if (!event) return -1;
  *cq = static_cast<ibv_cq*>(event->object);
  *cq_context = (*cq)->cq_context;
  return 0;
}

void ack_cq_events(ibv_cq* cq, unsigned count) {
  if (!cq->channel) return;
  entry::status("ibv_ack_cq_events", [&] { events_of(cq->channel).acknowledge(cq, count); });
}

ibv_srq* create_srq(ibv_pd* pd, ibv_srq_init_attr* init) {
  return create_in<Srq>("ibv_create_srq", pd, *init);
}

int modify_srq(ibv_srq* srq, ibv_srq_attr* attributes, int mask) {
  return entry::status("ibv_modify_srq", [&] { as_srq(srq).modify(*attributes, mask); });
}

int query_srq(ibv_srq* srq, ibv_srq_attr* attributes) {
  return entry::status("ibv_query_srq", [&] { *attributes = as_srq(srq).attributes(); });
}

int destroy_srq(ibv_srq* srq) {
  return entry::destroy<Srq>("ibv_destroy_srq", srq,
                             [](Srq& unwanted) { unwanted.prepare_destroy(); });
}

ibv_qp* create_qp(ibv_pd* pd, ibv_qp_init_attr* init) {
  return entry::object("ibv_create_qp", [&] { return &Qp::create(as_pd(pd), *init); });
}

ibv_qp_ex* qp_to_qp_ex(ibv_qp* qp) {
  return entry::object("ibv_qp_to_qp_ex",
                       [&] { return as_qp(qp).batch ? &as_qp(qp).extended() : nullptr; });
}

int modify_qp(ibv_qp* qp, ibv_qp_attr* attributes, int mask) {
  return entry::status("ibv_modify_qp", [&] { as_qp(qp).modify(*attributes, mask); });
}

int query_qp(ibv_qp* qp, ibv_qp_attr* attributes, int, ibv_qp_init_attr* init) {
  return entry::status("ibv_query_qp", [&] { as_qp(qp).query(*attributes, *init); });
}

int attach_mcast(ibv_qp* qp, const ibv_gid* group, uint16_t) {
  return entry::status("ibv_attach_mcast", [&] { as_qp(qp).attach(std::to_array(group->raw)); });
}

int detach_mcast(ibv_qp* qp, const ibv_gid* group, uint16_t) {
  return entry::status("ibv_detach_mcast", [&] { as_qp(qp).detach(std::to_array(group->raw)); });
}

void take_qp_findings(ibv_qp* qp, std::function<void(uint64_t)> on_stall) {
  as_qp(qp).leave_findings_to_library(std::move(on_stall));
}

void leave_pd_to_library(ibv_pd* pd) { static_cast<Pd*>(pd)->is_librarys = true; }

std::string explain_refusal(ibv_qp* qp) { return as_qp(qp).last_refusal(); }

int destroy_qp(ibv_qp* qp) {
  return entry::status("ibv_destroy_qp", [&] { as_qp(qp).destroy(); });
}

}  // namespace
}  // namespace device

const Verbs& software_verbs() {
#define SOFTDPU_FILL(name) .name = device::name,
  static constexpr Verbs table{
      SOFTDPU_VERBS_FUNCTIONS(SOFTDPU_FILL) SOFTDPU_FILL(query_port) SOFTDPU_FILL(reg_watched_mr)
          SOFTDPU_FILL(reg_foreign_mr) SOFTDPU_FILL(take_qp_findings)
              SOFTDPU_FILL(leave_pd_to_library) SOFTDPU_FILL(explain_refusal)};
#undef SOFTDPU_FILL
  return table;
}

}  // namespace softdpu::verbs

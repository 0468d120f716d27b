// SPDX-License-Identifier: Apache-2.0
// doca_sta_event.h.

#include <cstring>

#include "doca/sta/io_context.hpp"

using namespace softdpu;
using namespace softdpu::sta;

namespace {

template <class Owner, class Opaque, class Given>
doca_error_t register_listener(Call function, Listener<Opaque> Owner::*listener, Given* context,
                               typename Listener<Opaque>::Callback callback, doca_data user_data) {
  const auto body = [=](Owner& owner,
                        api::Required<typename Listener<Opaque>::Callback> checked) -> Status {
    SOFTDPU_TRY(owner.require_idle());
    owner.*listener = {checked, user_data};
    return {};
  };
  return api::call(function, body, context, callback);
}

template <class Facts, class Field, class Opaque, class Out>
doca_error_t give_fact(Call function, Field Facts::*field, const Opaque* event, Out* out) {
  const auto body = [field](const Event<Facts>& found, Out& fact) {
    if constexpr (std::is_same_v<Field, Handle>) {
      fact = spell<Out>(found.*field);
    } else {
      fact = found.*field;
    }
  };
  return api::call(function, body, event, out);
}

}  // namespace

extern "C" {

doca_error_t doca_sta_io_event_transport_err_register_cb(doca_sta_io* sta_io,
                                                         doca_sta_event_transport_err_cb_t event_cb,
                                                         doca_data user_data) {
  return register_listener(__func__, &IoContext::on_transport_error, sta_io, event_cb, user_data);
}

doca_error_t doca_sta_event_be_timeout_register_cb(doca_sta* sta,
                                                   doca_sta_event_be_timeout_cb_t event_cb,
                                                   doca_data user_data) {
  return register_listener(__func__, &MainContext::on_timeout, sta, event_cb, user_data);
}

doca_error_t doca_sta_event_eu_err_register_cb(doca_sta* sta, doca_sta_event_eu_err_cb_t event_cb,
                                               doca_data user_data) {
  return register_listener(__func__, &MainContext::on_unit_error, sta, event_cb, user_data);
}

doca_error_t doca_sta_event_cqe_notify_register_cb(doca_sta* sta,
                                                   doca_sta_event_cqe_notify_cb_t event_cb,
                                                   doca_data user_data) {
  return register_listener(__func__, &MainContext::on_failed_command, sta, event_cb, user_data);
}

doca_error_t doca_sta_event_transport_err_get_qp_handle(const doca_sta_event_transport_err* event,
                                                        const doca_sta_qp_handle** qp_handle) {
  return give_fact(__func__, &TransportError::qp, event, qp_handle);
}

doca_error_t doca_sta_event_transport_err_get_operation(const doca_sta_event_transport_err* event,
                                                        uint32_t* operation) {
  return give_fact(__func__, &TransportError::operation, event, operation);
}

doca_error_t doca_sta_event_transport_err_get_syndrome(const doca_sta_event_transport_err* event,
                                                       uint32_t* syndrome) {
  return give_fact(__func__, &TransportError::syndrome, event, syndrome);
}

doca_error_t doca_sta_event_transport_err_get_vendor_syndrome(
    const doca_sta_event_transport_err* event, uint32_t* vendor_syndrome) {
  return give_fact(__func__, &TransportError::vendor_syndrome, event, vendor_syndrome);
}

doca_error_t doca_sta_event_be_timeout_get_be_handle(const doca_sta_event_be_timeout* event,
                                                     const doca_sta_be_handle** be_handle) {
  return give_fact(__func__, &DriveTimeout::back_end, event, be_handle);
}

doca_error_t doca_sta_event_be_timeout_get_be_queue_handle(
    const doca_sta_event_be_timeout* event, const doca_sta_be_q_handle** be_queue_handle) {
  return give_fact(__func__, &DriveTimeout::queue, event, be_queue_handle);
}

doca_error_t doca_sta_event_cqe_notify_get_cqe_notify_type(const doca_sta_event_cqe_notify* event,
                                                           doca_sta_cqe_notify_type* type) {
  return give_fact(__func__, &FailedCommand::type, event, type);
}

doca_error_t doca_sta_event_cqe_notify_get_subsystem_handle(
    const doca_sta_event_cqe_notify* event, const doca_sta_subs_handle** subs_handle) {
  return give_fact(__func__, &FailedCommand::subsystem, event, subs_handle);
}

doca_error_t doca_sta_event_cqe_notify_get_qp_handle(const doca_sta_event_cqe_notify* event,
                                                     const doca_sta_qp_handle** qp_handle) {
  return give_fact(__func__, &FailedCommand::qp, event, qp_handle);
}

doca_error_t doca_sta_event_cqe_notify_get_param_err_location(
    const doca_sta_event_cqe_notify* event, uint16_t* location) {
  return give_fact(__func__, &FailedCommand::location, event, location);
}

doca_error_t doca_sta_event_cqe_notify_get_cqe(const doca_sta_event_cqe_notify* event,
                                               doca_sta_nvme_completion_t cqe) {
  const auto body = [](const Event<FailedCommand>& found, api::Required<uint8_t*> bytes) {
    std::memcpy(bytes, &found.response, sizeof found.response);
  };
  return api::call(__func__, body, event, cqe);
}

doca_error_t doca_sta_event_cqe_notify_get_capsule_params(const doca_sta_event_cqe_notify* event,
                                                          uint8_t* opcode, uint16_t* cid,
                                                          uint16_t* nsid, uint64_t* lba) {
  const auto body = [](const Event<FailedCommand>& found, uint8_t& its_opcode, uint16_t& its_id,
                       uint16_t& its_nsid, uint64_t& its_lba) {
    its_opcode = found.command.opcode;
    its_id = found.command.command_id;
    its_nsid = static_cast<uint16_t>(found.command.nsid);
    its_lba = found.command.lba;
  };
  return api::call(__func__, body, event, opcode, cid, nsid, lba);
}

doca_error_t doca_sta_event_eu_err_is_fatal_error(const doca_sta_event_eu_err* event,
                                                  bool* is_fatal_error) {
  const auto body = [](const Event<UnitError>& found) { return found.unit == Handle::null; };
  return api::get(__func__, is_fatal_error, body, event);
}

doca_error_t doca_sta_event_eu_err_get_eu_handle(const doca_sta_event_eu_err* event,
                                                 const doca_sta_eu_handle** eu_handle) {
  const auto body = [](const Event<UnitError>& found) -> Result<ExecutionUnit*> {
    if (found.unit == Handle::null) return DOCA_ERROR_NOT_FOUND;
    return handles::find<ExecutionUnit>(found.unit);
  };
  return api::get(__func__, eu_handle, body, event);
}

}  // extern "C"

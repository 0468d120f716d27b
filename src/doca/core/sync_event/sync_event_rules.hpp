// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule sync_event_set_before_start{
    "sync-event.set-before-start", DOCA_ERROR_BAD_STATE,
    "configure a sync event before starting it, or stop it first"};
inline constexpr Rule sync_event_has_locations{
    "sync-event.locations", DOCA_ERROR_BAD_STATE,
    "add a publisher location and a subscriber location before starting a sync event"};
inline constexpr Rule sync_event_starts_once{
    "sync-event.already-started", DOCA_ERROR_BAD_STATE,
    "start a sync event once: with doca_sync_event_start(), or as a context"};
inline constexpr Rule sync_event_stops_as_started{
    "sync-event.is-a-context", DOCA_ERROR_BAD_STATE,
    "stop an event that was started as a context with doca_ctx_stop()"};
inline constexpr Rule sync_event_is_started{"sync-event.not-started", DOCA_ERROR_BAD_STATE,
                                            "start the sync event first"};
inline constexpr Rule sync_event_import_is_fixed{
    "sync-event.import-is-fixed", DOCA_ERROR_NOT_SUPPORTED,
    "only the process that created a sync event configures and exports it"};
inline constexpr Rule sync_event_address_is_usable{
    "sync-event.bad-address", DOCA_ERROR_NOT_SUPPORTED,
    "give 8 bytes of this process's memory, aligned to 8"};
inline constexpr Rule sync_event_buffer_is_usable{
    "sync-event.bad-buffer", DOCA_ERROR_NOT_PERMITTED,
    "give one writable, local buffer whose data section is 8 aligned bytes"};
inline constexpr Rule sync_event_export_is_declared{
    "sync-event.export-not-declared", DOCA_ERROR_NOT_SUPPORTED,
    "before starting the event, add the remote location, and a CPU or DPA one"};
inline constexpr Rule sync_event_registers{
    "sync-event.cannot-register", DOCA_ERROR_DRIVER,
    "for a system device, check that it has atomics, and `ulimit -l`"};
inline constexpr Rule sync_event_exporter_is_there{
    "sync-event.exporter-gone", DOCA_ERROR_CONNECTION_ABORTED,
    "keep the exported event started until its importers have finished, and give both programs the "
    "same SOFTDPU_FABRIC"};
inline constexpr Rule sync_event_outlives_waits{"sync-event.destroyed-while-awaited",
                                                DOCA_ERROR_SHUTDOWN,
                                                "let every wait end before destroying the event"};
inline constexpr Rule sync_event_mask_is_valid{
    "sync-event.bad-mask", DOCA_ERROR_INVALID_VALUE,
    "give a wait task a mask of 0, 1, 2, 4 or 8 adjacent 0xFF bytes"};
inline constexpr Rule sync_event_buffer_has_rights{
    "sync-event.buffer-rights", DOCA_ERROR_NOT_PERMITTED,
    "give the buffer's mmap LOCAL_READ_WRITE, RDMA_READ, RDMA_WRITE and RDMA_ATOMIC"};
inline constexpr Rule sync_event_buffer_has_pci_rights{
    "sync-event.buffer-without-pci", DOCA_SUCCESS,
    "give the buffer's mmap DOCA_ACCESS_FLAG_PCI_READ_WRITE before exporting the event over PCI"};
inline constexpr Rule sync_event_can_be_set{"sync-event.never-set", DOCA_SUCCESS,
                                            "start whatever updates the event before waiting for "
                                            "it, and check the value that is waited for"};
inline constexpr Rule sync_event_waits_do_not_cross{
    "sync-event.mutual-wait", DOCA_SUCCESS,
    "update the event that the kernel waits for before waiting for the kernel"};

}  // namespace softdpu::rules

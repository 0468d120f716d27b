// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/rules.hpp"

/// The rules of devices, descriptors, memory maps, buffers and clocks.
namespace softdpu::rules {

inline constexpr Rule device_exists{
    "device.no-such-address", DOCA_SUCCESS,
    "pass one of these addresses, choose the other side with `softdpu run --side`, or give the "
    "devices your addresses with --profile"};
inline constexpr Rule device_opens{"device.cannot-open", DOCA_ERROR_DRIVER,
                                   "check the RDMA device with ibv_devinfo"};
inline constexpr Rule devices_can_be_listed{
    "device.cannot-list", DOCA_ERROR_NOT_FOUND,
    "check with ibv_devices that this machine has an RDMA device, or run without --system-rdma"};
inline constexpr Rule device_list_is_live{
    "device.unknown-list", DOCA_ERROR_INVALID_VALUE,
    "destroy each list once, by the pointer that its create call gave you"};
inline constexpr Rule device_answer_fits{"device.answer-too-long", DOCA_ERROR_INVALID_VALUE,
                                         "give as much room as the matching DOCA_DEVINFO_*_SIZE"};
inline constexpr Rule pci_address_is_valid{"device.bad-pci-address", DOCA_ERROR_INVALID_VALUE,
                                           "write a PCI address as b1:00.0 or 0000:b1:00.0"};
inline constexpr Rule device_has_representors{
    "device.no-representors", DOCA_ERROR_NOT_SUPPORTED,
    "only the DPU's physical functions have representors: run the DPU's program with `softdpu run "
    "--side dpu`, or SOFTDPU_SIDE=dpu"};
inline constexpr Rule representor_filter_is_valid{"device.bad-filter", DOCA_ERROR_INVALID_VALUE,
                                                  "pass DOCA_DEVINFO_REP_FILTER_* values"};
inline constexpr Rule device_is_not_bridged{
    "bridge.device-is-limited", DOCA_ERROR_NOT_SUPPORTED,
    "a device made from a protection domain serves only to register mmaps in it; open one from "
    "doca_devinfo_create_list()"};
inline constexpr Rule bridged_pd_is_programs{
    "bridge.pd-in-use", DOCA_ERROR_INVALID_VALUE,
    "go on using the DOCA device that has this protection domain"};
inline constexpr Rule bridged_pd_is_reachable{
    "bridge.foreign-pd", DOCA_ERROR_INVALID_VALUE,
    "run a program that makes its own verbs calls with `softdpu run --verbs` or --system-rdma"};

inline constexpr Rule descriptor_is_whole{
    "descriptor.cut-short", DOCA_ERROR_INVALID_VALUE,
    "carry all the bytes of the export; they are binary and may hold zeroes"};
inline constexpr Rule descriptor_is_ours{
    "descriptor.unknown", DOCA_ERROR_INVALID_VALUE,
    "pass the bytes that an export call gave, in a peer that also runs on softdpu"};
inline constexpr Rule descriptor_has_kind{
    "descriptor.wrong-kind", DOCA_ERROR_INVALID_VALUE,
    "pass each descriptor to the call that matches its export"};
inline constexpr Rule descriptor_has_version{"descriptor.wrong-version",
                                             DOCA_ERROR_UNSUPPORTED_VERSION,
                                             "run both programs on the same release of softdpu"};
inline constexpr Rule descriptor_is_intact{
    "descriptor.damaged", DOCA_ERROR_INVALID_VALUE,
    "carry the bytes unchanged, and copy them before their owner stops"};

inline constexpr Rule mmap_set_before_start{
    "mmap.set-before-start", DOCA_ERROR_BAD_STATE,
    "configure an mmap before doca_mmap_start(), or stop it first"};
inline constexpr Rule mmap_devices_before_start{
    "mmap.devices-before-start", DOCA_ERROR_NOT_PERMITTED,
    "choose an mmap's devices before doca_mmap_start()"};
inline constexpr Rule mmap_thread_safety_first{
    "mmap.thread-safety-first", DOCA_ERROR_NOT_PERMITTED,
    "enable thread safety before starting the mmap; for an import, before taking buffers"};
inline constexpr Rule mmap_import_is_fixed{
    "mmap.import-is-fixed", DOCA_ERROR_NOT_PERMITTED,
    "an import is ready when it is created, and only its exporter decides what it is"};
inline constexpr Rule mmap_starts_once{"mmap.already-exported", DOCA_ERROR_NOT_PERMITTED,
                                       "stop an exported mmap before starting it again"};
inline constexpr Rule mmap_range_set_once{"mmap.range-set-once", DOCA_ERROR_NOT_PERMITTED,
                                          "create another mmap for another range"};
inline constexpr Rule mmap_has_range{"mmap.no-range", DOCA_ERROR_BAD_STATE,
                                     "call doca_mmap_set_memrange() first"};
inline constexpr Rule range_is_valid{
    "memory.bad-range", DOCA_ERROR_INVALID_VALUE,
    "give an address and a length that are not zero and do not wrap"};
inline constexpr Rule range_is_mapped{"memory.not-mapped", DOCA_ERROR_DRIVER,
                                      "register only memory that this process has allocated"};
inline constexpr Rule range_allows_permissions{
    "memory.protected", DOCA_ERROR_DRIVER,
    "register constants and read-only mappings with permissions that do not write"};
inline constexpr Rule range_is_dpa_heap{
    "memory.not-dpa-heap", DOCA_ERROR_INVALID_VALUE,
    "give memory from doca_dpa_mem_alloc() on the same DPA context"};
inline constexpr Rule dmabuf_is_valid{"memory.bad-dmabuf", DOCA_ERROR_INVALID_VALUE,
                                      "give an open dma-buf, and a range inside it"};
inline constexpr Rule dmabuf_is_mappable{
    "memory.dmabuf-not-mappable", DOCA_ERROR_NOT_SUPPORTED,
    "softdpu reaches a dma-buf only through mmap(2), for reading and writing"};
inline constexpr Rule permissions_are_valid{
    "memory.bad-permissions", DOCA_ERROR_INVALID_VALUE,
    "combine DOCA_ACCESS_FLAG_* values, with at most one of PCI_READ_ONLY and PCI_READ_WRITE"};
inline constexpr Rule verbs_takes_memory{
    "memory.cannot-register", DOCA_ERROR_DRIVER,
    "check that the memory is still allocated, and for a system device `ulimit -l`"};
inline constexpr Rule rdma_takes_pci_import{
    "memory.pci-import-on-system-rdma", DOCA_ERROR_NOT_SUPPORTED,
    "copy through local memory with DMA, or run without --system-rdma"};
inline constexpr Rule mmap_device_added_once{"mmap.device-added-twice", DOCA_ERROR_ALREADY_EXIST,
                                             "add each device once"};
inline constexpr Rule mmap_has_device{
    "mmap.device-not-added", DOCA_ERROR_NOT_FOUND,
    "pass a device that was added to the mmap, or that it was imported on"};
inline constexpr Rule mmap_has_room_for_device{
    "mmap.too-many-devices", DOCA_ERROR_NO_MEMORY,
    "raise the limit with doca_mmap_set_max_num_devices()"};
inline constexpr Rule mmap_device_limit_is_valid{
    "mmap.bad-device-limit", DOCA_ERROR_INVALID_VALUE,
    "allow at least one device, and all that have been added"};
inline constexpr Rule mmap_dpa_range_has_device{
    "mmap.dpa-range-has-device", DOCA_ERROR_NOT_PERMITTED,
    "add no device to an mmap of DPA heap: it has its DPA context's"};
inline constexpr Rule mmap_started_before_sharing{"mmap.not-started", DOCA_ERROR_NOT_PERMITTED,
                                                  "call doca_mmap_start() first"};
inline constexpr Rule mmap_export_is_permitted{
    "mmap.export-not-permitted", DOCA_ERROR_NOT_PERMITTED,
    "give doca_mmap_set_permissions() a PCI flag for a PCI export, an RDMA flag for an RDMA one"};
inline constexpr Rule mmap_exporter_is_alive{
    "mmap.exporter-not-found", DOCA_ERROR_DRIVER,
    "keep the exporter running, use the descriptor of its present run, and give both programs the "
    "same SOFTDPU_FABRIC"};
inline constexpr Rule mmap_has_no_buffers{
    "mmap.buffers-remain", DOCA_ERROR_NOT_PERMITTED,
    "give every buffer back with doca_buf_dec_refcount() first"};
inline constexpr Rule dpa_mmap_handles_suffice{"mmap.too-many-dpa-handles", DOCA_ERROR_NO_MEMORY,
                                               "stop the mmaps that DPA code no longer needs"};
inline constexpr Rule dpa_mmap_handle_is_live{
    "mmap.unknown-dpa-handle", DOCA_ERROR_INVALID_VALUE,
    "pass a value from doca_mmap_dev_get_dpa_handle(), and keep its mmap started"};

inline constexpr Rule access_is_registered{
    "access.not-registered", DOCA_ERROR_INVALID_VALUE,
    "add the context's device to the mmap, and keep the mmap started while it is in use"};
inline constexpr Rule access_is_in_range{
    "access.out-of-range", DOCA_ERROR_INVALID_VALUE,
    "stay inside the mmap's range; an import has its exporter's addresses"};
inline constexpr Rule access_is_permitted{
    "access.read-only", DOCA_ERROR_INVALID_VALUE,
    "give a destination's mmap LOCAL_READ_WRITE, or have its exporter give PCI_READ_WRITE"};
inline constexpr Rule access_is_not_rdma{"access.rdma-import", DOCA_ERROR_INVALID_VALUE,
                                         "use an RDMA import only as the remote side of an RDMA "
                                         "operation; DMA needs doca_mmap_export_pci()"};
inline constexpr Rule access_is_rdma{
    "access.not-rdma-import", DOCA_ERROR_INVALID_VALUE,
    "take the remote buffer from an mmap that was imported from doca_mmap_export_rdma()"};
inline constexpr Rule access_reaches_exporter{
    "access.import-lost", DOCA_ERROR_IO_FAILED,
    "the exporter must live, and keep its mmap started and its memory allocated, until its peers "
    "have finished"};

inline constexpr Rule buffer_is_taken{
    "buf.released", DOCA_ERROR_BAD_STATE,
    "do not use or release a buffer after its count has reached 0"};
inline constexpr Rule buffer_outlives_task{
    "buf.released-in-use", DOCA_ERROR_INVALID_VALUE,
    "keep a task's buffers, and their mmaps, until the task completes"};
inline constexpr Rule buffer_is_head{"buf.not-head", DOCA_ERROR_NOT_PERMITTED,
                                     "pass the first buffer of the list, or unchain this one"};
inline constexpr Rule buffer_count_fits{"buf.count-overflow", DOCA_ERROR_TOO_BIG,
                                        "release references as you finish with them"};
inline constexpr Rule buffer_chained_unshared{"buf.chained-while-shared", DOCA_ERROR_NOT_PERMITTED,
                                              "chain only a buffer whose count is 1"};
inline constexpr Rule buffer_list_is_valid{
    "buf.bad-list", DOCA_ERROR_INVALID_VALUE,
    "chain two different lists, at the end of the first; unchain a later member of the first"};
inline constexpr Rule buffer_is_in_mmap{
    "buf.outside-mmap", DOCA_ERROR_INVALID_VALUE,
    "stay inside the mmap's range; an import has its exporter's addresses"};
inline constexpr Rule buffer_holds_data{"buf.data-outside-buffer", DOCA_ERROR_INVALID_VALUE,
                                        "keep the data section inside [head, head + len)"};
inline constexpr Rule buffer_has_room{
    "buf.no-room", DOCA_ERROR_INVALID_VALUE,
    "a destination is appended to: take it with doca_buf_inventory_buf_get_by_addr(), and call "
    "doca_buf_reset_data_len() before using it again"};
inline constexpr Rule buffer_mmap_is_started{"buf.mmap-not-started", DOCA_ERROR_BAD_STATE,
                                             "start the mmap first, and keep it started"};
inline constexpr Rule buffers_have_size{"buffers.bad-size", DOCA_ERROR_INVALID_VALUE,
                                        "give a number of elements, and a size, above 0"};
inline constexpr Rule buffers_are_few_enough{"buffers.too-many", DOCA_ERROR_NO_MEMORY,
                                             "ask for fewer buffers"};
inline constexpr Rule buffers_are_started{"buffers.not-started", DOCA_ERROR_BAD_STATE,
                                          "start the inventory, pool or array first"};
inline constexpr Rule buffers_set_before_start{
    "buffers.set-before-start", DOCA_ERROR_BAD_STATE,
    "configure an inventory, pool or array, then start it once"};
inline constexpr Rule buffers_are_back{"buffers.still-taken", DOCA_ERROR_IN_USE,
                                       "give every buffer back with doca_buf_dec_refcount() first"};
inline constexpr Rule pool_alignment_is_valid{"buf-pool.bad-alignment", DOCA_ERROR_INVALID_VALUE,
                                              "give a power of two"};
inline constexpr Rule pool_fits_mmap{"buf-pool.mmap-too-small", DOCA_ERROR_INITIALIZATION,
                                     "give the mmap room for every element and its alignment"};
inline constexpr Rule array_is_configured{
    "buf-arr.not-configured", DOCA_ERROR_BAD_STATE,
    "call doca_buf_arr_set_params() and doca_buf_arr_set_target_dpa() first"};
inline constexpr Rule array_fits_mmap{"buf-arr.mmap-too-small", DOCA_ERROR_NO_MEMORY,
                                      "give the mmap room for the offset and every element"};

inline constexpr Rule umem_size_fits{"umem.too-big", DOCA_ERROR_TOO_BIG,
                                     "use an mmap for 4 GiB or more"};
inline constexpr Rule clock_id_is_valid{
    "clock.bad-id", DOCA_ERROR_INVALID_VALUE,
    "pass one DOCA_CLOCK_* value; the second clock of a pair is a DOCA_CLOCK_NIC_* one"};
inline constexpr Rule device_is_unused{
    "device.closed-in-use", DOCA_SUCCESS,
    "close a device after destroying its mmaps and contexts; a card may give IN_USE"};
inline constexpr Rule mmap_device_is_listed{"mmap.bridged-device", DOCA_SUCCESS,
                                            "a card may give NOT_SUPPORTED: open the device from "
                                            "the list, and use doca_rdma_bridge_get_dev_pd()"};
inline constexpr Rule mmap_importer_is_paired{
    "mmap.unrelated-device", DOCA_SUCCESS,
    "import on the device at the other end of the exporter's PCI link; `softdpu devices` shows the "
    "pairs"};

}  // namespace softdpu::rules

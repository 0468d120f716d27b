/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Finding and opening devices, and the representors through which a DPU sees its host.
 */
#ifndef DOCA_DEV_H_
#define DOCA_DEV_H_

#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_devinfo;
struct doca_devinfo_rep;
struct doca_dev;
struct doca_dev_rep;

/** Which representors to list. softdpu has no emulated functions, and refuses that filter. */
enum doca_devinfo_rep_filter {
  DOCA_DEVINFO_REP_FILTER_ALL = 0,
  DOCA_DEVINFO_REP_FILTER_NET = 2,
  DOCA_DEVINFO_REP_FILTER_EMULATED = 4,
};

/* The room that each getter needs. For text it counts the terminator. */
#define DOCA_DEVINFO_VUID_SIZE 128
#define DOCA_DEVINFO_IPV4_ADDR_SIZE 4
#define DOCA_DEVINFO_IPV6_ADDR_SIZE 16
#define DOCA_DEVINFO_MAC_ADDR_SIZE 6
#define DOCA_DEVINFO_IFACE_NAME_SIZE 256
#define DOCA_DEVINFO_IBDEV_NAME_SIZE 64
#define DOCA_DEVINFO_PCI_ADDR_SIZE 13
#define DOCA_DEVINFO_PCI_BDF_SIZE 8
#define DOCA_DEVINFO_REP_VUID_SIZE 128
#define DOCA_DEVINFO_REP_PCI_ADDR_SIZE 13
#define DOCA_DEVINFO_REP_PCI_BDF_SIZE 8

/**
 * Lists the devices of this process's side, host or DPU. Free the list with
 * doca_devinfo_destroy_list(). With `--system-rdma` it lists the machine's RDMA devices, and
 * returns DOCA_ERROR_NOT_FOUND if there are none.
 */
DOCA_STABLE doca_error_t doca_devinfo_create_list(struct doca_devinfo*** dev_list,
                                                  uint32_t* nb_devs);

/**
 * Frees a list of devices and its entries. Devices that were opened from it stay open. Returns
 * DOCA_ERROR_INVALID_VALUE unless `dev_list` came from doca_devinfo_create_list() and has not been
 * freed.
 */
DOCA_STABLE doca_error_t doca_devinfo_destroy_list(struct doca_devinfo** dev_list);

/**
 * Opens a device. Opening it again gives the handle that is already open, and each open needs its
 * own doca_dev_close(). Returns DOCA_ERROR_NOT_SUPPORTED if `devinfo` belongs to a device from
 * doca_rdma_bridge_open_dev_from_pd().
 */
DOCA_STABLE doca_error_t doca_dev_open(struct doca_devinfo* devinfo, struct doca_dev** dev);

/**
 * Undoes one open of a device; the last close ends the handle. Mmaps and contexts that still use
 * the device keep working, but softdpu warns, since a card may refuse the close. Closing NULL
 * succeeds.
 */
DOCA_STABLE doca_error_t doca_dev_close(struct doca_dev* dev);

/** Returns the description of an open device, which the device owns until its last close. */
DOCA_STABLE struct doca_devinfo* doca_dev_as_devinfo(const struct doca_dev* dev);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no firmware cache of device resources. */
DOCA_EXPERIMENTAL doca_error_t doca_dev_accelerate_resource_reclaim(struct doca_dev* dev);

/**
 * Writes the device's PCI address, such as "0000:b1:00.0", to `pci_addr_str`, which must have room
 * for DOCA_DEVINFO_PCI_ADDR_SIZE bytes.
 */
DOCA_STABLE doca_error_t doca_devinfo_get_pci_addr_str(const struct doca_devinfo* devinfo,
                                                       char* pci_addr_str);

/**
 * Stores 1 in `is_equal` if the device is at `pci_addr_str`, and otherwise 0. Write the address as
 * "0000:b1:00.0", or as "b1:00.0" for domain 0. Returns DOCA_ERROR_INVALID_VALUE if the text is not
 * a PCI address.
 */
DOCA_STABLE doca_error_t doca_devinfo_is_equal_pci_addr(const struct doca_devinfo* devinfo,
                                                        const char* pci_addr_str,
                                                        uint8_t* is_equal);

/** Gets whether the device is a physical function, a virtual function or a sub-function. */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_pci_func_type(
    const struct doca_devinfo* devinfo, enum doca_pci_func_type* pci_func_type);

/** Gets a sub-function's index. Returns DOCA_ERROR_NOT_SUPPORTED for any other device. */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_sf_index(const struct doca_devinfo* devinfo,
                                                         uint32_t* sf_index);

/** Gets the device's vHCA id, which is its id in the profile. */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_vhca_id(const struct doca_devinfo* devinfo,
                                                        uint16_t* vhca_id);

/**
 * Writes the device's IPv4 address in network byte order. Returns DOCA_ERROR_INVALID_VALUE if
 * `size` is below DOCA_DEVINFO_IPV4_ADDR_SIZE, and with `--system-rdma` DOCA_ERROR_NOT_FOUND if the
 * device's interface has no IPv4 address.
 */
DOCA_STABLE doca_error_t doca_devinfo_get_ipv4_addr(const struct doca_devinfo* devinfo,
                                                    uint8_t* ipv4_addr, uint32_t size);

/**
 * Writes the device's IPv6 address in network byte order. Returns DOCA_ERROR_INVALID_VALUE if
 * `size` is below DOCA_DEVINFO_IPV6_ADDR_SIZE, and with `--system-rdma` DOCA_ERROR_NOT_FOUND if the
 * device's interface has no IPv6 address.
 */
DOCA_STABLE doca_error_t doca_devinfo_get_ipv6_addr(const struct doca_devinfo* devinfo,
                                                    uint8_t* ipv6_addr, uint32_t size);

/**
 * Writes the device's MAC address. Returns DOCA_ERROR_INVALID_VALUE if `size` is below
 * DOCA_DEVINFO_MAC_ADDR_SIZE, and with `--system-rdma` DOCA_ERROR_NOT_SUPPORTED if the device has
 * no network interface.
 */
DOCA_STABLE doca_error_t doca_devinfo_get_mac_addr(const struct doca_devinfo* devinfo,
                                                   uint8_t* mac_addr, uint32_t size);

/**
 * Writes the name of the device's network interface, such as "p0". Returns DOCA_ERROR_INVALID_VALUE
 * if `size` is below DOCA_DEVINFO_IFACE_NAME_SIZE.
 */
DOCA_STABLE doca_error_t doca_devinfo_get_iface_name(const struct doca_devinfo* devinfo,
                                                     char* iface_name, uint32_t size);

/**
 * Writes the device's verbs name, such as "mlx5_0". Returns DOCA_ERROR_INVALID_VALUE if `size` is
 * below DOCA_DEVINFO_IBDEV_NAME_SIZE.
 */
DOCA_STABLE doca_error_t doca_devinfo_get_ibdev_name(const struct doca_devinfo* devinfo,
                                                     char* ibdev_name, uint32_t size);

/**
 * Gets the LID of the device's InfiniBand port. Returns DOCA_ERROR_NOT_SUPPORTED for an Ethernet
 * port, and DOCA_ERROR_DRIVER if the port cannot be queried.
 */
DOCA_STABLE doca_error_t doca_devinfo_get_lid(const struct doca_devinfo* devinfo, uint16_t* lid);

/**
 * Gets the nominal speed of the device's port, in bits per second. Returns DOCA_ERROR_DRIVER if the
 * port cannot be queried.
 */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_active_rate(const struct doca_devinfo* devinfo,
                                                            uint64_t* active_rate);

/** Stores 0 in `is_hotplug_manager`, since no device can hot-plug emulated PCI functions. */
DOCA_STABLE doca_error_t doca_devinfo_cap_is_hotplug_manager_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_hotplug_manager);

/** Stores 0 in `is_notification_moderation_supported`, since no device moderates notifications. */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_cap_is_notification_moderation_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_notification_moderation_supported);

/**
 * Stores 0 in `is_accelerate_resource_reclaim`, since no device supports
 * doca_dev_accelerate_resource_reclaim().
 */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_cap_is_accelerate_resource_reclaim_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_accelerate_resource_reclaim);

/**
 * Stores 1 in `filter_all_supported` if the device can list representors with
 * DOCA_DEVINFO_REP_FILTER_ALL, as the DPU's physical functions can, and otherwise 0.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_all_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_all_supported);

/**
 * Stores 1 in `filter_net_supported` if the device can list representors with
 * DOCA_DEVINFO_REP_FILTER_NET, as the DPU's physical functions can, and otherwise 0.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_net_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_net_supported);

/** Stores 0 in `filter_emulated_supported`, since softdpu has no emulated PCI functions. */
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_emulated_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_emulated_supported);

/**
 * Lists the representors of `dev`. DOCA_DEVINFO_REP_FILTER_ALL and DOCA_DEVINFO_REP_FILTER_NET both
 * list them all. Free the list with doca_devinfo_rep_destroy_list().
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED if `dev` is not a physical function of the DPU, or `filter`
 * includes DOCA_DEVINFO_REP_FILTER_EMULATED. Returns DOCA_ERROR_INVALID_VALUE if `filter` has
 * unknown bits.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_create_list(struct doca_dev* dev, int filter,
                                                      struct doca_devinfo_rep*** dev_list_rep,
                                                      uint32_t* nb_devs_rep);

/**
 * Frees a list of representors and its entries. Representors that were opened from it stay open.
 * Returns DOCA_ERROR_INVALID_VALUE unless `dev_list_rep` came from doca_devinfo_rep_create_list()
 * and has not been freed.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_destroy_list(struct doca_devinfo_rep** dev_list_rep);

/**
 * Opens a representor. Each call gives a new handle, which outlives the list and needs its own
 * doca_dev_rep_close().
 */
DOCA_STABLE doca_error_t doca_dev_rep_open(struct doca_devinfo_rep* devinfo,
                                           struct doca_dev_rep** dev_rep);

/** Closes a representor, and frees the description that doca_dev_rep_as_devinfo() gave. */
DOCA_STABLE doca_error_t doca_dev_rep_close(struct doca_dev_rep* dev);

/**
 * Returns the description of an open representor, which the representor owns until it is closed.
 */
DOCA_STABLE struct doca_devinfo_rep* doca_dev_rep_as_devinfo(struct doca_dev_rep* dev_rep);

/**
 * Writes the represented function's PCI address, such as "0000:b1:00.0", to `pci_addr_str`, which
 * must have room for DOCA_DEVINFO_REP_PCI_ADDR_SIZE bytes.
 */
DOCA_STABLE doca_error_t
doca_devinfo_rep_get_pci_addr_str(const struct doca_devinfo_rep* devinfo_rep, char* pci_addr_str);

/**
 * Stores 1 in `is_equal` if the represented function is at `pci_addr_str`, and otherwise 0. Write
 * the address as "0000:b1:00.0", or as "b1:00.0" for domain 0. Returns DOCA_ERROR_INVALID_VALUE if
 * the text is not a PCI address.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_is_equal_pci_addr(
    const struct doca_devinfo_rep* devinfo_rep, const char* pci_addr_str, uint8_t* is_equal);

/**
 * Gets whether the representor stands for a physical function, a virtual function or a
 * sub-function.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_get_pci_func_type(
    const struct doca_devinfo_rep* devinfo_rep, enum doca_pci_func_type* pci_func_type);

/**
 * Writes the represented function's vendor unique id, which is "SOFTDPU" and five digits. Returns
 * DOCA_ERROR_INVALID_VALUE if `size` is below DOCA_DEVINFO_REP_VUID_SIZE.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_get_vuid(const struct doca_devinfo_rep* devinfo_rep,
                                                   char* rep_vuid, uint32_t size);

/** Gets the vHCA id of the represented function. */
DOCA_EXPERIMENTAL doca_error_t
doca_devinfo_rep_get_vhca_id(const struct doca_devinfo_rep* devinfo_rep, uint16_t* vhca_id);

/**
 * Gets the index of the represented sub-function. Returns DOCA_ERROR_NOT_SUPPORTED if the
 * representor stands for another type of function.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_devinfo_rep_get_sf_index(const struct doca_devinfo_rep* devinfo_rep, uint32_t* sf_index);

/** Stores 0 in `is_hotplug`, since no represented function is hot-plugged. */
DOCA_STABLE doca_error_t doca_devinfo_rep_get_is_hotplug(const struct doca_devinfo_rep* devinfo_rep,
                                                         uint8_t* is_hotplug);

/**
 * Writes the name of the representor's interface on the DPU, such as "pf0hpf". Returns
 * DOCA_ERROR_INVALID_VALUE if `size` is below DOCA_DEVINFO_IFACE_NAME_SIZE.
 */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_rep_get_iface_name(
    const struct doca_devinfo_rep* devinfo_rep, char* iface_name, uint32_t size);

SOFTDPU_END_C

#endif

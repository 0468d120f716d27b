/* SPDX-License-Identifier: Apache-2.0 */
/* Finding and opening devices, and the representors through which a DPU sees its host. */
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

/** Which representors to list. NET and EMULATED may be combined. */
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

/** Lists this side's devices. The entries end with the list; devices opened from them do not. */
DOCA_STABLE doca_error_t doca_devinfo_create_list(struct doca_devinfo*** dev_list,
                                                  uint32_t* nb_devs);
DOCA_STABLE doca_error_t doca_devinfo_destroy_list(struct doca_devinfo** dev_list);

/** Opening a device again gives the same handle, which lasts until each open has had its close. */
DOCA_STABLE doca_error_t doca_dev_open(struct doca_devinfo* devinfo, struct doca_dev** dev);
DOCA_STABLE doca_error_t doca_dev_close(struct doca_dev* dev);

/** A description that lasts as long as the open device; NULL for a bad handle. */
DOCA_STABLE struct doca_devinfo* doca_dev_as_devinfo(const struct doca_dev* dev);

/** NOT_SUPPORTED: there is no firmware cache to keep warm. */
DOCA_EXPERIMENTAL doca_error_t doca_dev_accelerate_resource_reclaim(struct doca_dev* dev);

/** Writes the long form, "0000:b1:00.0". */
DOCA_STABLE doca_error_t doca_devinfo_get_pci_addr_str(const struct doca_devinfo* devinfo,
                                                       char* pci_addr_str);
/** Takes the long form, or "b1:00.0" for domain 0. */
DOCA_STABLE doca_error_t doca_devinfo_is_equal_pci_addr(const struct doca_devinfo* devinfo,
                                                        const char* pci_addr_str,
                                                        uint8_t* is_equal);
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_pci_func_type(
    const struct doca_devinfo* devinfo, enum doca_pci_func_type* pci_func_type);
/** NOT_SUPPORTED unless the device is a sub-function. */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_sf_index(const struct doca_devinfo* devinfo,
                                                         uint32_t* sf_index);
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_vhca_id(const struct doca_devinfo* devinfo,
                                                        uint16_t* vhca_id);

/** Addresses and names. `size` must be at least the matching DOCA_DEVINFO_*_SIZE. */
DOCA_STABLE doca_error_t doca_devinfo_get_ipv4_addr(const struct doca_devinfo* devinfo,
                                                    uint8_t* ipv4_addr, uint32_t size);
DOCA_STABLE doca_error_t doca_devinfo_get_ipv6_addr(const struct doca_devinfo* devinfo,
                                                    uint8_t* ipv6_addr, uint32_t size);
DOCA_STABLE doca_error_t doca_devinfo_get_mac_addr(const struct doca_devinfo* devinfo,
                                                   uint8_t* mac_addr, uint32_t size);
DOCA_STABLE doca_error_t doca_devinfo_get_iface_name(const struct doca_devinfo* devinfo,
                                                     char* iface_name, uint32_t size);
DOCA_STABLE doca_error_t doca_devinfo_get_ibdev_name(const struct doca_devinfo* devinfo,
                                                     char* ibdev_name, uint32_t size);

/** NOT_SUPPORTED unless the port is InfiniBand. */
DOCA_STABLE doca_error_t doca_devinfo_get_lid(const struct doca_devinfo* devinfo, uint16_t* lid);
/** The port's nominal speed, in bits per second. */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_get_active_rate(const struct doca_devinfo* devinfo,
                                                            uint64_t* active_rate);

/** Each of these stores 1 or 0. */
DOCA_STABLE doca_error_t doca_devinfo_cap_is_hotplug_manager_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_hotplug_manager);
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_cap_is_notification_moderation_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_notification_moderation_supported);
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_cap_is_accelerate_resource_reclaim_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_accelerate_resource_reclaim);
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_all_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_all_supported);
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_net_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_net_supported);
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_emulated_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_emulated_supported);

/** Lists the functions that a DPU device represents. NOT_SUPPORTED on the host side. */
DOCA_STABLE doca_error_t doca_devinfo_rep_create_list(struct doca_dev* dev, int filter,
                                                      struct doca_devinfo_rep*** dev_list_rep,
                                                      uint32_t* nb_devs_rep);
DOCA_STABLE doca_error_t doca_devinfo_rep_destroy_list(struct doca_devinfo_rep** dev_list_rep);

/** An open representor outlives its list, and has a description of its own. */
DOCA_STABLE doca_error_t doca_dev_rep_open(struct doca_devinfo_rep* devinfo,
                                           struct doca_dev_rep** dev_rep);
DOCA_STABLE doca_error_t doca_dev_rep_close(struct doca_dev_rep* dev);
DOCA_STABLE struct doca_devinfo_rep* doca_dev_rep_as_devinfo(struct doca_dev_rep* dev_rep);

/** The PCI address, type and ids are those of the represented function, as the host sees it. */
DOCA_STABLE doca_error_t
doca_devinfo_rep_get_pci_addr_str(const struct doca_devinfo_rep* devinfo_rep, char* pci_addr_str);
DOCA_STABLE doca_error_t doca_devinfo_rep_is_equal_pci_addr(
    const struct doca_devinfo_rep* devinfo_rep, const char* pci_addr_str, uint8_t* is_equal);
DOCA_STABLE doca_error_t doca_devinfo_rep_get_pci_func_type(
    const struct doca_devinfo_rep* devinfo_rep, enum doca_pci_func_type* pci_func_type);
DOCA_STABLE doca_error_t doca_devinfo_rep_get_vuid(const struct doca_devinfo_rep* devinfo_rep,
                                                   char* rep_vuid, uint32_t size);
DOCA_EXPERIMENTAL doca_error_t
doca_devinfo_rep_get_vhca_id(const struct doca_devinfo_rep* devinfo_rep, uint16_t* vhca_id);
/** NOT_SUPPORTED unless it stands for a sub-function. */
DOCA_EXPERIMENTAL doca_error_t
doca_devinfo_rep_get_sf_index(const struct doca_devinfo_rep* devinfo_rep, uint32_t* sf_index);
DOCA_STABLE doca_error_t doca_devinfo_rep_get_is_hotplug(const struct doca_devinfo_rep* devinfo_rep,
                                                         uint8_t* is_hotplug);

/** The representor's interface on the DPU, such as "pf0hpf". */
DOCA_EXPERIMENTAL doca_error_t doca_devinfo_rep_get_iface_name(
    const struct doca_devinfo_rep* devinfo_rep, char* iface_name, uint32_t size);

SOFTDPU_END_C

#endif

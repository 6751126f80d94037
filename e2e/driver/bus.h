/* GPUs that come and go, and the kernel's view of them. Callers hold the node lock. */
#pragma once
#include "node.h"

#define ADDRESS_FORMAT "0000:%02x:00.0"

bool host_has(const struct gpu *gpu);
/* The card at this address, whether or not the host has it. */
struct gpu *gpu_at(unsigned domain, unsigned bus, unsigned device);

void bus_reveal(struct gpu *gpu);
nvmlReturn_t bus_drain(struct gpu *gpu, bool draining);
nvmlReturn_t bus_remove(struct gpu *gpu);
void bus_rescan(void);

/* Has sys/ and proc/ in the state directory rewritten once the state is saved. */
void sysfs_outdated(void);
void sysfs_refresh(void);
/* No process watches sys/bus/pci/rescan, so whoever takes the node lock next acts on a write. */
bool rescan_requested(void);
void rescan_done(void);

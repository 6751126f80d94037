#include "bus.h"

#include "mig.h"

bool host_has(const struct gpu *gpu) { return gpu->presence <= DRAINING; }

struct gpu *gpu_at(unsigned domain, unsigned bus, unsigned device) {
  EACH_GPU(gpu) {
    if (domain == 0 && gpu->bus == bus && device == 0) return gpu;
  }
  return NULL;
}

void bus_reveal(struct gpu *gpu) {
  gpu->presence = IN_SERVICE;
  device_create(gpu->uuid);
  sysfs_outdated();
}

nvmlReturn_t bus_drain(struct gpu *gpu, bool draining) {
  if (!gpu || !host_has(gpu)) return NVML_ERROR_INVALID_ARGUMENT;
  if (gpu->unreachable) return gpu->unreachable;
  if (draining && gpu->persistent) return NVML_ERROR_IN_USE;
  gpu->presence = draining ? DRAINING : IN_SERVICE;
  return NVML_SUCCESS;
}

/* Idle instances are no obstacle, and are lost. */
nvmlReturn_t bus_remove(struct gpu *gpu) {
  if (!gpu || !host_has(gpu)) return NVML_ERROR_INVALID_ARGUMENT;
  if (gpu->persistent || other_client_attached(gpu) || gpu_busy(gpu)) return NVML_ERROR_IN_USE;
  if (gpu->presence != DRAINING) return NVML_ERROR_INVALID_ARGUMENT;
  if (!device_remove_if_idle(gpu->uuid)) return NVML_ERROR_IN_USE;
  /* Only Ampere keeps its MIG mode on the card. */
  if (model_of(gpu)->architecture != NVML_DEVICE_ARCH_AMPERE) gpu->pending_mode = 0;
  gpu_restart(gpu);
  gpu->presence = REMOVED;
  node.enumeration++;
  sysfs_outdated();
  return NVML_SUCCESS;
}

/* Finds every card that is plugged in, so also one that was removed on purpose. */
void bus_rescan(void) {
  bool found = false;
  EACH_GPU(gpu) {
    if (host_has(gpu)) continue;
    bus_reveal(gpu);
    log_write(gpu, "rescan", NVML_SUCCESS, "found=yes");
    found = true;
  }
  if (!found) log_write(NULL, "rescan", NVML_SUCCESS, "found=no");
}

/* Persistence mode, draining and discovery. Removal is nvidia-smi's. */
#include "bus.h"
#include "call.h"

static struct gpu *named_by(const nvmlPciInfo_t *pci) {
  return pci ? gpu_at(pci->domain, pci->bus, pci->device) : NULL;
}

nvmlReturn_t nvmlDeviceGetPersistenceMode(nvmlDevice_t device, nvmlEnableState_t *mode) {
  READ_CALL(device, GPU, mode);
  *mode = call.gpu->persistent;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceSetPersistenceMode(nvmlDevice_t device, nvmlEnableState_t mode) {
  WRITE_CALL(device, GPU);
  if (!call.status) call.gpu->persistent = mode;
  return log_write(call.gpu, __func__, call.status, "mode=%s", mode ? "on" : "off");
}

nvmlReturn_t nvmlDeviceQueryDrainState(nvmlPciInfo_t *pci, nvmlEnableState_t *state) {
  READ_CALL(NULL, NO_HANDLE, state && named_by(pci) && host_has(named_by(pci)));
  *state = named_by(pci)->presence == DRAINING;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceModifyDrainState(nvmlPciInfo_t *pci, nvmlEnableState_t state) {
  WRITE_CALL(NULL, NO_HANDLE);
  if (!call.status) call.status = bus_drain(named_by(pci), state);
  return log_write(named_by(pci), __func__, call.status, "drain=%s", state ? "on" : "off");
}

nvmlReturn_t nvmlDeviceDiscoverGpus(nvmlPciInfo_t *pci) {
  WRITE_CALL(NULL, NO_HANDLE);
  if (!call.status && !pci) call.status = NVML_ERROR_INVALID_ARGUMENT;
  bool all = pci && !pci->domain && !pci->bus && !pci->device;
  if (!call.status) {
    EACH_GPU(gpu) {
      if (gpu->presence == REMOVED && (all || gpu == named_by(pci))) bus_reveal(gpu);
    }
    node.enumeration++;
    attach_all();
  }
  return log_write(named_by(pci), __func__, call.status, "scope=%s", all ? "all" : "named");
}

/* nvidia-smi, as far as listing, resetting and removing go. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bus.h"
#include "mig.h"

enum { BAD_ARGUMENT = 2, NOT_FOUND = 6, NO_DRIVER = 9 };

static int exit_code(nvmlReturn_t status) {
  bool own_code = status == NVML_ERROR_NOT_SUPPORTED || status == NVML_ERROR_NO_PERMISSION ||
                  status == NVML_ERROR_GPU_IS_LOST;
  return own_code ? (int)status : 255;
}

static void list_mig_device(struct gpu *gpu, struct gi *gi, struct ci *ci) {
  const struct profile *profile = profile_by_id(gpu, gi->profile_id);
  char name[64];
  int prefix = ci->slices < profile->slices ? sprintf(name, "%uc.", ci->slices) : 0;
  strcpy(name + prefix, profile->name);
  printf("  MIG %-11s Device %2u: (UUID: %s)\n", name, ci->mig_index, ci->uuid);
}

static int list(struct gpu **gpus, unsigned count) {
  int code = 0;
  for (unsigned i = 0; i < count; i++) {
    struct gpu *gpu = gpus[i];
    if (gpu->unreachable) {
      printf("Unable to determine the device handle for gpu 0000:%02X:00.0: %s\n", gpu->bus,
             status_text(gpu->unreachable));
      code = exit_code(gpu->unreachable);
      continue;
    }
    printf("GPU %u: %s (UUID: %s)\n", i, model_of(gpu)->name, gpu->uuid);
    EACH_GI(gi, gpu) EACH_CI(ci, gi) list_mig_device(gpu, gi, ci);
  }
  return code;
}

/* A GPU is named by index, UUID or bus id. */
static bool names(const char *id, const struct gpu *gpu, unsigned index) {
  char number[16], bus[32];
  snprintf(number, sizeof number, "%u", index);
  snprintf(bus, sizeof bus, NVML_DEVICE_PCI_BUS_ID_FMT, 0, gpu->bus, 0);
  return !strcmp(id, number) || !strcmp(id, gpu->uuid) || !strcasecmp(id, bus) ||
         !strcasecmp(id, bus + 4);
}

static int reset(struct gpu **gpus, unsigned count, char *ids, nvmlReturn_t fault) {
  bool all = !ids, chosen[MAX_GPUS] = {0};
  for (char *id; (id = strsep(&ids, ","));) {
    unsigned i = 0;
    while (i < count && !names(id, gpus[i], i)) i++;
    if (i == count) return puts("No devices were found"), NOT_FOUND;
    chosen[i] = true;
  }
  int code = 0;
  for (unsigned i = 0; i < count; i++) {
    if (!all && !chosen[i]) continue;
    struct gpu *gpu = gpus[i];
    nvmlReturn_t status = fault ? fault : gpu_reset(gpu);
    log_write(gpu, "reset", status, "scope=%s", all ? "all" : "named");
    if (!status) {
      printf("GPU 00000000:%02X:00.0 was successfully reset.\n", gpu->bus);
      continue;
    }
    if (!code) puts("The following GPUs could not be reset:");
    printf("  GPU 00000000:%02X:00.0: %s\n", gpu->bus, status_text(status));
    code = exit_code(status);
  }
  if (!code) puts("All done.");
  return code;
}

static int remove_gpu(const char *address, nvmlReturn_t fault) {
  unsigned domain, bus, device;
  if (sscanf(address, "%4x:%2x:%2x.0", &domain, &bus, &device) != 3) {
    return puts("Failed to parse device specified at the command-line"), BAD_ARGUMENT;
  }
  struct gpu *gpu = gpu_at(domain, bus, device);
  nvmlReturn_t status = fault ? fault : bus_remove(gpu);
  log_write(gpu, "remove", status, "address=%s", address);
  if (!status) return printf("Successfully removed GPU %s\n", address), 0;
  printf("Failed to remove GPU %s: %s\n", address, status_text(status));
  return exit_code(status);
}

static int no_driver(void) {
  puts("NVIDIA-SMI has failed: no driver is loaded, or NVML_SIM_STATE names no node.");
  return NO_DRIVER;
}

int main(int argc, char **argv) {
  bool listing = false, resetting = false, unknown = false;
  bool removing = argc == 5 && !strcmp(argv[1], "drain") && !strcmp(argv[2], "-p") &&
                  !strcmp(argv[4], "-r");
  char *ids = NULL;
  for (int i = 1; i < argc && !removing; i++) {
    if (!strcmp(argv[i], "-L") || !strcmp(argv[i], "--list-gpus")) listing = true;
    else if (!strcmp(argv[i], "-r") || !strcmp(argv[i], "--gpu-reset")) resetting = true;
    else if (!strcmp(argv[i], "-i") && i + 1 < argc) ids = argv[++i];
    else unknown = true;
  }
  if (unknown || listing + resetting + removing != 1 || (listing && ids)) {
    puts("Invalid combination of input arguments.");
    puts("Use -L, --gpu-reset [-i ID[,ID]], or drain -p ADDRESS -r.");
    return BAD_ARGUMENT;
  }
  if (!node_exists()) return no_driver();
  nvmlReturn_t fault = NVML_SUCCESS;
  if (listing) node_lock();
  else fault = hook_enter(removing ? "remove" : "reset");
  struct gpu *gpus[MAX_GPUS];
  unsigned count = gpus_by_bus(gpus);
  int code = NOT_FOUND;
  if (node.no_driver) code = no_driver();
  else if (removing) code = remove_gpu(argv[3], fault);
  else if (count == 0) puts("No devices were found");
  else code = listing ? list(gpus, count) : reset(gpus, count, ids, fault);
  node_unlock();
  return code;
}

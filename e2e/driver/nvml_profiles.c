/* Profiles and their placements. */
#include <stdio.h>

#include "call.h"

#define FIELDS(p)                                                         \
  .id = (p)->id, .sliceCount = (p)->slices, .instanceCount = (p)->max_count, \
  .multiprocessorCount = (p)->sms, .memorySizeMB = (p)->memory_mib

static nvmlReturn_t by_kind(const struct gpu *gpu, unsigned kind, const struct profile **found) {
  EACH_PROFILE(profile, gpu) {
    if (profile->kind != kind) continue;
    *found = profile;
    return NVML_SUCCESS;
  }
  unsigned end = gpu->future_profile ? FUTURE_KIND : NVML_GPU_INSTANCE_PROFILE_COUNT;
  return kind < end ? NVML_ERROR_NOT_SUPPORTED : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetGpuInstanceProfileInfo(nvmlDevice_t device, unsigned kind,
                                                 nvmlGpuInstanceProfileInfo_t *info) {
  READ_CALL(device, GPU, info);
  if (!call.gpu->mode && node.profiles_need_mig) return NVML_ERROR_NOT_SUPPORTED;
  const struct profile *profile;
  nvmlReturn_t status = by_kind(call.gpu, kind, &profile);
  if (!status) *info = (nvmlGpuInstanceProfileInfo_t){FIELDS(profile)};
  return status;
}

static nvmlReturn_t fill_versioned(const struct profile *profile,
                                   nvmlGpuInstanceProfileInfo_v2_t *v2) {
  if (v2->version == nvmlGpuInstanceProfileInfo_v2) {
    *v2 = (nvmlGpuInstanceProfileInfo_v2_t){.version = v2->version, FIELDS(profile)};
    snprintf(v2->name, sizeof v2->name, "MIG %s", profile->name);
  } else if (v2->version == nvmlGpuInstanceProfileInfo_v3) {
    nvmlGpuInstanceProfileInfo_v3_t *v3 = (void *)v2;
    *v3 = (nvmlGpuInstanceProfileInfo_v3_t){.version = v2->version, FIELDS(profile)};
    snprintf(v3->name, sizeof v3->name, "MIG %s", profile->name);
  } else {
    return NVML_ERROR_INVALID_ARGUMENT;
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuInstanceProfileInfoV(nvmlDevice_t device, unsigned kind,
                                                  nvmlGpuInstanceProfileInfo_v2_t *info) {
  READ_CALL(device, GPU, info);
  if (!call.gpu->mode) return NVML_ERROR_NOT_SUPPORTED;
  const struct profile *profile;
  nvmlReturn_t status = by_kind(call.gpu, kind, &profile);
  return status ? status : fill_versioned(profile, info);
}

nvmlReturn_t nvmlDeviceGetGpuInstanceProfileInfoByIdV(nvmlDevice_t device, unsigned id,
                                                      nvmlGpuInstanceProfileInfo_v2_t *info) {
  READ_CALL(device, GPU, info);
  const struct profile *profile = profile_by_id(call.gpu, id);
  return call.gpu->mode && profile ? fill_versioned(profile, info) : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetGpuInstancePossiblePlacements_v2(nvmlDevice_t device, unsigned id,
                                                           nvmlGpuInstancePlacement_t *placements,
                                                           unsigned *count) {
  READ_CALL(device, GPU, count);
  const struct profile *profile = profile_by_id(call.gpu, id);
  if (!profile) return NVML_ERROR_NOT_SUPPORTED;
  *count = profile->starts;
  for (unsigned i = 0; placements && i < profile->starts; i++) {
    placements[i] = (nvmlGpuInstancePlacement_t){i * profile->size, profile->size};
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpuInstanceGetComputeInstanceProfileInfo(nvmlGpuInstance_t gi, unsigned kind,
                                                          unsigned engines,
                                                          nvmlComputeInstanceProfileInfo_t *info) {
  READ_CALL(gi, GI, info && kind < NVML_COMPUTE_INSTANCE_PROFILE_COUNT &&
                        engines == NVML_COMPUTE_INSTANCE_ENGINE_PROFILE_SHARED);
  const struct profile *profile = profile_by_id(call.gpu, call.gi->profile_id);
  bool exists = compute_profile(model_of(call.gpu), profile, kind, info);
  return exists ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

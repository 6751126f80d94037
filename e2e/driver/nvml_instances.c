/* Creating, listing and destroying GPU instances and compute instances. */
#include "call.h"

static nvmlReturn_t log_instance(const char *function, const struct call *call) {
  if (!call->gi) return log_write(call->gpu, function, call->status, "handle=stale");
  return log_write(call->gpu, function, call->status, "profile=%s start=%u uuid=%s",
                   profile_by_id(call->gpu, call->gi->profile_id)->name, call->gi->start,
                   call->ci ? call->ci->uuid : call->gi->last_uuid);
}

nvmlReturn_t nvmlDeviceCreateGpuInstanceWithPlacement(nvmlDevice_t device, unsigned id,
                                                      const nvmlGpuInstancePlacement_t *at,
                                                      nvmlGpuInstance_t *gi) {
  WRITE_CALL(device, GPU);
  const struct profile *profile = call.gpu ? profile_by_id(call.gpu, id) : NULL;
  if (!call.status) {
    call.status =
        at && gi ? gi_create(call.gpu, profile, *at, &call.gi) : NVML_ERROR_INVALID_ARGUMENT;
  }
  if (!call.status) *gi = handle_of(GI, call.gpu, call.gi->key);
  return log_write(call.gpu, __func__, call.status, "profile=%s start=%d",
                   profile ? profile->name : "unknown", at ? (int)at->start : -1);
}

nvmlReturn_t nvmlGpuInstanceDestroy(nvmlGpuInstance_t gi) {
  WRITE_CALL(gi, GI);
  if (!call.status) call.status = gi_destroy(call.gi);
  return log_instance(__func__, &call);
}

nvmlReturn_t nvmlGpuInstanceCreateComputeInstance(nvmlGpuInstance_t gi, unsigned id,
                                                  nvmlComputeInstance_t *ci) {
  WRITE_CALL(gi, GI);
  if (!call.status) {
    call.status = ci ? ci_create(call.gpu, call.gi, id, &call.ci) : NVML_ERROR_INVALID_ARGUMENT;
  }
  if (!call.status) *ci = handle_of(CI, call.gpu, call.ci->key);
  return log_instance(__func__, &call);
}

nvmlReturn_t nvmlComputeInstanceDestroy(nvmlComputeInstance_t ci) {
  WRITE_CALL(ci, CI);
  if (!call.status) call.status = ci_destroy(call.ci);
  return log_instance(__func__, &call);
}

nvmlReturn_t nvmlDeviceGetGpuInstances(nvmlDevice_t device, unsigned id, nvmlGpuInstance_t *gis,
                                       unsigned *count) {
  READ_CALL(device, GPU, gis && count && profile_by_id(call.gpu, id));
  if (!call.gpu->mode) return NVML_ERROR_NOT_SUPPORTED;
  *count = 0;
  EACH_GI(gi, call.gpu) {
    if (gi->profile_id == id) gis[(*count)++] = handle_of(GI, call.gpu, gi->key);
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpuInstanceGetInfo(nvmlGpuInstance_t gi, nvmlGpuInstanceInfo_t *info) {
  READ_CALL(gi, GI, info);
  *info = (nvmlGpuInstanceInfo_t){
      .device = handle_of(GPU, call.gpu, 0),
      .id = call.gi->id,
      .profileId = call.gi->profile_id,
      .placement = {call.gi->start, profile_by_id(call.gpu, call.gi->profile_id)->size},
  };
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpuInstanceGetComputeInstances(nvmlGpuInstance_t gi, unsigned id,
                                                nvmlComputeInstance_t *cis, unsigned *count) {
  READ_CALL(gi, GI, cis && count);
  *count = 0;
  EACH_CI(ci, call.gi) {
    if (ci->profile_id == id) cis[(*count)++] = handle_of(CI, call.gpu, ci->key);
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlComputeInstanceGetInfo_v2(nvmlComputeInstance_t ci,
                                           nvmlComputeInstanceInfo_t *info) {
  READ_CALL(ci, CI, info);
  unsigned start = 0;
  EACH_CI(other, call.gi) start += other < call.ci ? other->slices : 0;
  *info = (nvmlComputeInstanceInfo_t){
      .device = handle_of(GPU, call.gpu, 0),
      .gpuInstance = handle_of(GI, call.gpu, call.gi->key),
      .id = call.ci - call.gi->cis,
      .profileId = call.ci->profile_id,
      .placement = {start, call.ci->slices},
  };
  return NVML_SUCCESS;
}

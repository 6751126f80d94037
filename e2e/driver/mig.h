/* The rules of MIG. Callers hold the node lock, and write the log. */
#pragma once
#include "holders.h"

/* An enum beyond any that NVIDIA has defined, as a newer driver would have. */
enum { FUTURE_KIND = NVML_GPU_INSTANCE_PROFILE_COUNT + 4 };

const struct model *model_of(const struct gpu *gpu);
/* The first profile if `previous` is null; null after the last. */
const struct profile *profile_after(const struct gpu *gpu, const struct profile *previous);
const struct profile *profile_by_id(const struct gpu *gpu, unsigned id);

#define EACH_PROFILE(p, g) \
  for (const struct profile *p = profile_after(g, NULL); p; p = profile_after(g, p))

nvmlReturn_t gi_create(struct gpu *gpu, const struct profile *profile,
                       nvmlGpuInstancePlacement_t at, struct gi **created);
nvmlReturn_t gi_destroy(struct gi *gi);
nvmlReturn_t ci_create(struct gpu *gpu, struct gi *gi, unsigned profile_id, struct ci **created);
nvmlReturn_t ci_destroy(struct ci *ci);

nvmlReturn_t mode_set(struct gpu *gpu, unsigned mode, nvmlReturn_t *activation);
nvmlReturn_t gpu_reset(struct gpu *gpu);
/* Puts the pending mode into effect. No instance survives that. */
void gpu_restart(struct gpu *gpu);

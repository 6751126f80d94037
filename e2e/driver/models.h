/* The boards that the simulator knows, and how each can be cut. */
#pragma once
#include <nvml.h>
#include <stdbool.h>

struct profile {
  const char *name;
  unsigned kind; /* NVML's profile enum, which is not the id */
  unsigned id, slices, max_count, memory_mib, sms;
  unsigned size, starts; /* the legal starts are the first `starts` multiples of `size` */
};

struct model {
  const char *key, *name;
  unsigned pci_device, architecture, memory_mib, slices, units;
  const struct profile *profiles; /* ends at a null name */
};

extern const struct model models[]; /* ends at a null key */

/* False if a GPU instance of this profile has no such compute profile. */
bool compute_profile(const struct model *model, const struct profile *profile, unsigned kind,
                     nvmlComputeInstanceProfileInfo_t *info);

#include "models.h"

#define KIND(name) NVML_GPU_INSTANCE_PROFILE_##name

/* name, enum, id, slices, max count, MiB, SMs, size, number of starts */
static const struct profile a100_40[] = {
    {"1g.5gb", KIND(1_SLICE), 19, 1, 7, 4864, 14, 1, 7},
    {"1g.5gb+me", KIND(1_SLICE_REV1), 20, 1, 1, 4864, 14, 1, 7},
    {"1g.10gb", KIND(1_SLICE_REV2), 15, 1, 4, 9856, 14, 2, 4},
    {"2g.10gb", KIND(2_SLICE), 14, 2, 3, 9856, 28, 2, 3},
    {"3g.20gb", KIND(3_SLICE), 9, 3, 2, 19968, 42, 4, 2},
    {"4g.20gb", KIND(4_SLICE), 5, 4, 1, 19968, 56, 4, 1},
    {"7g.40gb", KIND(7_SLICE), 0, 7, 1, 40192, 98, 8, 1},
    {0},
};

static const struct profile a100_80[] = {
    {"1g.10gb", KIND(1_SLICE), 19, 1, 7, 9728, 14, 1, 7},
    {"1g.10gb+me", KIND(1_SLICE_REV1), 20, 1, 1, 9728, 14, 1, 7},
    {"1g.20gb", KIND(1_SLICE_REV2), 15, 1, 4, 19968, 14, 2, 4},
    {"2g.20gb", KIND(2_SLICE), 14, 2, 3, 19968, 28, 2, 3},
    {"3g.40gb", KIND(3_SLICE), 9, 3, 2, 40192, 42, 4, 2},
    {"4g.40gb", KIND(4_SLICE), 5, 4, 1, 40192, 56, 4, 1},
    {"7g.80gb", KIND(7_SLICE), 0, 7, 1, 80896, 98, 8, 1},
    {0},
};

static const struct profile a30[] = {
    {"1g.6gb", KIND(1_SLICE), 14, 1, 4, 5952, 14, 1, 4},
    {"1g.6gb+me", KIND(1_SLICE_REV1), 21, 1, 1, 5952, 14, 1, 4},
    {"2g.12gb", KIND(2_SLICE), 5, 2, 2, 11968, 28, 2, 2},
    {"2g.12gb+me", KIND(2_SLICE_REV1), 6, 2, 1, 11968, 28, 2, 2},
    {"4g.24gb", KIND(4_SLICE), 0, 4, 1, 24000, 56, 4, 1},
    {0},
};

static const struct profile h100[] = {
    {"1g.10gb", KIND(1_SLICE), 19, 1, 7, 9984, 16, 1, 7},
    {"1g.10gb+me", KIND(1_SLICE_REV1), 20, 1, 1, 9984, 16, 1, 7},
    {"1g.20gb", KIND(1_SLICE_REV2), 15, 1, 4, 20096, 26, 2, 4},
    {"2g.20gb", KIND(2_SLICE), 14, 2, 3, 20096, 32, 2, 3},
    {"3g.40gb", KIND(3_SLICE), 9, 3, 2, 40448, 60, 4, 2},
    {"4g.40gb", KIND(4_SLICE), 5, 4, 1, 40448, 64, 4, 1},
    {"7g.80gb", KIND(7_SLICE), 0, 7, 1, 81152, 132, 8, 1},
    {0},
};

static const struct profile rtx_pro_6000[] = {
    {"1g.24gb", KIND(1_SLICE), 14, 1, 4, 24192, 46, 3, 4},
    {"1g.24gb+me", KIND(1_SLICE_REV1), 21, 1, 1, 24192, 46, 3, 4},
    {"1g.24gb+gfx", KIND(1_SLICE_GFX), 47, 1, 4, 24192, 46, 3, 4},
    {"1g.24gb+me.all", KIND(1_SLICE_ALL_ME), 65, 1, 1, 24192, 46, 3, 4},
    {"1g.24gb-me", KIND(1_SLICE_NO_ME), 67, 1, 4, 24192, 46, 3, 4},
    {"2g.48gb", KIND(2_SLICE), 5, 2, 2, 48512, 94, 6, 2},
    {"2g.48gb+gfx", KIND(2_SLICE_GFX), 35, 2, 2, 48512, 94, 6, 2},
    {"2g.48gb+me.all", KIND(2_SLICE_ALL_ME), 64, 2, 1, 48512, 94, 6, 2},
    {"2g.48gb-me", KIND(2_SLICE_NO_ME), 66, 2, 2, 48512, 94, 6, 2},
    {"4g.96gb", KIND(4_SLICE), 0, 4, 1, 97280, 188, 12, 1},
    {"4g.96gb+gfx", KIND(4_SLICE_GFX), 32, 4, 1, 97280, 188, 12, 1},
    {0},
};

static const struct profile no_mig[] = {{0}};

const struct model models[] = {
    {"A100-PCIE-40GB", "NVIDIA A100-PCIE-40GB", 0x20F1,
     NVML_DEVICE_ARCH_AMPERE, 40960, 7, 8, a100_40},
    {"A100-PCIE-80GB", "NVIDIA A100 80GB PCIe", 0x20B5,
     NVML_DEVICE_ARCH_AMPERE, 81920, 7, 8, a100_80},
    {"A30", "NVIDIA A30", 0x20B7,
     NVML_DEVICE_ARCH_AMPERE, 24576, 4, 4, a30},
    {"H100-SXM5-80GB", "NVIDIA H100 80GB HBM3", 0x2330,
     NVML_DEVICE_ARCH_HOPPER, 81559, 7, 8, h100},
    /* This board's total memory is an estimate; it gives the published profile names. */
    {"RTX-PRO-6000-Server", "NVIDIA RTX PRO 6000 Blackwell Server Edition", 0x2BB5,
     NVML_DEVICE_ARCH_BLACKWELL, 97887, 4, 12, rtx_pro_6000},
    {"T4", "Tesla T4", 0x1EB8, NVML_DEVICE_ARCH_TURING, 15360, 0, 0, no_mig},
    {0},
};

bool compute_profile(const struct model *model, const struct profile *profile, unsigned kind,
                     nvmlComputeInstanceProfileInfo_t *info) {
  static const unsigned widths[NVML_COMPUTE_INSTANCE_PROFILE_COUNT] = {1, 2, 3, 4, 7, 0, 0, 1};
  if (kind >= NVML_COMPUTE_INSTANCE_PROFILE_COUNT) return false;
  unsigned width = widths[kind];
  if (width == 0 || width > profile->slices || (width == 3 && profile->slices == 4)) return false;

  /* From Hopper on, the double-memory 1g has extra SMs that only the second 1c profile covers. */
  bool extra_sms =
      profile->kind == KIND(1_SLICE_REV2) && model->architecture >= NVML_DEVICE_ARCH_HOPPER;
  bool revised = kind == NVML_COMPUTE_INSTANCE_PROFILE_1_SLICE_REV1;
  if (revised && !extra_sms) return false;
  bool all_sms = extra_sms ? revised : width == profile->slices;
  *info = (nvmlComputeInstanceProfileInfo_t){
      .id = kind,
      .sliceCount = width,
      .instanceCount = profile->slices / width,
      .multiprocessorCount = all_sms ? profile->sms : model->profiles[0].sms * width,
  };
  return true;
}

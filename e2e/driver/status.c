#include "node.h"

#define STATUS(name, text) [NVML_ERROR_##name] = {#name, text}

static const struct {
  const char *name, *text;
} statuses[NVML_ERROR_UNKNOWN + 1] = {
    [NVML_SUCCESS] = {"SUCCESS", "Success"},
    STATUS(UNINITIALIZED, "Uninitialized"),
    STATUS(INVALID_ARGUMENT, "Invalid Argument"),
    STATUS(NOT_SUPPORTED, "Not Supported"),
    STATUS(NO_PERMISSION, "Insufficient Permissions"),
    STATUS(NOT_FOUND, "Not Found"),
    STATUS(INSUFFICIENT_SIZE, "Insufficient Size"),
    STATUS(DRIVER_NOT_LOADED, "Driver Not Loaded"),
    STATUS(TIMEOUT, "Timeout"),
    STATUS(GPU_IS_LOST, "GPU is lost"),
    STATUS(RESET_REQUIRED, "GPU requires reset"),
    STATUS(OPERATING_SYSTEM, "GPU access blocked by the operating system"),
    STATUS(LIB_RM_VERSION_MISMATCH, "Driver/library version mismatch"),
    STATUS(IN_USE, "In use by another client"),
    STATUS(INSUFFICIENT_RESOURCES, "Insufficient Resources"),
    STATUS(UNKNOWN, "Unknown Error"),
};

const char *status_name(nvmlReturn_t status) {
  return status <= NVML_ERROR_UNKNOWN ? statuses[status].name : NULL;
}

const char *status_text(nvmlReturn_t status) {
  return statuses[status_name(status) ? status : NVML_ERROR_UNKNOWN].text;
}

/* The parts of /sys and /proc that show GPUs. Readers take no lock, so entries appear whole. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bus.h"
#include "mig.h"

#define RESCAN "sys/bus/pci/rescan"
/* A file, so that the next caller finishes the work of one that was killed. */
#define OUTDATED "sysfs-outdated"

static void make_parents(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    mkdir(path, 0777);
    *slash = '/';
  }
}

static void put(const char *folder, const char *address, const char *name, const char *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", state_path(folder, address), name);
  make_parents(path);
  int fd = state_open("", "sysfs.new", O_WRONLY | O_TRUNC);
  if (write(fd, text, strlen(text)) < 0) die(path);
  close(fd);
  if (rename(state_path("", "sysfs.new"), path) != 0) die(path);
}

static void set_link(const char *folder, const char *to_sys, const char *address, bool wanted) {
  char path[PATH_MAX], target[64];
  strcpy(path, state_path(folder, address));
  if (!wanted) {
    unlink(path);
    return;
  }
  make_parents(path);
  snprintf(target, sizeof target, "%s/devices/%s", to_sys, address);
  if (symlink(target, path) != 0 && errno != EEXIST) die(path);
}

static void refresh_address(unsigned bus) {
  char address[16], text[256];
  snprintf(address, sizeof address, ADDRESS_FORMAT, bus);
  struct gpu *gpu = gpu_at(0, bus, 0);
  bool present = gpu && host_has(gpu), bound = present && !node.no_driver;
  if (present) {
    put("sys/devices/", address, "vendor", "0x10de\n");
    put("sys/devices/", address, "class", "0x030200\n");
  }
  if (bound) {
    snprintf(text, sizeof text,
             "Model: \t\t %s\nGPU UUID: \t %s\nBus Location: \t %s\nDevice Minor: \t %u\n",
             model_of(gpu)->name, gpu->uuid, address, gpu->minor);
    put("proc/driver/nvidia/gpus/", address, "information", text);
  } else {
    snprintf(text, sizeof text, "%s/information", address);
    unlink(state_path("proc/driver/nvidia/gpus/", text));
    rmdir(state_path("proc/driver/nvidia/gpus/", address));
  }
  set_link("sys/bus/pci/drivers/nvidia/", "../../../..", address, bound);
  set_link("sys/bus/pci/devices/", "../../..", address, present);
}

/* The dynamic majors move with each reload. They are high, so as to be no real device's. */
static void refresh_majors(void) {
  char text[256] = "Character devices:\n  1 mem\n";
  unsigned uvm = 400 + node.reloads % 40 * 2;
  if (!node.no_driver) {
    sprintf(text + strlen(text), "195 nvidia\n195 nvidiactl\n%u nvidia-uvm\n%u nvidia-caps\n", uvm,
            uvm + 1);
  }
  put("proc", "", "devices", text);
}

/* Every instance that there could be, whether or not it exists. */
static void list_capabilities(void) {
  static char text[MAX_GPUS * 135 * 32];
  if (access(state_path("proc/driver/nvidia-caps/", "mig-minors"), F_OK) == 0) return;
  char *end = stpcpy(text, "config 1\nmonitor 2\n");
  unsigned minor = 3;
  for (unsigned gpu = 0; gpu < MAX_GPUS; gpu++) {
    for (unsigned gi = 0; gi < 15; gi++) {
      end += sprintf(end, "gpu%u/gi%u/access %u\n", gpu, gi, minor++);
      for (unsigned ci = 0; ci < 8; ci++) {
        end += sprintf(end, "gpu%u/gi%u/ci%u/access %u\n", gpu, gi, ci, minor++);
      }
    }
  }
  put("proc/driver/", "nvidia-caps", "mig-minors", text);
}

void sysfs_outdated(void) { close(state_open("", OUTDATED, O_WRONLY)); }

void sysfs_refresh(void) {
  if (access(state_path("", OUTDATED), F_OK) != 0) return;
  for (unsigned bus = 0; bus <= 0xff; bus++) refresh_address(bus);
  refresh_majors();
  list_capabilities();
  unlink(state_path("", OUTDATED));
}

bool rescan_requested(void) {
  struct stat file;
  return stat(state_path("", RESCAN), &file) == 0 && file.st_size > 0;
}

void rescan_done(void) { close(state_open("", RESCAN, O_WRONLY | O_TRUNC)); }

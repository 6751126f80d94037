/* A workload: holds devices open, as a CUDA program would, until it is killed. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool hold(int directory, const char *uuid) {
  int fd = openat(directory, uuid, O_RDONLY);
  struct flock lock = {.l_type = F_RDLCK, .l_len = 1};
  struct stat file;
  if (fd < 0 || fcntl(fd, F_SETLKW, &lock) != 0 || fstat(fd, &file) != 0) return false;
  /* The instance may have been destroyed while this waited for the lock. */
  errno = ENODEV;
  return S_ISREG(file.st_mode) && file.st_nlink > 0;
}

static void stop(int signal) { _exit(128 + signal); }

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: gpu-work DEVDIR UUID[,UUID]\n", stderr);
    return 2;
  }
  /* A container's first process ignores signals that it has no handler for. */
  signal(SIGTERM, stop);
  signal(SIGINT, stop);
  int directory = open(argv[1], O_RDONLY | O_DIRECTORY);
  if (directory < 0) {
    fprintf(stderr, "gpu-work: open %s: %s\n", argv[1], strerror(errno));
    return 1;
  }
  char *rest = strdup(argv[2]);
  for (char *uuid; (uuid = strsep(&rest, ","));) {
    if (hold(directory, uuid)) continue;
    fprintf(stderr, "gpu-work: no device '%s' in %s: %s\n", uuid, argv[1], strerror(errno));
    return 1;
  }
  printf("holding %s\n", argv[2]);
  fflush(stdout);
  for (;;) pause();
}

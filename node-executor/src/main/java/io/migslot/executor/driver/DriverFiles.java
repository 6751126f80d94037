package io.migslot.executor.driver;

import java.nio.file.Path;
import java.util.List;

/** One installation of the driver. */
public record DriverFiles(Root root) {
  public static final String NVML = "libnvidia-ml.so.1";
  public static final List<String> LIBRARY_FOLDERS =
      List.of(
          "usr/lib64",
          "usr/lib/x86_64-linux-gnu",
          "usr/lib/aarch64-linux-gnu",
          "lib64",
          "lib/x86_64-linux-gnu",
          "lib/aarch64-linux-gnu",
          "usr/lib/x86_64-linux-gnu/nvidia/current",
          "usr/lib/aarch64-linux-gnu/nvidia/current",
          "usr/lib");
  public static final List<String> PROGRAM_FOLDERS =
      List.of("opt/bin", "usr/bin", "usr/sbin", "bin", "sbin");

  public static DriverFiles under(Path path) {
    return new DriverFiles(new Root(path));
  }

  /** NVML's own file, not a link to it. */
  public Path library() {
    return require(NVML, LIBRARY_FOLDERS);
  }

  public Path smi() {
    return require("nvidia-smi", PROGRAM_FOLDERS);
  }

  boolean installed() {
    return root.find(NVML, LIBRARY_FOLDERS).isPresent();
  }

  private Path require(String name, List<String> folders) {
    return root.find(name, folders)
        .orElseThrow(
            () ->
                new DriverException(
                    ("no %s under %s; install the NVIDIA driver, or set the driver root"
                            + " (migslot.driver-root) to where it is")
                        .formatted(name, root.path())));
  }
}

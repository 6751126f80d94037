package io.migslot.executor.nvml;

import io.migslot.executor.driver.DriverException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where the driver's files are. Searched on every use, since a driver container can start late. */
record DriverRoot(Path path) {
  private static final List<String> LIBRARY_FOLDERS =
      List.of(
          "usr/lib64",
          "usr/lib/x86_64-linux-gnu",
          "usr/lib/aarch64-linux-gnu",
          "lib64",
          "lib/x86_64-linux-gnu",
          "lib/aarch64-linux-gnu");
  private static final List<String> PROGRAM_FOLDERS =
      List.of("opt/bin", "usr/bin", "usr/sbin", "bin", "sbin");
  private static final List<String> LOADERS =
      List.of("lib64/ld-linux-x86-64.so.2", "lib/ld-linux-aarch64.so.1");

  DriverRoot {
    path = path.toAbsolutePath().normalize();
  }

  Path library() {
    return find("libnvidia-ml.so.1", LIBRARY_FOLDERS);
  }

  /** A root with a loader of its own is a whole system, whose programs may not run outside it. */
  ProcessBuilder smi(String... arguments) {
    var program = find("nvidia-smi", PROGRAM_FOLDERS);
    var command = new ArrayList<>(List.of(arguments));
    var builder = new ProcessBuilder(command);
    if (path.getParent() == null) {
      command.addFirst(program.toString());
    } else if (hasLoader()) {
      command.addAll(0, List.of("chroot", path.toString(), "/" + path.relativize(program)));
    } else {
      command.addFirst(program.toString());
      // Not a search path, which could bring in other libraries from the root.
      builder.environment().put("LD_PRELOAD", library().toString());
    }
    return builder;
  }

  /** The loader is often an absolute link, which only resolves inside the root. */
  private boolean hasLoader() {
    return LOADERS.stream()
        .anyMatch(loader -> Files.exists(path.resolve(loader), LinkOption.NOFOLLOW_LINKS));
  }

  private Path find(String name, List<String> folders) {
    for (var folder : folders) {
      var file = path.resolve(folder).resolve(name);
      if (Files.isRegularFile(file)) {
        return file;
      }
    }
    throw new DriverException(
        ("no %s under %s (searched %s); install the NVIDIA driver, or set the driver root to where"
                + " it is: / for a host driver, /run/nvidia/driver for the GPU Operator's")
            .formatted(name, path, String.join(", ", folders)));
  }
}

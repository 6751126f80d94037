package io.migslot.executor.nvml;

import io.migslot.executor.driver.DriverFiles;
import io.migslot.executor.driver.Root;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** How to start the nvidia-smi of a driver that need not be this system's own. */
final class SmiCommand {
  private static final List<String> LOADERS =
      List.of("lib64/ld-linux-x86-64.so.2", "lib/ld-linux-aarch64.so.1");

  private SmiCommand() {}

  /** A root with a loader of its own is a whole system, whose programs may not run outside it. */
  static ProcessBuilder of(DriverFiles driver, String... arguments) {
    var root = driver.root();
    var program = driver.smi();
    var command = new ArrayList<>(List.of(arguments));
    var builder = new ProcessBuilder(command);
    if (root.path().getParent() == null) {
      command.addFirst(program.toString());
    } else if (hasLoader(root)) {
      command.addAll(0, List.of("chroot", root.path().toString(), root.nameOf(program)));
    } else {
      command.addFirst(program.toString());
      // Not a search path, which could bring in other libraries from the root.
      builder.environment().put("LD_PRELOAD", driver.library().toString());
    }
    return builder;
  }

  private static boolean hasLoader(Root root) {
    return LOADERS.stream().map(root::resolve).anyMatch(Files::exists);
  }
}

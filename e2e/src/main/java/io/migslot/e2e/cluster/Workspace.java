package io.migslot.e2e.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where one cluster's files are.
 *
 * @param checkout the built checkout, or a copy of the parts that a cluster runs
 * @param runDir logs, which outlive the sandbox
 * @param scratch in the sandbox's memory, and short enough for Unix sockets
 */
record Workspace(Path checkout, Path runDir, Path scratch) {
  private static final Path SANDBOX = Path.of("/run/migslot");

  static Workspace create(Path runDir) {
    var checkout = System.getProperty("migslot.checkout");
    if (checkout == null || !Files.isDirectory(SANDBOX)) {
      throw new ClusterException(
          "a cluster runs only inside e2e/sandbox/sandbox.sh, with -Dmigslot.checkout set;"
              + " use ./dev up, ./dev demo or ./dev test");
    }
    try {
      return new Workspace(
          Path.of(checkout).toRealPath(),
          Files.createDirectories(runDir).toRealPath(),
          Files.createTempDirectory(SANDBOX, ""));
    } catch (IOException e) {
      throw new ClusterException("create the cluster's directories", e);
    }
  }

  /** A program from the environment that {@code ./dev} installs. */
  static String tool(String name) {
    return Path.of(System.getenv("MIGSLOT_TOOLS"), "env/bin", name).toString();
  }

  Path inCheckout(String path) {
    var file = checkout.resolve(path);
    if (!Files.exists(file)) {
      throw new ClusterException(path + " is missing; ./dev up and ./dev test build everything");
    }
    return file;
  }

  Path directory(String name) {
    try {
      return Files.createDirectories(scratch.resolve(name));
    } catch (IOException e) {
      throw new ClusterException("create " + name, e);
    }
  }

  /** Takes a name in the scratch directory, or an absolute path. */
  Path write(String name, String text) {
    var file = scratch.resolve(name);
    try {
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new ClusterException("write " + file, e);
    }
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new ClusterException("read " + file, e);
    }
  }
}

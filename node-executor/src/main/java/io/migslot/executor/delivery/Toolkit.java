package io.migslot.executor.delivery;

import io.migslot.executor.driver.Root;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * The host's NVIDIA Container Toolkit. Paths are the host's.
 *
 * @param acceptsVariable from a container that is not privileged
 * @param hook the command behind its CDI hooks; empty if it is too old to have any
 */
record Toolkit(
    String config,
    boolean acceptsVariable,
    boolean acceptsMounts,
    boolean cdiMode,
    List<String> hook) {
  static final String ACCEPT_MOUNTS = "accept-nvidia-visible-devices-as-volume-mounts";

  private static final String PACKAGED_CONFIG = "/etc/nvidia-container-runtime/config.toml";

  /** Where the GPU Operator installs it, and where packages do. */
  private static final List<String> FOLDERS =
      List.of("/usr/local/nvidia/toolkit", "/usr/bin", "/usr/local/bin");

  /** The one that the runtime uses comes first: a host may have both a package and the Operator. */
  static Optional<Toolkit> find(Root host, ContainerRuntime runtime) {
    var folders = new ArrayList<>(FOLDERS);
    var used = Path.of(runtime.nvidiaBinary()).getParent();
    if (used != null) folders.addFirst(used.toString());
    for (var folder : folders) {
      var hook = hook(host, folder);
      if (hook.isEmpty() && !has(host, folder + "/nvidia-container-runtime")) continue;
      var beside = folder + "/.config/nvidia-container-runtime/config.toml";
      return Optional.of(read(host, has(host, beside) ? beside : PACKAGED_CONFIG, hook));
    }
    return has(host, PACKAGED_CONFIG)
        ? Optional.of(read(host, PACKAGED_CONFIG, List.of()))
        : Optional.empty();
  }

  private static Toolkit read(Root host, String config, List<String> hook) {
    JsonNode settings = HostFiles.toml(host, config).orElse(MissingNode.getInstance());
    return new Toolkit(
        config,
        settings.path("accept-nvidia-visible-devices-envvar-when-unprivileged").asBoolean(true),
        settings.path(ACCEPT_MOUNTS).asBoolean(false),
        settings.at("/nvidia-container-runtime/mode").asString("").equals("cdi"),
        hook);
  }

  private static List<String> hook(Root host, String folder) {
    if (has(host, folder + "/nvidia-cdi-hook")) return List.of(folder + "/nvidia-cdi-hook");
    return has(host, folder + "/nvidia-ctk") ? List.of(folder + "/nvidia-ctk", "hook") : List.of();
  }

  private static boolean has(Root host, String name) {
    return Files.isRegularFile(host.resolve(name));
  }
}

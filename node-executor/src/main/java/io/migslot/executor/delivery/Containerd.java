package io.migslot.executor.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.migslot.executor.driver.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads the configuration of the host's containerd. Each distribution keeps it somewhere else, so
 * the running process is asked.
 *
 * @param mergesImports version 2 merges an import key by key; before, it replaced a plugin's table
 */
record Containerd(Root host, boolean mergesImports) {
  private static final String USUAL = "/etc/containerd/config.toml";

  /** k3s hides its containerd's arguments. */
  private static final String K3S = "/var/lib/rancher/k3s/agent/etc/containerd/config.toml";

  private static final List<String> CRI =
      List.of("cri", "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.runtime");
  private static final Pattern OPTION = Pattern.compile("\0--?(?:c|config)[=\0]([^\0]+)");

  /** Empty if no containerd that serves Kubernetes shows its file. */
  Optional<JsonNode> criSettings() {
    // Docker's may run beside the cluster's. That one has the usual file, mostly with CRI off.
    return Stream.concat(
            namedByProcesses().stream().filter(file -> !file.equals(USUAL)), Stream.of(K3S, USUAL))
        .flatMap(file -> criSettings(file).stream())
        .findFirst();
  }

  private Optional<JsonNode> criSettings(String file) {
    var main = HostFiles.toml(host, file).orElse(null);
    if (main == null
        || main.path("disabled_plugins")
            .valueStream()
            .anyMatch(n -> CRI.contains(n.asString("")))) {
      return Optional.empty();
    }
    var imports =
        main.path("imports")
            .valueStream()
            .map(glob -> Path.of(file).resolveSibling(glob.asString("")))
            .flatMap(glob -> HostFiles.matching(host, glob.toString()).stream())
            .filter(name -> !name.equals(file))
            .flatMap(name -> HostFiles.toml(host, name).stream());
    var settings = JsonNodeFactory.instance.objectNode();
    for (var config : Stream.concat(Stream.of(main), imports).toList()) {
      for (var plugin : CRI) {
        if (!(config.path("plugins").path(plugin) instanceof ObjectNode table)) continue;
        if (!mergesImports) settings.removeAll();
        merge(settings, table);
      }
    }
    return Optional.of(settings);
  }

  private static void merge(ObjectNode into, ObjectNode from) {
    from.forEachEntry(
        (key, value) -> {
          if (into.get(key) instanceof ObjectNode old && value instanceof ObjectNode table) {
            merge(old, table);
          } else {
            into.set(key, value);
          }
        });
  }

  private List<String> namedByProcesses() {
    var proc = host.resolve("/proc");
    var files = new ArrayList<String>();
    try (var processes = Files.newDirectoryStream(proc, "[0-9]*")) {
      for (var process : processes) configFile(process).ifPresent(files::add);
    } catch (IOException _) {
      // The host's processes are not shown to us.
    }
    return files;
  }

  private static Optional<String> configFile(Path process) {
    try {
      var line = new String(Files.readAllBytes(process.resolve("cmdline")), UTF_8);
      var program = line.split("\0", 2)[0].strip();
      if (!program.equals("containerd") && !program.endsWith("/containerd")) {
        return Optional.empty();
      }
      // A pod can call its process anything, but it has mounts of its own.
      var mounts = Files.readSymbolicLink(process.resolve("ns/mnt"));
      if (!mounts.equals(Files.readSymbolicLink(process.resolveSibling("1/ns/mnt")))) {
        return Optional.empty();
      }
      var option = OPTION.matcher(line);
      return option.find() ? Optional.of(option.group(1)) : Optional.empty();
    } catch (IOException _) {
      // It has ended.
      return Optional.empty();
    }
  }
}

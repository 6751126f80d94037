package io.migslot.executor.delivery;

import io.migslot.executor.driver.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.StreamSupport;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.toml.TomlMapper;

/** Reads another system's files, by that system's names for them. */
final class HostFiles {
  private static final TomlMapper TOML = new TomlMapper();

  private HostFiles() {}

  static Optional<JsonNode> toml(Root root, String name) {
    try {
      return root.read(name).map(TOML::readTree);
    } catch (JacksonException e) {
      throw new DeliveryException(
          "the host's " + name + " is not TOML (" + e.getOriginalMessage() + "); repair it", e);
    }
  }

  /** In order. Only the last part of the absolute path may have wildcards. */
  static List<String> matching(Root root, String glob) {
    var parent = Path.of(glob).getParent();
    if (parent == null) return List.of();
    var folder = root.resolve(parent.toString());
    if (!Files.isDirectory(folder)) return List.of();
    try (var files = Files.newDirectoryStream(folder, Path.of(glob).getFileName().toString())) {
      return StreamSupport.stream(files.spliterator(), false).map(root::nameOf).sorted().toList();
    } catch (IOException e) {
      throw new DeliveryException("list " + folder + ": " + e, e);
    }
  }
}

package io.migslot.executor.delivery;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import io.migslot.executor.driver.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/** Our files in the CDI folder, one for each GPU. Other files there are never touched. */
record Specs(Path folder) {
  static final String KIND = "migslot.io/gpu";

  /** The oldest that has all we use, so that every runtime with CDI reads it. */
  private static final String VERSION = "0.5.0";

  private static final String PREFIX = "migslot.io-gpu_";
  private static final String SUFFIX = ".json";

  /** The UUIDs of the GPUs that have a spec. */
  List<String> gpus() {
    return HostFiles.matching(new Root(folder), "/" + PREFIX + "GPU-*" + SUFFIX).stream()
        .map(name -> name.substring(1 + PREFIX.length(), name.length() - SUFFIX.length()))
        .toList();
  }

  boolean lists(String gpu, String device) {
    return text(gpu).orElse("").contains('"' + device + '"');
  }

  /** Writes nothing if the file is right. */
  void write(String gpu, List<Spec.Device> devices, Spec.Edits shared) {
    // A spec with no device is invalid.
    if (devices.isEmpty()) {
      remove(gpu);
      return;
    }
    var text =
        JsonMapper.shared()
            .writerWithDefaultPrettyPrinter()
            .writeValueAsString(new Spec(VERSION, KIND, devices, shared));
    if (text(gpu).equals(Optional.of(text))) return;
    // Runtimes skip a file with this ending.
    var draft = folder.resolve(PREFIX + gpu + ".tmp");
    try {
      Files.createDirectories(folder);
      Files.writeString(draft, text, CREATE, TRUNCATE_EXISTING, SYNC);
      Files.move(draft, file(gpu), ATOMIC_MOVE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  void remove(String gpu) {
    try {
      if (Files.exists(file(gpu))) Files.deleteIfExists(file(gpu));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Shows that specs can be written, and that the runtime would see them in one of its folders. */
  void requireReadFrom(Root host, List<String> hostFolders) {
    try {
      Files.createDirectories(folder);
      if (!Files.isWritable(folder)) throw new IOException("it is read-only");
      for (var name : hostFolders) {
        var theirs = host.resolve(name);
        if (Files.exists(theirs) && Files.isSameFile(theirs, folder)) return;
      }
    } catch (IOException e) {
      throw failure(e);
    }
    if (!hostFolders.isEmpty()) {
      throw new DeliveryException(
          "the runtime reads CDI specs from the host's %s; mount one of these at %s (migslot.cdi-dir)"
              .formatted(hostFolders, folder));
    }
  }

  private Optional<String> text(String gpu) {
    return new Root(folder).read(PREFIX + gpu + SUFFIX);
  }

  private Path file(String gpu) {
    return folder.resolve(PREFIX + gpu + SUFFIX);
  }

  private DeliveryException failure(IOException e) {
    return new DeliveryException(
        "write CDI specs to %s: %s; mount the host's /var/run/cdi there, writable"
            .formatted(folder, e),
        e);
  }
}

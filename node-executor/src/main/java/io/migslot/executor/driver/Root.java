package io.migslot.executor.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;

/** Another system's {@code /}, mounted at a path of ours. Its links never lead out of it. */
public record Root(Path path) {
  /** Linux's own limit. */
  private static final int MOST_LINKS = 40;

  public Root {
    path = path.toAbsolutePath().normalize();
  }

  /** Our path to what that system calls {@code name}, with no link left in it. It may not exist. */
  public Path resolve(String name) {
    var left = new ArrayDeque<Path>();
    Path.of(name).forEach(left::add);
    var at = path;
    int links = 0;
    while (!left.isEmpty()) {
      var next = at.resolve(left.remove()).normalize();
      if (!next.startsWith(path)) continue;
      var target = next.equals(path) ? null : target(next).orElse(null);
      if (target == null) {
        at = next;
      } else if (++links > MOST_LINKS) {
        throw new DriverException(name + " under " + path + " is a loop of links; repair it");
      } else {
        if (target.isAbsolute()) at = path;
        for (int i = target.getNameCount() - 1; i >= 0; i--) left.addFirst(target.getName(i));
      }
    }
    return at;
  }

  /** What that system calls one of our paths into it. */
  public String nameOf(Path ours) {
    return "/" + path.relativize(ours);
  }

  /** The first of these folders' regular files of this name. */
  public Optional<Path> find(String name, List<String> folders) {
    return folders.stream()
        .map(folder -> resolve(folder + "/" + name))
        .filter(Files::isRegularFile)
        .findFirst();
  }

  /** Empty if there is no such file. */
  public Optional<String> read(String name) {
    var file = resolve(name);
    try {
      return Optional.of(new String(Files.readAllBytes(file), UTF_8));
    } catch (IOException e) {
      if (!Files.exists(file)) return Optional.empty();
      throw new DriverException("read " + file + ": " + e, e);
    }
  }

  private static Optional<Path> target(Path file) {
    try {
      return Files.isSymbolicLink(file)
          ? Optional.of(Files.readSymbolicLink(file))
          : Optional.empty();
    } catch (IOException _) {
      // It went between the two looks.
      return Optional.empty();
    }
  }
}

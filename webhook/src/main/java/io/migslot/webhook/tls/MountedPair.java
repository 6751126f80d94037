package io.migslot.webhook.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.migslot.certs.ServingPair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code tls.crt} and {@code tls.key} from a directory that someone else keeps. */
final class MountedPair {
  private static final Logger LOG = LoggerFactory.getLogger(MountedPair.class);

  private final Path directory;
  private final Served served;
  private final InstantSource clock;
  private String lastFault = "";

  MountedPair(Path directory, Served served, InstantSource clock) {
    this.directory = directory;
    this.served = served;
    this.clock = clock;
  }

  /** A bad pair is fatal only while there is no older one to go on with. */
  void load() {
    try {
      served.switchTo(read());
      lastFault = "";
    } catch (IllegalArgumentException e) {
      var fault = "cannot serve tls.crt and tls.key from " + directory + ": " + e.getMessage();
      if (served.pair() == null) {
        throw new IllegalStateException(
            fault + "; put a valid pair in migslot.cert-dir, or set migslot.tls.secret");
      }
      if (!fault.equals(lastFault)) LOG.warn("{}; still serving {}", fault, served.pair());
      lastFault = fault;
    }
  }

  private ServingPair read() {
    var pair = ServingPair.parse(text("tls.crt"), text("tls.key"));
    if (!pair.validAt(clock.instant())) {
      throw new IllegalArgumentException(
          "the certificate is valid only from " + pair.start() + " until " + pair.expiry());
    }
    return pair;
  }

  private String text(String name) {
    try {
      return Files.readString(directory.resolve(name), ISO_8859_1);
    } catch (IOException e) {
      throw new IllegalArgumentException(name + " is missing or unreadable", e);
    }
  }
}

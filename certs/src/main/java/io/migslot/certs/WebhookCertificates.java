package io.migslot.certs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The files that let the API server call the webhook through its Service. */
public final class WebhookCertificates {
  private static final Duration LIFE = Duration.ofDays(365);

  private WebhookCertificates() {}

  /**
   * Writes {@code ca.crt}, {@code tls.crt} and {@code tls.key} from a new authority, valid for a
   * year and readable only by their owner. Each file is replaced atomically, but the three are not
   * replaced together: after a failure, call it again.
   */
  public static void write(Path dir, String service, String namespace, Instant now) {
    var authority = CertificateAuthority.create("migslot-webhook-ca", now, LIFE);
    var serving = authority.issueServing(hosts(service, namespace), now, LIFE);
    try {
      Files.createDirectories(dir);
      replace(dir, "tls.key", serving.privateKeyPem());
      replace(dir, "tls.crt", serving.certificatePem());
      replace(dir, "ca.crt", authority.certificatePem());
      sync(dir, StandardOpenOption.READ);
    } catch (IOException e) {
      throw new UncheckedIOException("write the webhook's certificates to " + dir + ": " + e, e);
    }
  }

  /** The names of a Service. */
  public static List<String> hosts(String service, String namespace) {
    var host = service + "." + namespace;
    return List.of(service, host, host + ".svc", host + ".svc.cluster.local");
  }

  private static void replace(Path dir, String name, String pem) throws IOException {
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    var temporary = Files.createTempFile(dir, "." + name, ".tmp", ownerOnly);
    try {
      Files.writeString(temporary, pem, US_ASCII);
      sync(temporary, StandardOpenOption.WRITE);
      Files.move(temporary, dir.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  private static void sync(Path path, StandardOpenOption mode) throws IOException {
    try (var channel = FileChannel.open(path, mode)) {
      channel.force(true);
    }
  }
}

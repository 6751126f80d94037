package io.migslot.certs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhookCertificatesTest {
  @TempDir Path dir;

  @Test
  void servesTheNameThatTheApiServerCalls() throws Exception {
    WebhookCertificates.write(dir, "webhook", "migslot", Instant.now());

    assertThat(handshake("webhook.migslot.svc")).isEqualTo("CN=server");
    assertThatThrownBy(() -> handshake("webhook.default.svc"))
        .isInstanceOf(SSLHandshakeException.class);
  }

  @Test
  void servesTheLongestNamesThatKubernetesAllows() throws Exception {
    var label = "a".repeat(63);
    WebhookCertificates.write(dir, label, label, Instant.now());

    assertThat(handshake(label + "." + label + ".svc")).isEqualTo("CN=server");
  }

  @Test
  void replacesOldFilesWithThreePrivateOnes() throws Exception {
    Files.writeString(dir.resolve("tls.key"), "old");

    WebhookCertificates.write(dir, "webhook", "migslot", Instant.now());

    assertThat(dir.toFile().list()).containsExactlyInAnyOrder("ca.crt", "tls.crt", "tls.key");
    assertThat(dir.resolve("tls.key")).content().startsWith("-----BEGIN PRIVATE KEY-----\n");
    for (var file : dir.toFile().listFiles()) {
      assertThat(Files.getPosixFilePermissions(file.toPath()))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
  }

  @Test
  void aFailedWriteNamesTheFolderAndLeavesNoKeyBehind() throws Exception {
    Files.createDirectories(dir.resolve("tls.key/in-the-way"));

    assertThatThrownBy(() -> WebhookCertificates.write(dir, "webhook", "migslot", Instant.now()))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining(dir.toString());
    assertThat(dir.toFile().list()).containsExactly("tls.key");
  }

  private String handshake(String host) throws Exception {
    var server =
        new Identity(
            Files.readString(dir.resolve("tls.crt")), Files.readString(dir.resolve("tls.key")));
    return Tls.handshake(Files.readString(dir.resolve("ca.crt")), server, null, host);
  }
}

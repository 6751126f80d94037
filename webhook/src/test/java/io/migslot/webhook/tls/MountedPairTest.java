package io.migslot.webhook.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.migslot.certs.CertificateAuthority;
import io.migslot.certs.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

class MountedPairTest {
  private static final Instant T0 = Instant.parse("2030-01-01T00:00:00Z");
  private static final Duration DAY = Duration.ofDays(1);
  private static final CertificateAuthority CA =
      CertificateAuthority.create("ca", T0, DAY.multipliedBy(9));
  private static final Identity OLD = CA.issueServing(List.of("hook"), T0, DAY);
  private static final Identity NEW = CA.issueServing(List.of("hook"), T0, DAY.multipliedBy(2));

  @TempDir Path directory;
  private Instant now = T0;
  private final DefaultSslBundleRegistry registry = new DefaultSslBundleRegistry();
  private final Served served = new Served(registry, () -> now);
  private MountedPair mounted;

  @BeforeEach
  void watchTheDirectory() {
    mounted = new MountedPair(directory, served, () -> now);
  }

  static List<Identity> badPairs() {
    var certificate = NEW.certificatePem();
    var key = NEW.privateKeyPem();
    return List.of(
        new Identity(certificate, OLD.privateKeyPem()),
        new Identity(certificate.substring(0, 200), key),
        new Identity(certificate + CA.certificatePem().substring(0, 200), key),
        new Identity(certificate, key.substring(0, 60)),
        new Identity("", key),
        new Identity(certificate, ""),
        CA.issueServing(List.of("hook"), T0.plus(DAY), DAY),
        CA.issueServing(List.of("hook"), T0.minus(DAY), DAY));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("badPairs")
  void aBadPairLeavesTheOldOneServingUntilAGoodOneComes(Identity bad) throws IOException {
    load(OLD);
    var bundle = registry.getBundle(Served.BUNDLE);

    load(bad);
    assertThat(registry.getBundle(Served.BUNDLE)).isSameAs(bundle);

    load(NEW);
    assertThat(registry.getBundle(Served.BUNDLE)).isNotSameAs(bundle);
    assertThat(served.expirySeconds()).isEqualTo(T0.plus(DAY).plus(DAY).getEpochSecond());
  }

  @Test
  void withNoPairTheStartFailsAndNamesTheFix() {
    assertThatThrownBy(mounted::load)
        .hasMessageContainingAll(directory.toString(), "tls.crt is missing", "migslot.cert-dir");
    assertThat(served.ready()).isFalse();
  }

  @Test
  void isReadyUntilTheCertificateExpires() throws IOException {
    load(OLD);

    now = T0.plus(DAY).minusMillis(1);
    assertThat(served.ready()).isTrue();
    now = T0.plus(DAY);
    assertThat(served.ready()).isFalse();
  }

  private void load(Identity pair) throws IOException {
    Files.writeString(directory.resolve("tls.crt"), pair.certificatePem());
    Files.writeString(directory.resolve("tls.key"), pair.privateKeyPem());
    mounted.load();
  }
}

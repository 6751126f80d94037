package io.migslot.certs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateAuthorityTest {
  private static final Duration DAY = Duration.ofDays(1);

  private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private final CertificateAuthority ca = CertificateAuthority.create("test-ca", now, DAY);
  private final Identity server =
      ca.issueServing(List.of("api.test", "127.0.0.1", "::1"), now, DAY);

  @ParameterizedTest
  @ValueSource(strings = {"api.test", "127.0.0.1", "::1"})
  void servesEachOfItsHosts(String host) throws Exception {
    assertThat(Tls.handshake(ca.certificatePem(), server, null, host)).isEqualTo("CN=server");
  }

  @ParameterizedTest
  @ValueSource(strings = {"other.test", "127.0.0.2", "server"})
  void servesNoOtherHost(String host) {
    assertThatThrownBy(() -> Tls.handshake(ca.certificatePem(), server, null, host))
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("No subject alternative");
  }

  @Test
  void anotherAuthorityOfTheSameNameIsNotTrusted() {
    var other = CertificateAuthority.create("test-ca", now, DAY);

    assertThatThrownBy(() -> Tls.handshake(other.certificatePem(), server, null, "api.test"))
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("PKIX");
  }

  @Test
  void aClientProvesItsUserAndGroups() throws Exception {
    var client = ca.issueClient("system:node:a", List.of("system:nodes", "#x,O=y"), now, DAY);

    assertThat(Tls.handshake(ca.certificatePem(), server, client, "api.test"))
        .isEqualTo("CN=system:node:a,O=\\#x\\,O\\=y,O=system:nodes");
  }

  @Test
  void aClientCertificateCannotServe() {
    var client = ca.issueClient("api.test", List.of(), now, DAY);

    assertThatThrownBy(() -> Tls.handshake(ca.certificatePem(), client, null, "api.test"))
        .hasMessageContaining("Extended key usage");
  }

  @Test
  void startsEarlyAndNeverOutlivesTheAuthority() throws Exception {
    var brief =
        Tls.parse(ca.issueClient("a", List.of(), now, Duration.ofHours(1)).certificatePem());
    var capped =
        Tls.parse(ca.issueClient("a", List.of(), now, Duration.ofDays(9)).certificatePem());

    assertThat(brief.getNotBefore()).isEqualTo(now.minusSeconds(300));
    assertThat(brief.getNotAfter()).isEqualTo(now.plusSeconds(3600));
    assertThat(capped.getNotAfter()).isEqualTo(now.plus(DAY));
  }

  @Test
  void refusesWhatCouldNeverBeValid() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ca.issueServing(List.of(), now, DAY))
        .withMessageContaining("needs a DNS name");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ca.issueServing(List.of("a b"), now, DAY))
        .withMessageContaining("'a b'");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ca.issueClient(" ", List.of(), now, DAY))
        .withMessageContaining("blank");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ca.issueClient("a", List.of(), now, Duration.ZERO))
        .withMessageContaining("positive");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ca.issueClient("a", List.of(), now.plus(DAY), DAY))
        .withMessageContaining("expired");
  }

  @Test
  void printingAnIdentityHidesItsKey() {
    assertThat(server.toString()).contains("CERTIFICATE").doesNotContain("PRIVATE KEY");
  }
}

package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import io.migslot.certs.CertificateAuthority;
import io.migslot.placement.fabric.FabricException.Kind;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiqidTlsTest extends LiqidRig {
  private static final Duration LIFE = Duration.ofDays(1);
  private final CertificateAuthority ours =
      CertificateAuthority.create("ours", Instant.now(), LIFE);
  private final String other =
      CertificateAuthority.create("other", Instant.now(), LIFE).certificatePem();

  @TempDir Path dir;

  @Test
  void trustFollowsTheCaFileWithNoRestart() throws Exception {
    serveAs("127.0.0.1");
    trust(other);
    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("check the CA file");

    Files.writeString(dir.resolve("ca.crt"), other + ours.certificatePem());
    sim.commit(SimLiqid.Commit.ACCEPTED_THEN_SUCCESS);
    go();
    assertDoneOnce();

    Files.writeString(dir.resolve("ca.crt"), other);
    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("check the CA file");
  }

  @Test
  void aPrivateCaIsNotTrustedByDefault() throws Exception {
    serveAs("127.0.0.1");

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("check the CA file");
  }

  @Test
  void aCertificateForAnotherHostIsRefused() throws Exception {
    serveAs("director.example");
    trust(ours.certificatePem());

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("No subject alternative names");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "text", "-----BEGIN CERTIFICATE-----\nAAAA"})
  void aBadOrMissingCaFileIsNamed(String content) throws Exception {
    serveAs("127.0.0.1");
    trust(content);
    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("ca.crt must hold only PEM");

    Files.delete(dir.resolve("ca.crt"));
    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("cannot read the CA file");
  }

  private void trust(String pem) throws Exception {
    restart("ca-file=" + Files.writeString(dir.resolve("ca.crt"), pem));
  }

  private void serveAs(String host) throws Exception {
    sim.close();
    sim =
        SimLiqid.start(
            0, new RecordingHosts(plugged, unplugged), new HttpsConfigurator(context(host)));
    sim.addMachine("a");
    prepare(Trip.ATTACH);
    restart("url=" + sim.url());
  }

  private SSLContext context(String host) throws Exception {
    var identity = ours.issueServing(List.of(host), Instant.now(), LIFE);
    var der = Base64.getMimeDecoder().decode(identity.privateKeyPem().replaceAll("-----.*", ""));
    var key = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(der));
    var pem = new ByteArrayInputStream(identity.certificatePem().getBytes(US_ASCII));
    var chain =
        new Certificate[] {CertificateFactory.getInstance("X.509").generateCertificate(pem)};
    var store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry("own", key, new char[0], chain);
    var keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, new char[0]);
    var context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }
}

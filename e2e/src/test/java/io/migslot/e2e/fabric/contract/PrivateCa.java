package io.migslot.e2e.fabric.contract;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpsConfigurator;
import io.migslot.certs.CertificateAuthority;
import java.io.ByteArrayInputStream;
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

/** An authority that the JDK does not know. */
public final class PrivateCa {
  private static final Duration LIFE = Duration.ofDays(1);

  private final CertificateAuthority authority =
      CertificateAuthority.create("fabric", Instant.now(), LIFE);

  public String pem() {
    return authority.certificatePem();
  }

  public HttpsConfigurator serving(String host) throws Exception {
    var identity = authority.issueServing(List.of(host), Instant.now(), LIFE.dividedBy(2));
    var der = Base64.getMimeDecoder().decode(identity.privateKeyPem().replaceAll("-----.*", ""));
    var key = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(der));
    var certificate =
        CertificateFactory.getInstance("X.509")
            .generateCertificate(
                new ByteArrayInputStream(identity.certificatePem().getBytes(US_ASCII)));
    var store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry("server", key, new char[0], new Certificate[] {certificate});
    var keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, new char[0]);
    var context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return new HttpsConfigurator(context);
  }
}

package io.migslot.placement.fabric.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A PEM bundle as it was on disk at one moment. */
record CaFile(Path path, String pem) {
  private static final int MAX_FILE = 1 << 20;

  static CaFile read(Path path) throws IOException {
    byte[] bytes;
    try (var in = Files.newInputStream(path)) {
      bytes = in.readNBytes(MAX_FILE + 1);
    } catch (IOException e) {
      throw new IOException("cannot read the CA file " + path + ": " + e, e);
    }
    if (bytes.length > MAX_FILE) throw new IOException("the CA file " + path + " is over 1 MiB");
    return new CaFile(path, new String(bytes, ISO_8859_1));
  }

  /** Trusts these authorities and no others. */
  SSLContext context() throws IOException {
    try {
      var certificates =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem.getBytes(ISO_8859_1)));
      if (certificates.isEmpty()) throw new CertificateException("no certificate");
      var store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (var certificate : certificates) {
        store.setCertificateEntry("ca" + store.size(), certificate);
      }
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      var context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("the CA file " + path + " must hold only PEM certificates", e);
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}

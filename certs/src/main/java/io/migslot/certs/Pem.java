package io.migslot.certs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.StringReader;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** Reads and writes PEM. Bad text is an {@link IllegalArgumentException} that never quotes it. */
final class Pem {
  private Pem() {}

  static List<X509Certificate> certificates(String text) {
    var certificates = new ArrayList<X509Certificate>();
    try (var parser = new PEMParser(new StringReader(text))) {
      for (var next = parser.readObject(); next != null; next = parser.readObject()) {
        if (next instanceof X509CertificateHolder holder)
          certificates.add(new JcaX509CertificateConverter().getCertificate(holder));
      }
    } catch (CertificateException | IOException | RuntimeException e) {
      throw new IllegalArgumentException("a certificate is cut short or damaged", e);
    }
    return List.copyOf(certificates);
  }

  /** Takes PKCS#8, and also PKCS#1 and SEC 1, which cert-manager writes by default. */
  static PrivateKey key(String text) {
    try (var parser = new PEMParser(new StringReader(text))) {
      for (var next = parser.readObject(); next != null; next = parser.readObject()) {
        var found = next instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : next;
        if (found instanceof PrivateKeyInfo key) return new JcaPEMKeyConverter().getPrivateKey(key);
      }
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException("the key is cut short or damaged", e);
    }
    throw new IllegalArgumentException("there is no unencrypted PEM key");
  }

  static String write(X509Certificate certificate) {
    try {
      return write("CERTIFICATE", certificate.getEncoded());
    } catch (CertificateException e) {
      throw new IllegalStateException("encode " + certificate.getSubjectX500Principal(), e);
    }
  }

  static String write(String type, byte[] der) {
    var body = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(der);
    return "-----BEGIN " + type + "-----\n" + body + "\n-----END " + type + "-----\n";
  }
}

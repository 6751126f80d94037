package io.migslot.certs;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** A certificate chain, the server's own first, and a key that is known to belong to it. */
public final class ServingPair {
  private final Identity pem;
  private final List<X509Certificate> chain;
  private final PrivateKey key;

  private ServingPair(Identity pem) {
    this.pem = pem;
    chain = Pem.certificates(pem.certificatePem());
    if (chain.isEmpty()) throw new IllegalArgumentException("there is no PEM certificate");
    key = Pem.key(pem.privateKeyPem());
    if (!matches(key, chain.getFirst()))
      throw new IllegalArgumentException("the key does not belong to the certificate");
  }

  /** Throws {@link IllegalArgumentException}, with the fault, for a pair that cannot be served. */
  public static ServingPair parse(String certificatePem, String keyPem) {
    return new ServingPair(new Identity(certificatePem, keyPem));
  }

  /** Its authority is new, ends the chain, and can never sign again: that key is not kept. */
  public static ServingPair selfIssued(List<String> hosts, Instant now, Duration life) {
    var authority = CertificateAuthority.create("migslot-webhook-ca", now, life);
    var own = authority.issueServing(hosts, now, life);
    return parse(own.certificatePem() + authority.certificatePem(), own.privateKeyPem());
  }

  public List<X509Certificate> chain() {
    return chain;
  }

  public PrivateKey key() {
    return key;
  }

  /** When the first certificate of the chain runs out. */
  public Instant expiry() {
    return Collections.min(chain.stream().map(each -> each.getNotAfter().toInstant()).toList());
  }

  public Instant start() {
    return Collections.max(chain.stream().map(each -> each.getNotBefore().toInstant()).toList());
  }

  public boolean validAt(Instant now) {
    return !now.isBefore(start()) && now.isBefore(expiry());
  }

  Identity pem() {
    return pem;
  }

  X509Certificate authority() {
    return chain.getLast();
  }

  /** Whether a client that trusts {@link #authority} would take it for each of these hosts. */
  boolean proves(List<String> hosts) {
    try {
      chain.getFirst().verify(authority().getPublicKey());
      var names = chain.getFirst().getSubjectAlternativeNames();
      return names != null
          && hosts.stream().allMatch(host -> names.stream().anyMatch(name -> name.contains(host)));
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static boolean matches(PrivateKey key, X509Certificate certificate) {
    var algorithm =
        switch (key.getAlgorithm()) {
          case "RSA" -> "SHA256withRSA";
          case "EC" -> "SHA256withECDSA";
          default -> key.getAlgorithm();
        };
    try {
      var signer = Signature.getInstance(algorithm);
      signer.initSign(key);
      var verifier = Signature.getInstance(algorithm);
      verifier.initVerify(certificate.getPublicKey());
      return verifier.verify(signer.sign());
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ServingPair pair && chain.equals(pair.chain);
  }

  @Override
  public int hashCode() {
    return chain.hashCode();
  }

  @Override
  public String toString() {
    return "certificate %x, valid until %s".formatted(chain.getFirst().getSerialNumber(), expiry());
  }
}

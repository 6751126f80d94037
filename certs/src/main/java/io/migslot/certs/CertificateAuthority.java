package io.migslot.certs;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/**
 * A self-signed authority whose key exists only in memory. Keys are EC P-256. Certificates start
 * five minutes early, for peers with slow clocks, and end no later than the authority. Thread-safe.
 */
public final class CertificateAuthority {
  static final Duration CLOCK_SKEW = Duration.ofMinutes(5);
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String LABEL = "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?";
  private static final Pattern DNS_NAME = Pattern.compile(LABEL + "(\\." + LABEL + ")*");
  private static final int MAX_DNS_NAME = 253;

  private final X500Name name;
  private final KeyPair keys = newKeys();
  private final Instant expiry;
  private final String certificatePem;

  private CertificateAuthority(X500Name name, Instant now, Instant expiry) {
    this.name = name;
    this.expiry = expiry;
    this.certificatePem =
        sign(
            name,
            keys.getPublic(),
            now,
            expiry,
            List.of(
                new Claim(Extension.basicConstraints, true, new BasicConstraints(0)),
                new Claim(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign))));
  }

  public static CertificateAuthority create(String name, Instant now, Duration life) {
    return new CertificateAuthority(subject(name, List.of()), now, end(now, life));
  }

  public String certificatePem() {
    return certificatePem;
  }

  /** Each host is a DNS name or an IP address. */
  public Identity issueServing(List<String> hosts, Instant now, Duration life) {
    if (hosts.isEmpty()) {
      throw new IllegalArgumentException("a serving certificate needs a DNS name or IP address");
    }
    var names = hosts.stream().map(CertificateAuthority::host).toArray(GeneralName[]::new);
    // Peers match the alternative names. A host would not always fit a common name's 64 characters.
    return issue(
        subject("server", List.of()),
        now,
        life,
        usage(KeyPurposeId.id_kp_serverAuth),
        new Claim(Extension.subjectAlternativeName, false, new GeneralNames(names)));
  }

  /** Kubernetes reads the user from the common name, and the groups from the organizations. */
  public Identity issueClient(String user, List<String> groups, Instant now, Duration life) {
    return issue(subject(user, groups), now, life, usage(KeyPurposeId.id_kp_clientAuth));
  }

  private Identity issue(X500Name subject, Instant now, Duration life, Claim... particular) {
    if (!now.isBefore(expiry)) {
      throw new IllegalArgumentException(
          "the authority " + name + " expired at " + expiry + "; create a new one");
    }
    var wanted = end(now, life);
    var claims = new ArrayList<>(List.of(particular));
    claims.add(new Claim(Extension.basicConstraints, true, new BasicConstraints(false)));
    claims.add(new Claim(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature)));
    var own = newKeys();
    return new Identity(
        sign(subject, own.getPublic(), now, wanted.isBefore(expiry) ? wanted : expiry, claims),
        Pem.write("PRIVATE KEY", own.getPrivate().getEncoded()));
  }

  private String sign(
      X500Name subject, PublicKey key, Instant now, Instant end, List<Claim> claims) {
    var serial = new BigInteger(128, RANDOM).add(BigInteger.ONE);
    var builder =
        new JcaX509v3CertificateBuilder(
            name, serial, Date.from(now.minus(CLOCK_SKEW)), Date.from(end), subject, key);
    try {
      var ids = new JcaX509ExtensionUtils();
      builder.addExtension(
          Extension.subjectKeyIdentifier, false, ids.createSubjectKeyIdentifier(key));
      builder.addExtension(
          Extension.authorityKeyIdentifier,
          false,
          ids.createAuthorityKeyIdentifier(keys.getPublic()));
      for (var claim : claims) {
        builder.addExtension(claim.id(), claim.critical(), claim.value());
      }
      var signer = new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate());
      return Pem.write("CERTIFICATE", builder.build(signer).getEncoded());
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException("sign the certificate of " + subject, e);
    }
  }

  private static Instant end(Instant now, Duration life) {
    if (!life.isPositive()) {
      throw new IllegalArgumentException("a certificate's life must be positive, not " + life);
    }
    return now.plus(life);
  }

  private static X500Name subject(String commonName, List<String> organizations) {
    if (commonName.isBlank()) {
      throw new IllegalArgumentException("a certificate's name must not be blank");
    }
    // Plain strings would be parsed: a leading '#' means hex, and a backslash escapes.
    var builder = new X500NameBuilder();
    organizations.forEach(group -> builder.addRDN(BCStyle.O, new DERUTF8String(group)));
    return builder.addRDN(BCStyle.CN, new DERUTF8String(commonName)).build();
  }

  private static GeneralName host(String host) {
    if (IPAddress.isValid(host)) {
      return new GeneralName(GeneralName.iPAddress, host);
    }
    if (host.length() > MAX_DNS_NAME || !DNS_NAME.matcher(host).matches()) {
      throw new IllegalArgumentException("'" + host + "' is neither a DNS name nor an IP address");
    }
    return new GeneralName(GeneralName.dNSName, host);
  }

  private static Claim usage(KeyPurposeId purpose) {
    return new Claim(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purpose));
  }

  private static KeyPair newKeys() {
    try {
      var generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("generate an EC P-256 key", e);
    }
  }

  private record Claim(ASN1ObjectIdentifier id, boolean critical, ASN1Encodable value) {}
}

package io.migslot.certs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServingPairTest {
  @ParameterizedTest
  @CsvSource({
    "RSA, SHA256withRSA, PRIVATE KEY",
    "RSA, SHA256withRSA, RSA PRIVATE KEY",
    "EC, SHA256withECDSA, PRIVATE KEY",
    "EC, SHA256withECDSA, EC PRIVATE KEY",
    "Ed25519, Ed25519, PRIVATE KEY"
  })
  void takesEachKindOfKeyThatCertManagerWritesButOnlyWithItsOwnCertificate(
      String algorithm, String signature, String form) throws Exception {
    var generator = KeyPairGenerator.getInstance(algorithm);
    if (algorithm.equals("RSA")) generator.initialize(1024);
    var keys = generator.generateKeyPair();
    var name = new X500Name("CN=hook");
    var end = Instant.parse("2030-01-01T00:00:00Z");
    var signed =
        new JcaX509v3CertificateBuilder(
                name,
                BigInteger.ONE,
                Date.from(Instant.EPOCH),
                Date.from(end),
                name,
                keys.getPublic())
            .build(new JcaContentSignerBuilder(signature).build(keys.getPrivate()));
    var certificate = Pem.write("CERTIFICATE", signed.getEncoded());
    var stranger = pem(form, generator.generateKeyPair().getPrivate().getEncoded());

    assertThat(ServingPair.parse(certificate, pem(form, keys.getPrivate().getEncoded())).expiry())
        .isEqualTo(end);
    assertThatThrownBy(() -> ServingPair.parse(certificate, stranger))
        .hasMessage("the key does not belong to the certificate");
  }

  private static String pem(String form, byte[] pkcs8) throws Exception {
    var info = PrivateKeyInfo.getInstance(pkcs8);
    var bare = info.parsePrivateKey().toASN1Primitive();
    var curve = info.getPrivateKeyAlgorithm().getParameters();
    return Pem.write(
        form,
        switch (form) {
          case "RSA PRIVATE KEY" -> bare.getEncoded();
          case "EC PRIVATE KEY" ->
              new ECPrivateKey(384, ECPrivateKey.getInstance(bare).getKey(), curve).getEncoded();
          default -> pkcs8;
        });
  }
}

package io.migslot.certs;

/** A certificate and its unencrypted PKCS#8 key. */
public record Identity(String certificatePem, String privateKeyPem) {
  /** Leaves the key out, so that it cannot reach a log by accident. */
  @Override
  public String toString() {
    return "Identity[" + certificatePem + "]";
  }
}

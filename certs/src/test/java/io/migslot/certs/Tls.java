package io.migslot.certs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** Real handshakes on loopback, checked by the JDK and not by the library that signed. */
final class Tls {
  private static final int TIMEOUT_MILLIS = 30_000;

  private Tls() {}

  /** Returns the client's subject as the server saw it, or the server's if there is no client. */
  static String handshake(String caPem, Identity server, Identity client, String host)
      throws Exception {
    var loopback = InetAddress.getLoopbackAddress();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor();
        var listener =
            (SSLServerSocket)
                context(caPem, server)
                    .getServerSocketFactory()
                    .createServerSocket(0, 1, loopback)) {
      listener.setNeedClientAuth(client != null);
      var accepted =
          threads.submit(
              () -> {
                try (var socket = (SSLSocket) listener.accept()) {
                  socket.setSoTimeout(TIMEOUT_MILLIS);
                  socket.startHandshake();
                  socket.getOutputStream().write(1);
                  var session = socket.getSession();
                  return client == null ? session.getLocalPrincipal() : session.getPeerPrincipal();
                }
              });
      // The name is only compared with the certificate. The connection always goes to loopback.
      int port = listener.getLocalPort();
      var factory = context(caPem, client).getSocketFactory();
      try (var socket =
          (SSLSocket) factory.createSocket(new Socket(loopback, port), host, port, true)) {
        var parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.startHandshake();
        socket.getInputStream().read();
      }
      // The server's close waits for the client's, so its answer is taken only now.
      return accepted.get().getName();
    }
  }

  static X509Certificate parse(String pem) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(pem.getBytes(US_ASCII)));
  }

  private static SSLContext context(String caPem, Identity own) throws Exception {
    var trusted = emptyStore();
    trusted.setCertificateEntry("ca", parse(caPem));
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    var store = emptyStore();
    if (own != null) {
      var der =
          Base64.getMimeDecoder()
              .decode(own.privateKeyPem().replaceAll("-----(BEGIN|END) PRIVATE KEY-----", ""));
      var key = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(der));
      store.setKeyEntry("own", key, new char[0], new Certificate[] {parse(own.certificatePem())});
    }
    var keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, new char[0]);
    var context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  private static KeyStore emptyStore() throws Exception {
    var store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }
}

package io.migslot.placement.fabric.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Sends one request once, to one origin, bounded in time and size. Only a GET may be repeated, by
 * the JDK, when its connection closes. Certificates and host names are always verified.
 * Thread-safe.
 */
public final class Transport implements AutoCloseable {
  private static final int MAX_BODY = 4 << 20;
  private static final String JSON_TYPE = "application/json";

  // Objects may go back to the peer as they came, so no number may be rounded on the way.
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  private final Origin origin;
  private final @Nullable Path caFile;
  private final Duration connectTimeout;
  private final Redactor redactor;
  private @Nullable HttpClient http;
  private @Nullable CaFile trusted;
  private boolean closed;

  /**
   * Touches neither the network nor the file.
   *
   * @param caFile a PEM bundle to trust in place of the JDK's authorities, read at each request
   * @param requestTimeout the usual one; connecting gives up sooner, so that a host that is off
   *     counts as undelivered rather than unknown
   */
  public Transport(
      Origin origin, @Nullable Path caFile, Duration requestTimeout, Redactor redactor) {
    if (caFile != null && !origin.https()) {
      throw new IllegalArgumentException("a CA file is set, so " + origin + " must use https");
    }
    this.origin = origin;
    this.caFile = caFile;
    this.connectTimeout = requestTimeout.minus(requestTimeout.dividedBy(4));
    this.redactor = redactor;
  }

  /** Never throws. The timeout covers the reply's body too. An interrupt stays set. */
  public Outcome send(Request request, Duration timeout) {
    if (Thread.currentThread().isInterrupted()) return new Outcome.Undelivered("interrupted");
    if (!origin.holds(request.uri())) return new Outcome.Undelivered("the URL is not on " + origin);
    Future<HttpResponse<byte[]>> pending;
    try {
      pending = start(build(request));
    } catch (IOException e) {
      return new Outcome.Undelivered(String.valueOf(e.getMessage()));
    }
    try {
      // A request's own timeout would stop counting at the headers, and let a slow body run on.
      return answered(pending.get(timeout.toNanos(), TimeUnit.NANOSECONDS));
    } catch (TimeoutException _) {
      return new Outcome.Unknown("no complete reply in time");
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return new Outcome.Unknown("interrupted");
    } catch (ExecutionException e) {
      return broken(e.getCause());
    } finally {
      pending.cancel(true);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (http != null) http.shutdownNow();
  }

  private static HttpRequest build(Request request) throws IOException {
    var builder = HttpRequest.newBuilder(request.uri()).header("Accept", JSON_TYPE);
    var body = BodyPublishers.noBody();
    if (request.body() != null) {
      builder.header("Content-Type", JSON_TYPE);
      body = BodyPublishers.ofByteArray(JSON.writeValueAsBytes(request.body()));
    }
    for (var header : request.headers().entrySet()) {
      try {
        builder.setHeader(header.getKey(), header.getValue());
      } catch (IllegalArgumentException _) {
        // The JDK's message quotes the value.
        throw new IOException("the value for " + header.getKey() + " is not fit for a header");
      }
    }
    return builder.method(request.method(), body).build();
  }

  /** A new CA gets a new client, so that no connection or TLS session outlives the old trust. */
  private synchronized Future<HttpResponse<byte[]>> start(HttpRequest request) throws IOException {
    if (closed) throw new IOException("the client is closed");
    var ca = caFile == null ? null : CaFile.read(caFile);
    if (http == null || !Objects.equals(ca, trusted)) {
      var builder =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .followRedirects(HttpClient.Redirect.NEVER)
              .connectTimeout(connectTimeout);
      if (ca != null) builder.sslContext(ca.context());
      if (http != null) http.shutdown();
      http = builder.build();
      trusted = ca;
    }
    return http.sendAsync(request, BodyHandlers.limiting(BodyHandlers.ofByteArray(), MAX_BODY));
  }

  private static Outcome answered(HttpResponse<byte[]> response) {
    int status = response.statusCode();
    if (status / 100 != 3) {
      return new Outcome.Answered(status, response.headers(), json(response.body()));
    }
    var why = "HTTP " + status + "; redirects are not followed, so set the final URL";
    // See Other points to the result of a request that was carried out.
    return status == 303 ? new Outcome.Unknown(why) : new Outcome.Undelivered(why);
  }

  /** Only the text is kept: a protocol error quotes the peer, and a cause cannot be cleaned. */
  private Outcome broken(@Nullable Throwable cause) {
    var text = redactor.quote(String.valueOf(cause));
    if (cause instanceof SSLHandshakeException) {
      return new Outcome.Undelivered(
          "no TLS with " + origin + "; check the CA file and the certificate's names: " + text);
    }
    return cause instanceof ConnectException || cause instanceof HttpConnectTimeoutException
        ? new Outcome.Undelivered("cannot connect to " + origin + ": " + text)
        : new Outcome.Unknown("no usable reply: " + text);
  }

  private static JsonNode json(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (JacksonException | NumberFormatException _) {
      return JSON.missingNode();
    }
  }
}

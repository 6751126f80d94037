package io.migslot.placement.fabric.liqid;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Sends one request once, bounded in time and size, and says what is known of its effect. */
final class Transport {
  private static final int MAX_BODY = 4 << 20;

  // Objects go back to the Director as they came, so no number may be rounded on the way.
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  private final LiqidSettings settings;
  private final HttpClient http;

  Transport(LiqidSettings settings) {
    this.settings = settings;
    // Connecting gives up first, so that a host that is off counts as undelivered, not unknown.
    var connectTimeout = settings.requestTimeout().minus(settings.requestTimeout().dividedBy(4));
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(connectTimeout)
            .build();
  }

  /** A POST of the body, or a GET if there is none. */
  Reply send(URI uri, @Nullable JsonNode body, Duration timeout) {
    if (Thread.currentThread().isInterrupted()) return new Reply.Undelivered("interrupted");
    Credentials credentials;
    try {
      credentials = Credentials.read(settings.credentialsDir());
    } catch (IOException e) {
      return new Reply.Undelivered("the credentials need the files username and password: " + e);
    }
    var request = HttpRequest.newBuilder(uri).header("Accept", "application/json");
    credentials.addTo(request);
    if (body != null) {
      request.header("Content-Type", "application/json");
      request.POST(BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)));
    }
    var pending =
        http.sendAsync(
            request.build(), BodyHandlers.limiting(BodyHandlers.ofByteArray(), MAX_BODY));
    try {
      // A request's own timeout would stop counting at the headers, and let a slow body run on.
      var response = pending.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
      return judge(response.statusCode(), envelope(response.body()), credentials);
    } catch (TimeoutException _) {
      return new Reply.Unknown("no complete reply in time");
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return new Reply.Unknown("interrupted");
    } catch (ExecutionException e) {
      // Only its text is kept: a protocol error quotes the peer, and a cause cannot be cleaned.
      var cause = e.getCause();
      var text = credentials.quote(String.valueOf(cause));
      return cause instanceof ConnectException
              || cause instanceof HttpConnectTimeoutException
              || cause instanceof SSLHandshakeException
          ? new Reply.Undelivered("cannot connect to " + settings.url() + ": " + text)
          : new Reply.Unknown("no usable reply: " + text);
    } finally {
      pending.cancel(true);
    }
  }

  private static Reply judge(int status, JsonNode envelope, Credentials credentials) {
    var http = "HTTP " + status;
    if (status == 401 || status == 403) {
      return new Reply.Undelivered(http + "; check the Director's user name and password");
    }
    if (status / 100 == 3) {
      return new Reply.Undelivered(http + "; redirects are not followed, so set the final URL");
    }
    var code = envelope.path("code");
    var errors = envelope.path("errors");
    if ((code.isInt() && code.intValue() != 0) || !errors.isEmpty()) {
      var text = credentials.quote(errors.path(0).path("message").stringValue(""));
      return new Reply.Refused(status, "%s, code %d: %s".formatted(http, code.intValue(0), text));
    }
    // A gateway answers with these whether or not the Director behind it has acted.
    if (status > 501) return new Reply.Unknown(http);
    if (status >= 400) return new Reply.Refused(status, http);
    var data = envelope.path("data");
    if (!code.isInt() || !absentOrArray(data) || !absentOrArray(errors)) {
      return new Reply.Unknown(http + " without the envelope of a Liqid Director");
    }
    return new Reply.Accepted(status, List.copyOf(data.values()), http);
  }

  private static boolean absentOrArray(JsonNode node) {
    return node.isArray() || node.isNull() || node.isMissingNode();
  }

  private static JsonNode envelope(byte[] body) {
    try {
      return JSON.readTree(body).path("response");
    } catch (JacksonException | NumberFormatException _) {
      return JSON.missingNode();
    }
  }
}

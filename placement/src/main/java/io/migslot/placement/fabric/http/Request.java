package io.migslot.placement.fabric.http;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Any method may have a body. {@code Accept} and {@code Content-Type} default to JSON. */
public record Request(
    String method, URI uri, @Nullable JsonNode body, Map<String, String> headers) {
  public Request {
    headers = Map.copyOf(headers);
  }

  public Request(String method, URI uri, @Nullable JsonNode body) {
    this(method, uri, body, Map.of());
  }

  public static Request get(URI uri) {
    return new Request("GET", uri, null);
  }

  public Request with(String header, String value) {
    var more = new HashMap<>(headers);
    more.put(header, value);
    return new Request(method, uri, body, more);
  }

  /** The headers and the body may hold credentials. */
  @Override
  public String toString() {
    return method + " " + uri.getRawPath();
  }
}

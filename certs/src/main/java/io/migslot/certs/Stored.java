package io.migslot.certs;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the replicas share through their Secret.
 *
 * @param current the pair to serve
 * @param next the pair that will replace it
 * @param since when the next pair's authority was seen published; with no next pair, when the
 *     current one took over
 */
public record Stored(
    @Nullable ServingPair current, @Nullable ServingPair next, @Nullable Instant since) {

  /** A damaged part reads as absent. */
  public static Stored read(Map<String, String> data) {
    return new Stored(pair(data, "tls"), pair(data, "next"), time(data.getOrDefault("since", "")));
  }

  public Map<String, String> data() {
    var data = new HashMap<String, String>();
    put(data, "tls", current);
    put(data, "next", next);
    if (since != null) data.put("since", since.toString());
    return Map.copyOf(data);
  }

  private static void put(Map<String, String> data, String name, @Nullable ServingPair pair) {
    if (pair == null) return;
    data.put(name + ".crt", pair.pem().certificatePem());
    data.put(name + ".key", pair.pem().privateKeyPem());
  }

  private static @Nullable ServingPair pair(Map<String, String> data, String name) {
    try {
      return ServingPair.parse(
          data.getOrDefault(name + ".crt", ""), data.getOrDefault(name + ".key", ""));
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private static @Nullable Instant time(String text) {
    try {
      return Instant.parse(text);
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}

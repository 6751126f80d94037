package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import io.migslot.e2e.fabric.Refusal.Code;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The Director's one user, if it has any, and its API keys by label. */
final class Accounts {
  private final Map<String, String> keys = new TreeMap<>();
  private @Nullable String authorization;

  synchronized void requireBasic(String user, String password) {
    var pair = (user + ":" + password).getBytes(UTF_8);
    authorization = "Basic " + Base64.getEncoder().encodeToString(pair);
  }

  synchronized void requireNothing() {
    authorization = null;
  }

  synchronized boolean admits(Headers headers) {
    return admitsUser(headers) || keys.containsValue(headers.getFirst("X-API-Key"));
  }

  synchronized boolean admitsUser(Headers headers) {
    return authorization == null || authorization.equals(headers.getFirst("Authorization"));
  }

  synchronized String createKey(String label) {
    var key = UUID.randomUUID().toString();
    if (keys.putIfAbsent(label, key) != null) throw new Refusal(Code.LABEL_TAKEN, "label in use");
    return key;
  }

  /** Returns the label. */
  synchronized String deleteKey(String label) {
    if (keys.remove(label) == null) throw new Refusal(Code.NOT_FOUND, "no such label");
    return label;
  }

  synchronized void revokeKeys() {
    keys.clear();
  }

  synchronized List<String> labels() {
    return List.copyOf(keys.keySet());
  }
}

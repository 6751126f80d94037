package io.migslot.placement.fabric.http;

import io.migslot.core.Text;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * Makes a peer's text safe to show. Servers and proxies sometimes repeat what they were sent, so it
 * remembers the secrets used most recently. Thread-safe.
 */
public final class Redactor {
  private static final int MAX_SECRETS = 64;
  private static final int MAX_QUOTE = 200;

  private final SequencedSet<String> secrets = new LinkedHashSet<>();

  /** Call it for each session token or key that the peer hands out. */
  public synchronized void hide(String secret) {
    if (secret.isEmpty()) return;
    secrets.addLast(secret);
    if (secrets.size() > MAX_SECRETS) secrets.removeFirst();
  }

  /** One short line, with {@code ***} for each secret. */
  public synchronized String quote(String text) {
    // Longest first: hiding a user name that is part of the password would uncover the rest.
    var longestFirst = Comparator.comparingInt(String::length).reversed();
    for (var secret : secrets.stream().sorted(longestFirst).toList()) {
      text = text.replace(secret, "***");
    }
    return Text.line(text, MAX_QUOTE);
  }
}

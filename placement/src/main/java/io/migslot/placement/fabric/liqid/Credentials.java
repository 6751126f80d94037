package io.migslot.placement.fabric.liqid;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** HTTP Basic credentials as they were on disk for one request, or none. */
final class Credentials {
  private static final int MAX_FILE = 4096;
  private static final int MAX_QUOTE = 200;

  private final @Nullable String token;
  private final List<String> secrets;

  private Credentials(@Nullable String token, List<String> secrets) {
    this.token = token;
    this.secrets = secrets;
  }

  static Credentials read(@Nullable Path dir) throws IOException {
    if (dir == null) return new Credentials(null, List.of());
    var user = value(dir.resolve("username"));
    var password = value(dir.resolve("password"));
    if (user.contains(":")) throw new IOException("a Basic user name cannot hold a colon");
    var token = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    // Longest first: hiding a user name that is part of the password would uncover the rest.
    var longestFirst = Comparator.comparingInt(String::length).reversed();
    return new Credentials(token, Stream.of(token, password, user).sorted(longestFirst).toList());
  }

  void addTo(HttpRequest.Builder request) {
    if (token != null) request.header("Authorization", "Basic " + token);
  }

  /** Makes a peer's text safe to show. Servers and proxies sometimes repeat what they were sent. */
  String quote(String text) {
    for (var secret : secrets) text = text.replace(secret, "***");
    return Failures.line(text, MAX_QUOTE);
  }

  private static String value(Path file) throws IOException {
    try (var in = Files.newInputStream(file)) {
      var bytes = in.readNBytes(MAX_FILE + 1);
      // A Secret made from a file usually ends in a line break that nobody meant.
      var value = new String(bytes, UTF_8).replaceFirst("\r?\n\\z", "");
      if (value.isEmpty() || bytes.length > MAX_FILE) {
        throw new IOException(file + " must hold 1 to " + MAX_FILE + " bytes");
      }
      return value;
    }
  }
}

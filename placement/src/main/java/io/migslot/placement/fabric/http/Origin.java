package io.migslot.placement.fabric.http;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** The scheme, host and port of a fabric: the only place to which its credentials may go. */
public final class Origin {
  private final URI root;

  private Origin(URI root) {
    this.root = root;
  }

  /**
   * Bind the URL as a string and call this outside Spring's binder, whose report of a failure
   * quotes the value. This method never does, since a URL may hold a password.
   *
   * @param setting named in the error
   * @throws IllegalArgumentException unless the URL is only http or https, a host and a port
   */
  public static Origin parse(String setting, String url) {
    return uri(url)
        .filter(Origin::isOrigin)
        .map(uri -> new Origin(uri.resolve("/")))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    setting
                        + " must be only http or https, a host and a port, as in"
                        + " https://fabric:8443; credentials go in their own folder"));
  }

  public boolean https() {
    return root.getScheme().equals("https");
  }

  /** For a path of our own making. A peer's goes through {@link #link}. */
  public URI resolve(String path) {
    return root.resolve(path);
  }

  /** A link from the peer, absolute or from the root. Empty if malformed or leading elsewhere. */
  public Optional<URI> link(String href) {
    return uri(href)
        .filter(uri -> uri.isAbsolute() || href.startsWith("/"))
        .map(root::resolve)
        .filter(this::holds);
  }

  boolean holds(URI uri) {
    return root.getScheme().equalsIgnoreCase(uri.getScheme())
        && root.getHost().equalsIgnoreCase(uri.getHost())
        && port(root) == port(uri)
        && uri.getRawUserInfo() == null;
  }

  @Override
  public String toString() {
    return root.getScheme() + "://" + root.getRawAuthority();
  }

  private static boolean isOrigin(URI uri) {
    return ("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))
        && uri.getHost() != null
        && uri.getPort() <= 65_535
        && uri.getRawUserInfo() == null
        && uri.getRawPath().length() <= 1
        && uri.getRawQuery() == null
        && uri.getRawFragment() == null;
  }

  private static Optional<URI> uri(String text) {
    try {
      return Optional.of(new URI(text));
    } catch (URISyntaxException _) {
      return Optional.empty();
    }
  }

  private static int port(URI uri) {
    if (uri.getPort() >= 0) return uri.getPort();
    return uri.getScheme().equalsIgnoreCase("https") ? 443 : 80;
  }
}

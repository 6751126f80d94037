package io.migslot.placement.fabric.liqid;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one Director.
 *
 * @param url scheme, host and port only
 * @param fabricId if set, nothing is read or changed while the Director has another fabric selected
 * @param credentialsDir holds the files {@code username} and {@code password}, which are read at
 *     each request; null if the Director asks for none
 * @param requestTimeout for one request, its body included
 * @param commitTimeout for a reprogram or any command that answers 202, and again for the inventory
 *     to show the result
 * @param stepPause the least time between two writes; old Directors are said to need 1 to 2 s
 */
public record LiqidSettings(
    URI url,
    @Nullable Integer fabricId,
    @Nullable Path credentialsDir,
    Duration requestTimeout,
    Duration commitTimeout,
    Duration stepPause) {
  public LiqidSettings {
    // The URL is not quoted: it may hold a password.
    if (url.getHost() == null
        || url.getPort() > 65_535
        || !("http".equals(url.getScheme()) || "https".equals(url.getScheme()))
        || url.getRawUserInfo() != null
        || url.getRawPath().length() > 1
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      throw new IllegalArgumentException(
          "the Liqid URL must be only http or https, a host and a port, as in http://director:8080; credentials go in their own folder");
    }
    if (!requestTimeout.isPositive() || !commitTimeout.isPositive() || stepPause.isNegative()) {
      throw new IllegalArgumentException(
          "Liqid timeouts must be positive and the pause not negative: request %s, commit %s, pause %s"
              .formatted(requestTimeout, commitTimeout, stepPause));
    }
  }
}

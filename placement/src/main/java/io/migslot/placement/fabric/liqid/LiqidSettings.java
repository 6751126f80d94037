package io.migslot.placement.fabric.liqid;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How to reach one Director. {@link LiqidFabric} checks the values: a failure while Spring binds
 * them would be reported with the URL, which may hold a password.
 *
 * @param url scheme, host and port only
 * @param fabricId if set, nothing is read or changed while the Director has another fabric selected
 * @param credentialsDir holds the files {@code username} and {@code password}, or {@code api-key},
 *     which are read at each request; null if the Director asks for none
 * @param keyLabel of the key that {@link Auth#API_KEY} creates; null to make one from the host name
 * @param caFile a PEM bundle to trust in place of the JDK's authorities
 * @param systemPool whether GPUs that are in no group may be borrowed
 * @param requestTimeout for one request, its body included
 * @param commitTimeout for a commit or any command that answers 202, and again for the inventory to
 *     show the result
 * @param stepPause the least time between two writes; old Directors are said to need 1 to 2 s
 */
@ConfigurationProperties(LiqidSettings.PREFIX)
public record LiqidSettings(
    String url,
    @Nullable Integer fabricId,
    @Nullable String credentialsDir,
    @DefaultValue("basic") Auth auth,
    @Nullable String keyLabel,
    @Nullable String caFile,
    @DefaultValue("false") boolean systemPool,
    @DefaultValue("60s") Duration requestTimeout,
    @DefaultValue("5m") Duration commitTimeout,
    @DefaultValue("0s") Duration stepPause) {
  static final String PREFIX = "migslot.fabric.liqid";

  /** What is done with the user name and password. */
  public enum Auth {
    /** They go with every request. */
    BASIC,
    /** They are traded for a key of this process's own. */
    API_KEY
  }

  void check() {
    require(requestTimeout.isPositive(), "request-timeout must be positive, such as 60s");
    require(commitTimeout.isPositive(), "commit-timeout must be positive, such as 5m");
    require(!stepPause.isNegative(), "step-pause must not be negative");
    require(
        auth == Auth.BASIC || credentialsDir != null,
        "credentials-dir must be set when auth is api-key");
  }

  static void require(boolean holds, String problem) {
    if (!holds) throw new IllegalArgumentException(PREFIX + "." + problem);
  }

  @Override
  public String toString() {
    return PREFIX;
  }
}

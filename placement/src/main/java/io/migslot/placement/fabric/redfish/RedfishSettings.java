package io.migslot.placement.fabric.redfish;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How to reach one Redfish service. {@link RedfishFabric} checks the values: when a constructor
 * throws, Spring's binder prints the last value it bound, which may be a URL with a password.
 *
 * @param url scheme, host and port only
 * @param credentialsDir holds the files {@code username} and {@code password}, which are read at
 *     each request; null if the service asks for none
 * @param caFile a PEM bundle to trust in place of the JDK's authorities
 * @param requestTimeout for one request, its body included
 * @param inventoryTimeout for all the requests of one inventory
 * @param commitTimeout for a task, and again for the block to show the result; an unanswered action
 *     that shows no sign for this long is taken to be lost
 * @param models PCI device ids by a processor's Model text
 */
@ConfigurationProperties(RedfishSettings.PREFIX)
public record RedfishSettings(
    String url,
    @Nullable String credentialsDir,
    @Nullable String caFile,
    @DefaultValue("session") Auth auth,
    @DefaultValue("60s") Duration requestTimeout,
    @DefaultValue("2m") Duration inventoryTimeout,
    @DefaultValue("5m") Duration commitTimeout,
    @DefaultValue Map<String, String> models) {
  static final String PREFIX = "migslot.fabric.redfish";

  /** How the credentials are presented. */
  public enum Auth {
    SESSION,
    BASIC
  }

  void checkTimeouts() {
    positive("request-timeout", requestTimeout);
    positive("inventory-timeout", inventoryTimeout);
    positive("commit-timeout", commitTimeout);
  }

  /** Leaves out the URL, which may hold a password. */
  @Override
  public String toString() {
    return PREFIX;
  }

  private static void positive(String setting, Duration value) {
    if (!value.isPositive() || value.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException(
          PREFIX + "." + setting + " must be positive and at most a day, such as 30s");
    }
  }
}

package io.migslot.placement;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Placement's settings.
 *
 * @param namespace where the executors' Leases live
 * @param bindTimeout must be shorter than the scheduler's {@code httpTimeout} for the extender
 */
@ConfigurationProperties("migslot")
record PlacementSettings(
    @DefaultValue("migslot-system") String namespace,
    @DefaultValue("9m") Duration bindTimeout,
    @DefaultValue Fabric fabric) {
  PlacementSettings {
    positive("migslot.bind-timeout", bindTimeout);
  }

  record Fabric(
      @DefaultValue("10s") Duration poll,
      @DefaultValue("5m") Duration arrivalTimeout,
      @Nullable String catalogue,
      @DefaultValue Liqid liqid) {
    Fabric {
      positive("migslot.fabric.poll", poll);
      positive("migslot.fabric.arrival-timeout", arrivalTimeout);
    }
  }

  record Liqid(
      @Nullable URI url,
      @Nullable Integer fabricId,
      @Nullable String credentialsDir,
      @DefaultValue("60s") Duration requestTimeout,
      @DefaultValue("5m") Duration commitTimeout,
      @DefaultValue("0s") Duration stepPause) {}

  private static void positive(String setting, Duration value) {
    if (!value.isPositive())
      throw new IllegalArgumentException(setting + " must be positive, such as 30s");
  }
}

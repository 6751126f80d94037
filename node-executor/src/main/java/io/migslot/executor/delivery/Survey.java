package io.migslot.executor.delivery;

import io.migslot.core.Text;
import io.migslot.executor.driver.DriverException;
import io.migslot.executor.driver.DriverFinder;
import io.migslot.executor.driver.Root;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the host's set-up, which the GPU Operator changes long after we start. Thread-safe. */
final class Survey {
  private static final Logger LOG = LoggerFactory.getLogger(Survey.class);

  /** Spares the host a walk over its processes for each pass of each GPU. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  sealed interface Finding {}

  record Works(Plan plan, List<String> hook, List<String> specFolders) implements Finding {}

  record Blocked(String why) implements Finding {}

  private final Strategy wanted;
  private final Root host;
  private final Supplier<String> runtimeName;
  private final InstantSource clock;
  private volatile Finding latest = new Blocked("the node executor is starting");

  // Guarded by this.
  private Instant madeAt = Instant.EPOCH;

  Survey(Strategy wanted, Root host, Supplier<String> runtimeName, InstantSource clock) {
    this.wanted = wanted;
    this.host = host;
    this.runtimeName = runtimeName;
    this.clock = clock;
  }

  /** Never waits. */
  Finding latest() {
    return latest;
  }

  synchronized Finding current() {
    var now = clock.instant();
    if (Duration.between(madeAt, now).abs().compareTo(FRESH) < 0) return latest;
    var found = look();
    if (!found.equals(latest)) {
      switch (found) {
        case Works(var plan, _, _) ->
            LOG.info("delivering devices by {}: {}", plan.strategy().label(), plan.reason());
        case Blocked(var why) -> LOG.warn("no device can be delivered: {}", why);
      }
    }
    madeAt = now;
    latest = found;
    return found;
  }

  private Finding look() {
    try {
      var runtime = ContainerRuntime.of(runtimeName.get(), host);
      var toolkit = Toolkit.find(host, runtime);
      if (wanted == Strategy.AUTO
          && toolkit.isEmpty()
          && host.read(DriverFinder.OPERATOR_REPORT).isPresent()) {
        return new Blocked(
            "the GPU Operator has not installed the NVIDIA Container Toolkit; wait for its toolkit pod, or set migslot.delivery");
      }
      var plan = Plan.choose(wanted, runtime, toolkit);
      return new Works(
          plan,
          toolkit.map(Toolkit::hook).orElse(List.of()),
          plan.strategy() == Strategy.CDI ? runtime.specFolders() : List.of());
    } catch (DeliveryException | DriverException e) {
      return new Blocked(Text.line(e.getMessage(), 400));
    }
  }
}

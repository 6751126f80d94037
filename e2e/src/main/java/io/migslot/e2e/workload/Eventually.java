package io.migslot.e2e.workload;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits on conditions. The deadline only ends a failed run: it is no claim about speed. */
public final class Eventually {
  private Eventually() {}

  /** Far below the scheduler's own retry of a refused pod, which comes after five minutes. */
  public static ConditionFactory eventually(String what) {
    return Awaitility.await(what)
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  /** For what must not happen: fails as soon as the assertion does, over several passes of ours. */
  public static void stays(Runnable assertion) {
    long end = System.nanoTime() + Duration.ofSeconds(3).toNanos();
    eventually("the watch to end")
        .until(
            () -> {
              assertion.run();
              return System.nanoTime() - end > 0;
            });
  }
}

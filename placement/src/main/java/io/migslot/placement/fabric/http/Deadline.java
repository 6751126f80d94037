package io.migslot.placement.fabric.http;

import java.time.Duration;

/** A moment on the monotonic clock. */
public final class Deadline {
  private static final long FIRST_PAUSE = Duration.ofMillis(20).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(1).toNanos();

  private final long start = System.nanoTime();
  private final Duration length;

  public Deadline(Duration length) {
    this.length = length;
  }

  /** The time left, or the limit if that is shorter. */
  public Duration left(Duration limit) {
    var left = length.minusNanos(System.nanoTime() - start);
    return left.compareTo(limit) < 0 ? left : limit;
  }

  /** Pauses between polls, longer as time goes by. False once there is no time for another. */
  public boolean backOff() {
    var pause = Math.clamp(System.nanoTime() - start, FIRST_PAUSE, LONGEST_PAUSE);
    return sleep(left(Duration.ofNanos(pause))) && left(length).isPositive();
  }

  /** Returns early if interrupted, with the flag still set. */
  public void await() {
    sleep(left(length));
  }

  private static boolean sleep(Duration time) {
    try {
      Thread.sleep(time);
      return true;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}

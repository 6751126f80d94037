package io.migslot.core.control;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Lets threads wait for "something changed" without missing a change that came while they looked.
 */
public final class Signal {
  private long count;

  public synchronized void raise() {
    count++;
    notifyAll();
  }

  /** Take this before looking, and pass it to {@link #await} afterwards. */
  public synchronized long mark() {
    return count;
  }

  /** Returns when raised since the mark, or after the limit. */
  public synchronized void await(long mark, Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (count == mark) {
      long left = deadline - System.nanoTime();
      if (left <= 0) return;
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }
}

package io.migslot.e2e.fabric.redfish;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Stops one action on its way, so that its sender can be killed or time out at an exact step. */
public final class Hold {
  private final CountDownLatch arrived = new CountDownLatch(1);
  private final CompletableFuture<Boolean> proceed = new CompletableFuture<>();

  Hold() {}

  /** Returns once an action has arrived, and throws if none does in time. */
  public void awaitCaller(Duration deadline) throws InterruptedException {
    if (!arrived.await(deadline.toNanos(), TimeUnit.NANOSECONDS)) {
      throw new IllegalStateException("no action reached the hold within " + deadline);
    }
  }

  /** Lets the action go on, even if its sender has died. */
  public void release() {
    proceed.complete(true);
  }

  /** Closes the action's connection. One held before its effect never has any. */
  public void drop() {
    proceed.complete(false);
  }

  boolean pass() {
    arrived.countDown();
    return proceed.join();
  }
}

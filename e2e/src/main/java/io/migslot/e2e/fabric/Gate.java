package io.migslot.e2e.fabric;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Holds one request, so that its sender can be killed at an exact step. Release or drop it before
 * the sender restarts: an edit that opens after its sender has recovered belongs to nobody.
 */
public final class Gate {
  private final CountDownLatch arrived = new CountDownLatch(1);
  private final CompletableFuture<Boolean> proceed = new CompletableFuture<>();

  Gate() {}

  /** Whether a request is held here now. */
  public boolean waiting() {
    return arrived.getCount() == 0 && !proceed.isDone();
  }

  /** Returns once a request has arrived, and throws if none does in time. */
  public void awaitCaller(Duration deadline) throws InterruptedException {
    if (!arrived.await(deadline.toNanos(), TimeUnit.NANOSECONDS)) {
      throw new IllegalStateException("no request reached the gate within " + deadline);
    }
  }

  /** Lets the request go on, even if its sender has died. */
  public void release() {
    proceed.complete(true);
  }

  /** Closes the request's connection. One held before its effect never has any. */
  public void drop() {
    proceed.complete(false);
  }

  /** Holds without a thread: the work runs in whichever releases or drops the gate. */
  <T> CompletableFuture<T> then(Function<Boolean, T> work) {
    var result = proceed.thenApply(work);
    arrived.countDown();
    return result;
  }

  boolean pass() {
    arrived.countDown();
    return proceed.join();
  }
}

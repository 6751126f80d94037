package io.migslot.e2e.fabric;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.migslot.e2e.fabric.Refusal.Code;
import io.migslot.e2e.fabric.SimLiqid.Commit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** Carries out writes one at a time, and logs each as it ends: with a refusal, or without. */
final class Worker {
  private final Writes writes;
  private final Switches switches;
  private final List<String> log = new ArrayList<>();

  Worker(Writes writes, Switches switches) {
    this.writes = writes;
    this.switches = switches;
  }

  CompletableFuture<Optional<Refusal>> run(String call, JsonNode body) {
    return completedFuture(logged(call, body, () -> writes.apply(call, body)));
  }

  synchronized CompletableFuture<Optional<Refusal>> commit(
      String call, boolean ofMachine, JsonNode body) {
    Runnable unlock;
    try {
      unlock = writes.beginCommit(ofMachine, body);
    } catch (Refusal _) {
      // It is refused again, and logged.
      return run(call, body);
    }
    boolean works = switches.commit != Commit.ACCEPTED_THEN_FAILURE;
    var slow = switches.takeSlowCommit();
    return slow == null
        ? completedFuture(finish(call, body, unlock, works))
        : slow.then(released -> finish(call, body, unlock, released && works));
  }

  synchronized List<String> log() {
    return List.copyOf(log);
  }

  synchronized void clear() {
    log.clear();
  }

  private Optional<Refusal> finish(String call, JsonNode body, Runnable unlock, boolean works) {
    return logged(
        call,
        body,
        () -> {
          unlock.run();
          if (!works) throw new Refusal(Code.COMMIT_FAILED, "the commit failed");
          writes.apply(call, body);
        });
  }

  private synchronized Optional<Refusal> logged(String call, JsonNode body, Runnable effect) {
    var line = call + Writes.subjects(body) + ": ";
    try {
      effect.run();
    } catch (Refusal refusal) {
      log.add(line + "refused, " + refusal.getMessage());
      return Optional.of(refusal);
    } catch (RuntimeException e) {
      // The server would swallow a fault in the hosts' hot-plug.
      log.add(line + "broke, " + e);
      throw e;
    }
    log.add(line + "ok");
    return Optional.empty();
  }
}

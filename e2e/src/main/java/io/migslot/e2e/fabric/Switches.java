package io.migslot.e2e.fabric;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Serials;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Set by a scenario's thread through {@link SimLiqid}, and read by the server's. */
final class Switches {
  volatile Errors errors = Errors.STATUS_WITH_ENVELOPE;
  volatile Commit commit = Commit.IMMEDIATE;
  volatile Serials serials = Serials.REAL;
  volatile boolean groupListsFreeOnly;
  volatile boolean stagedVisible;
  volatile boolean everyWriteAccepted;
  volatile boolean down;

  private final Set<Step> lostReplies = ConcurrentHashMap.newKeySet();
  private final Set<Step> revocations = ConcurrentHashMap.newKeySet();
  private final Queue<Gate> slowCommits = new ConcurrentLinkedQueue<>();
  private final Map<Point, Gate> armed = new ConcurrentHashMap<>();
  private final List<Gate> gates = new CopyOnWriteArrayList<>();

  void loseReplyAfter(Step step) {
    lostReplies.add(step);
  }

  void revokeKeysAfter(Step step) {
    revocations.add(step);
  }

  boolean revokesKeys(Step step) {
    return revocations.remove(step);
  }

  Gate slowCommit() {
    var gate = new Gate();
    gates.add(gate);
    slowCommits.add(gate);
    return gate;
  }

  @Nullable Gate takeSlowCommit() {
    return slowCommits.poll();
  }

  Gate hold(Step step, When when) {
    var gate = new Gate();
    if (armed.putIfAbsent(new Point(step, when), gate) != null) {
      throw new IllegalStateException("a gate already stands " + when + " " + step);
    }
    gates.add(gate);
    return gate;
  }

  /** Blocks at a gate. False means that the request ends here, unanswered. */
  boolean pass(Step step, When when) {
    var gate = armed.remove(new Point(step, when));
    boolean lost = when == When.AFTER && lostReplies.remove(step);
    return (gate == null || gate.pass()) && !lost;
  }

  void reset() {
    errors = Errors.STATUS_WITH_ENVELOPE;
    commit = Commit.IMMEDIATE;
    serials = Serials.REAL;
    groupListsFreeOnly = false;
    stagedVisible = false;
    everyWriteAccepted = false;
    down = false;
    lostReplies.clear();
    revocations.clear();
    slowCommits.clear();
    armed.clear();
    gates.forEach(Gate::drop);
    gates.clear();
  }

  private record Point(Step step, When when) {}
}

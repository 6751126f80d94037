package io.migslot.e2e.fabric;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Serials;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Set by a scenario's thread through {@link SimLiqid}, and read by the server's. */
final class Switches {
  volatile Errors errors = Errors.STATUS_WITH_ENVELOPE;
  volatile Commit commit = Commit.IMMEDIATE;
  volatile Serials serials = Serials.REAL;
  volatile boolean groupListsFreeOnly;
  volatile boolean stagedVisible;
  volatile boolean down;
  volatile boolean hostNeverSees;

  private final Set<Step> lostReplies = ConcurrentHashMap.newKeySet();
  private final Map<Point, Gate> armed = new ConcurrentHashMap<>();
  private final List<Gate> gates = new CopyOnWriteArrayList<>();

  void loseReplyAfter(Step step) {
    lostReplies.add(step);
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
    down = false;
    hostNeverSees = false;
    lostReplies.clear();
    armed.clear();
    gates.forEach(Gate::drop);
    gates.clear();
  }

  private record Point(Step step, When when) {}
}

package io.migslot.e2e.fabric.redfish;

import io.migslot.e2e.fabric.redfish.SimRedfish.Completion;
import io.migslot.e2e.fabric.redfish.SimRedfish.Etags;
import io.migslot.e2e.fabric.redfish.SimRedfish.TaskEnd;
import io.migslot.e2e.fabric.redfish.SimRedfish.When;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Set by a scenario's thread through {@link SimRedfish}, and read by the server's. */
final class Switches {
  volatile Completion completion = Completion.NO_CONTENT;
  volatile TaskEnd taskEnd = TaskEnd.COMPLETED;
  volatile Etags etags = Etags.STRONG;
  volatile int pageSize = Integer.MAX_VALUE;
  volatile int sessionLimit = Integer.MAX_VALUE;
  volatile int retryAfter;
  volatile boolean tasksPaused;
  volatile boolean composingHidden;
  volatile boolean pcieFunctions = true;
  volatile boolean down;

  private final Map<When, Hold> armed = new ConcurrentHashMap<>();
  private final List<Hold> holds = new CopyOnWriteArrayList<>();

  Hold hold(When when) {
    var hold = new Hold();
    if (armed.putIfAbsent(when, hold) != null) {
      throw new IllegalStateException("a hold already stands " + when + " the next action");
    }
    holds.add(hold);
    return hold;
  }

  /** Blocks at a hold. False means that the request ends here, unanswered. */
  boolean pass(When when) {
    var hold = armed.remove(when);
    return hold == null || hold.pass();
  }

  void reset() {
    completion = Completion.NO_CONTENT;
    taskEnd = TaskEnd.COMPLETED;
    etags = Etags.STRONG;
    pageSize = Integer.MAX_VALUE;
    sessionLimit = Integer.MAX_VALUE;
    retryAfter = 0;
    tasksPaused = false;
    composingHidden = false;
    pcieFunctions = true;
    down = false;
    armed.clear();
    holds.forEach(Hold::drop);
    holds.clear();
  }
}

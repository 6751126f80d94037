package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.Fabric.Journal;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.Set;

/**
 * Whether an open edit may be ours: the journal, unless this process knows better. A failed journal
 * write can leave it set with no edit of ours open, and acting on that could cancel someone else's.
 */
final class EditClaim {
  private final String deviceId;
  private final Journal journal;
  private final Set<String> overstated;

  /** The set outlives the attempt, and holds the devices whose last journal write failed. */
  EditClaim(String deviceId, Journal journal, Set<String> overstated) {
    this.deviceId = deviceId;
    this.journal = journal;
    this.overstated = overstated;
  }

  boolean held() {
    if (overstated.contains(deviceId)) {
      release();
      return false;
    }
    try {
      return journal.edit() != null;
    } catch (RuntimeException e) {
      throw Failures.of(Kind.UNAVAILABLE, "cannot read the journal of GPU " + deviceId, e);
    }
  }

  /** Only while no edit of ours is open. */
  void take() {
    write(true);
  }

  void release() {
    write(false);
  }

  private void write(boolean open) {
    try {
      journal.edit(open ? "machine" : null);
      overstated.remove(deviceId);
    } catch (RuntimeException e) {
      overstated.add(deviceId);
      throw Failures.of(Kind.UNAVAILABLE, "cannot write the journal of GPU " + deviceId, e);
    }
  }
}

package io.migslot.placement.planner;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Orders choices: attach least, then meet the pod's preferences, then wait least, then keep most
 * room, then destroy least.
 *
 * @param unmet the weight of the preferences that are not met
 * @param work the slowest step
 * @param roomLost see {@link Headroom}
 */
public record Cost(int attaches, int unmet, Work work, int roomLost, int destroys) {
  static final Cost NONE = new Cost(0, 0, Work.KEPT, 0, 0);
  static final Comparator<Cost> ORDER =
      Comparator.comparingInt(Cost::attaches)
          .thenComparingInt(Cost::unmet)
          .thenComparingInt(cost -> cost.work().rank())
          .thenComparingInt(Cost::roomLost)
          .thenComparingInt(Cost::destroys);

  static Cost of(Work work, int unmet, int roomLost, int destroys) {
    return new Cost(work == Work.ATTACHED ? 1 : 0, unmet, work, roomLost, destroys);
  }

  Cost plus(Cost other) {
    return new Cost(
        attaches + other.attaches,
        unmet + other.unmet,
        Collections.max(List.of(work, other.work)),
        roomLost + other.roomLost,
        destroys + other.destroys);
  }
}

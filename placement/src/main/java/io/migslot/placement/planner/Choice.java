package io.migslot.placement.planner;

import io.migslot.core.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * What to do with a pod, over all the nodes that it may use.
 *
 * @param cheapest the equally good placements, in node order; empty if the pod must wait
 */
public record Choice(List<Decision.Place> cheapest, Map<String, Decision.Wait> refusals) {
  /** The best placement, or else the most telling reason to wait. */
  public Decision decision() {
    if (!cheapest.isEmpty()) return cheapest.getFirst();
    return refusals.values().stream()
        .min(Comparator.comparing(Decision.Wait::reason))
        .orElse(new Decision.Wait(Reason.NODE_CHANGED, "placement knows none of the nodes"));
  }
}

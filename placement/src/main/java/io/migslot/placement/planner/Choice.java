package io.migslot.placement.planner;

import java.util.List;
import java.util.Map;

/**
 * What to do with a pod, over all the nodes that it may use.
 *
 * @param decision the best placement, or else the most telling reason to wait
 * @param cheapest the equally good placements, in node order; empty if the pod must wait
 */
public record Choice(
    Decision decision, List<Decision.Place> cheapest, Map<String, Decision.Wait> refusals) {}

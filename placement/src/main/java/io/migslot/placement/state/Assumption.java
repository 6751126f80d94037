package io.migslot.placement.state;

import io.migslot.core.control.PodRef;
import io.migslot.placement.planner.Decision;
import java.time.Instant;
import java.util.Map;

/** A placement that counts as taken although the ledger, or the pod, does not show it yet. */
record Assumption(PodRef pod, Decision.Place place, Map<String, Integer> counts, Instant expires) {}

package io.migslot.placement.operator;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.migslot.core.OperatorLabels;
import io.migslot.core.Text;
import io.migslot.core.control.Conflicts;
import io.migslot.placement.planner.NodeView;
import io.migslot.placement.report.Events;
import io.migslot.placement.state.ClusterState;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Keeps the Operator's components off managed nodes, and its monitors out of a GPU's way. */
public final class NodeLabeller implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeLabeller.class);
  private static final Duration TICK = Duration.ofMillis(500);

  private final KubernetesClient client;
  private final ClusterState cluster;
  private final Events events;
  private final InstantSource clock;
  private final PausePlan plan;
  private Set<String> paused = Set.of();
  private boolean closed;

  public NodeLabeller(
      KubernetesClient client, ClusterState cluster, Events events, InstantSource clock) {
    this.client = client;
    this.cluster = cluster;
    this.events = events;
    this.clock = clock;
    plan = new PausePlan(cluster.monitors());
  }

  public synchronized Duration pass() {
    if (closed) return TICK;
    paused = plan.nodes(cluster.gpus().list(), clock.instant());
    for (var node : cluster.nodes().list()) {
      pause(node, paused.contains(node.getMetadata().getName()));
      var labels = node.getMetadata().getLabels();
      var keepOff = OperatorLabels.toKeepOff(labels);
      if (NodeView.managed(labels) && !keepOff.isEmpty()) label(node, keepOff);
    }
    return TICK;
  }

  private void pause(Node node, boolean pause) {
    var labels = node.getMetadata().getLabels();
    var changes = pause ? OperatorLabels.toPause(labels) : OperatorLabels.toRestore(labels);
    if (changes.isEmpty() || !label(node, changes)) return;
    var which = String.join(", ", new TreeSet<>(changes.keySet()));
    events.about(
        node,
        false,
        pause ? "MonitorsPaused" : "MonitorsRestored",
        pause ? "a GPU is held open, so these are paused: " + which : "restored " + which);
  }

  /** By compare-and-swap, so that a value which someone else has just set is not overwritten. */
  private boolean label(Node node, Map<String, String> changes) {
    var patch =
        Map.of(
            "metadata",
            Map.of("resourceVersion", node.getMetadata().getResourceVersion(), "labels", changes));
    var name = node.getMetadata().getName();
    try {
      cluster
          .nodes()
          .wrote(
              client
                  .nodes()
                  .resource(node)
                  .patch(
                      PatchContext.of(PatchType.JSON_MERGE),
                      JsonMapper.shared().writeValueAsString(patch)));
      return true;
    } catch (KubernetesClientException e) {
      // One node that cannot be patched must not leave another's monitors paused.
      if (!Conflicts.lost(e)) LOG.warn("label node {}: {}", name, Text.line(e.getMessage(), 300));
      return false;
    }
  }

  /** There may be no successor, and our scheduler may have given up the Lease already. */
  @Override
  public synchronized void close() {
    closed = true;
    paused.forEach(name -> cluster.nodes().get(name).ifPresent(node -> pause(node, false)));
  }
}

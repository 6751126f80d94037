package io.migslot.executor.gpu;

import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.migslot.core.Names;
import io.migslot.core.crd.GpuStatus;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells placement, through a Lease, that this node's executor is alive, and whether it serves. */
final class Heartbeat {
  private static final Duration INTERVAL = Duration.ofSeconds(5);
  private static final int VALID_SECONDS = 20;

  private final KubernetesClient client;
  private final String namespace;
  private final String node;
  private final InstantSource clock;

  Heartbeat(KubernetesClient client, String namespace, String node, InstantSource clock) {
    this.client = client;
    this.namespace = namespace;
    this.node = node;
    this.clock = clock;
  }

  Duration renew(GpuStatus.@Nullable Fault standby) {
    var lease =
        new LeaseBuilder()
            .withNewMetadata()
            .withNamespace(namespace)
            .withName(Names.executorLease(node))
            .withAnnotations(
                standby == null
                    ? Map.of()
                    : Map.of(
                        Names.STANDBY, standby.reason(), Names.STANDBY_MESSAGE, standby.message()))
            .endMetadata()
            .withNewSpec()
            .withHolderIdentity(node)
            .withLeaseDurationSeconds(VALID_SECONDS)
            .withRenewTime(clock.instant().atZone(ZoneOffset.UTC))
            .endSpec()
            .build();
    client.resource(lease).fieldManager("migslot-node-executor").forceConflicts().serverSideApply();
    return INTERVAL;
  }
}

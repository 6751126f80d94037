package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.NODE_EXECUTOR;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Eventually.stays;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import io.migslot.core.Names;
import io.migslot.core.Reason;
import io.migslot.core.request.DeviceLabels;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.workload.PodHandle;
import io.migslot.e2e.workload.Workload;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** migslot beside other plugins, schedulers, quotas and queues. */
class MixedClusterIT extends Scenario {
  @BeforeEach
  void onOneA100() {
    given(ONE_A100);
  }

  @Test
  void anUnmanagedNodesStaticInstanceIsUsedAndNeverOverbooked() throws Exception {
    var product = "NVIDIA-A30-MIG-1g.6gb";
    cluster.kill(NODE_EXECUTOR, B);
    editNode(
        B,
        node ->
            node.editMetadata()
                .removeFromLabels(Names.MANAGED)
                .addToLabels(DeviceLabels.PRODUCT, product)
                .endMetadata());
    try {
      oneDeviceServesOnePodAtATime(
          B,
          GPU,
          "static-device",
          () -> nameless().product(product).container("main", GPU, 1, IDLE));
      assertThat(driver.log()).isEmpty();
    } finally {
      editNode(
          B,
          node ->
              node.editMetadata()
                  .addToLabels(Names.MANAGED, "true")
                  .removeFromLabels(DeviceLabels.PRODUCT)
                  .endMetadata());
    }
  }

  @Test
  void anotherNvidiaResourceIsCountedBesideAnInstance() throws Exception {
    var hostdev = "nvidia.com/hostdev";

    oneDeviceServesOnePodAtATime(
        A,
        hostdev,
        "void",
        () ->
            nameless()
                .container("main", hostdev, 1, IDLE)
                .container("gpu", "nvidia.com/mig-1g.5gb", 1, IDLE));
  }

  @Test
  void anIgnoredPodAndAnotherSchedulersPodStayOffManagedNodes() {
    run(named("ours").requesting("1g.5gb", IDLE));
    var ignored =
        named("ignored")
            .requesting("1g.5gb", IDLE)
            .edit(pod -> pod.editMetadata().addToLabels(Names.IGNORE, "true").endMetadata());
    var other =
        named("other")
            .requesting("1g.5gb", IDLE)
            .edit(pod -> pod.editSpec().withSchedulerName("volcano").endSpec());

    for (var workload : List.of(ignored, other)) {
      assertThat(apply(client.getKubernetesSerialization().asYaml(workload.build())).err())
          .contains("Warning: migslot will not cut");
    }

    eventually("the default scheduler's verdict")
        .untilAsserted(
            () ->
                assertThat(PodHandle.of(cluster, "ignored").get().getStatus().getConditions())
                    .anyMatch(
                        condition ->
                            condition
                                .getMessage()
                                .contains("2 node(s) didn't match Pod's node affinity")));
    var spec = PodHandle.of(cluster, "other").get().getSpec();
    assertThat(spec.getSchedulerName()).isEqualTo("volcano");
    assertThat(spec.getAffinity())
        .isEqualTo(PodHandle.of(cluster, "ignored").get().getSpec().getAffinity());
  }

  @Test
  void dryRunsAndPodsOverQuotaTouchNothing() {
    given(Fleet.DEFAULT);
    var small = "requests.nvidia.com/mig-1g.5gb";
    var quota =
        client.resource(
            new ResourceQuotaBuilder()
                .withNewMetadata()
                .withNamespace("default")
                .withName("gpus")
                .endMetadata()
                .withNewSpec()
                .addToHard("requests." + GPU, new Quantity("0"))
                .addToHard(small, new Quantity("1"))
                .endSpec()
                .build());
    for (int i = 0; i < 100; i++) {
      assertThat(
              client
                  .resource(nameless().selecting("7g.40gb", IDLE).build())
                  .dryRun()
                  .create()
                  .getSpec()
                  .getSchedulerName())
          .isEqualTo(Names.SCHEDULER);
    }
    quota.create();
    try {
      eventually("the quota to bite")
          .untilAsserted(
              () ->
                  assertThatThrownBy(
                          () ->
                              client
                                  .resource(nameless().selecting("7g.40gb", IDLE).build())
                                  .dryRun()
                                  .create())
                      .hasMessageContaining("exceeded quota"));
      for (int i = 0; i < 100; i++) {
        assertThatThrownBy(() -> create(nameless().selecting("7g.40gb", IDLE)))
            .hasMessageContaining("exceeded quota");
      }
      assertThat(gpus()).allMatch(gpu -> gpu.getSpec().slots().isEmpty());
      assertThat(driver.log()).isEmpty();
      assertThat(cluster.liqid().log()).isEmpty();

      run(named("within").requesting("1g.5gb", IDLE));
      assertThatThrownBy(() -> create(nameless().requesting("1G.5GB", IDLE)))
          .hasMessageContainingAll("exceeded quota", small);
    } finally {
      quota.delete();
    }
  }

  @Test
  void aGatedPodGetsNothingUntilItsQueueReleasesItWithAProduct() {
    var pod =
        create(
            named("queued")
                .container("main", GPU, 1, BUSY)
                .edit(each -> each.editSpec().addNewSchedulingGate("example.com/queue").endSpec()));
    stays(() -> assertThat(holders()).isEmpty());

    var release =
        "{\"spec\":{\"schedulingGates\":null,\"nodeSelector\":{\"%s\":\"%s-MIG-2g.10gb\"}}}"
            .formatted(DeviceLabels.PRODUCT, Workload.A100);
    cluster.kubectl("patch", "pod", "queued", "--type=merge", "--patch=" + release).orThrow();

    assertThat(kinds(running(pod).sees())).containsExactly(Fleet.A100 + "/2g.10gb");
  }

  private void oneDeviceServesOnePodAtATime(
      String node, String resource, String visible, Supplier<Workload> workload) throws Exception {
    try (var kubelet = new KubeletSockets(cluster, node)) {
      var plugin = kubelet.startRival(resource, "static-device");
      try {
        var pods = List.of(create(workload.get()), create(workload.get()));
        eventually("one to be bound")
            .until(() -> pods.stream().anyMatch(pod -> pod.node() != null));
        var first = pods.stream().filter(pod -> pod.node() != null).findFirst().orElseThrow();
        var second = pods.get(1 - pods.indexOf(first));

        assertThat(first.awaitRunning().sees()).isEqualTo(visible);
        assertThat(refused(second, Reason.FULL)).contains(resource);
        first.resource().delete();
        assertThat(second.awaitRunning().node()).isEqualTo(node);
      } finally {
        plugin.shutdownNow().awaitTermination();
      }
    }
  }
}

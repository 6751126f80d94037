package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.NODE_EXECUTOR;
import static io.migslot.e2e.cluster.Component.PLACEMENT;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Eventually.stays;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.migslot.core.Names;
import io.migslot.core.Reason;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.crd.GpuStatus;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.cluster.HostPorts;
import io.migslot.e2e.workload.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Beside the GPU Operator, which these scenarios play through its node labels and its plugin. */
class OperatorIT extends PoolScenario {
  private static final String DEPLOY = "nvidia.com/gpu.deploy.";
  private static final String DCGM = DEPLOY + "dcgm-exporter";
  private static final String PLUGIN = DEPLOY + "device-plugin";
  private static final String MANAGER = DEPLOY + "mig-manager";

  @AfterEach
  void removeTheOperator() {
    editNode(
        A,
        node ->
            node.editMetadata()
                .removeFromLabels(DCGM)
                .removeFromLabels(PLUGIN)
                .removeFromLabels(MANAGER)
                .addToLabels(Names.MANAGED, "true")
                .endMetadata());
  }

  @Test
  void whileTheOperatorOwnsTheNodeNothingIsWrittenAndThePodGivesTheSteps() {
    given(Fleet.DEFAULT);
    label(PLUGIN + "=true", MANAGER + "=true");
    awaitFault(Reason.NOT_HANDED_OVER);

    var pod = create(large("pod", A));

    var message = refused(pod, Reason.NOT_HANDED_OVER);
    assertThat(driver.log()).isEmpty();
    assertThat(cluster.liqid().log()).isEmpty();
    assertThat(message).contains("kubint");
    var command =
        message.substring(
            message.indexOf("kubectl ") + "kubectl ".length(), message.indexOf(". Send"));
    cluster.kubectl(command.split(" ")).orThrow();
    running(pod);
  }

  @Test
  void theExecutorItselfRefusesABookingOnANodeThatIsNotOurs() {
    given(ONE_A100);
    cluster.kill(NODE_EXECUTOR, A);
    var pod = create(large("pod", A));
    pod.awaitEvent("SlotBooked");
    label(MANAGER + "=true");
    cluster.pause(PLACEMENT, null);

    try {
      cluster.start(NODE_EXECUTOR, A);
      awaitFault(Reason.NOT_HANDED_OVER);
      assertThat(holders()).containsExactly("pod");
      assertThat(driver.log()).isEmpty();
    } finally {
      cluster.resume(PLACEMENT, null);
    }
  }

  @Test
  void labelsThatTheOperatorDropsWithTheLastGpuArePutBack() {
    given(ONE_A100);

    label(PLUGIN + "-", MANAGER + "-");

    eventually("the labels")
        .untilAsserted(
            () ->
                assertThat(client.nodes().withName(A).require().getMetadata().getLabels())
                    .containsEntry(PLUGIN, "false")
                    .containsEntry(MANAGER, "false"));
  }

  @Test
  void aLiveNodeIsHandedOverAndBackWithNoPodDisturbed() throws Exception {
    given(ONE_A100);
    label(PLUGIN + "=true", Names.MANAGED + "=false");
    awaitFault(Reason.NOT_HANDED_OVER);
    var uuid = firstGpu().uuid();
    driver.setMigMode(uuid, true);
    var theirs = driver.cut(uuid, "3g.20gb", 4);
    try (var kubelet = new KubeletSockets(cluster, A)) {
      var plugin = kubelet.startRival("nvidia-gpu.sock", GPU, theirs);
      // Idle, so that only the kubelet knows that the instance is taken.
      var old = create(named("old").container("main", GPU, 1, IDLE)).awaitRunning();
      assertThat(old.sees()).isEqualTo(theirs);

      label(Names.MANAGED + "=true", PLUGIN + "=false", MANAGER + "=false");
      eventually("the plugin that lingers to be named")
          .until(() -> fault().message().contains("nvidia-gpu.sock"));
      plugin.shutdownNow().awaitTermination();

      eventually("the old pod to hold its instance").until(() -> holders().equals(List.of("old")));
      adopt(uuid);
      var added = run(named("added").selecting("3g.20gb", BUSY));
      assertThat(added.sees()).isNotEqualTo(theirs);
      var large = create(large("large", A));
      refused(large, Reason.FULL);
      large.resource().delete();
      var writes = driver.log();

      label(PLUGIN + "=true", MANAGER + "=true");
      eventually("our plugin to withdraw").until(() -> kubelet.allocatable().isEmpty());
      plugin = kubelet.startRival("nvidia-gpu.sock", GPU, theirs);
      eventually("theirs to serve").until(() -> !kubelet.allocatable().isEmpty());
      stays(() -> assertThat(kubelet.allocatable()).containsExactly(GPU + "=" + theirs));
      plugin.shutdownNow().awaitTermination();

      assertThat(List.of(old, added))
          .allMatch(pod -> pod.phase().equals("Running") && pod.restarts() == 0);
      assertThat(driver.log()).isEqualTo(writes).noneMatch(line -> line.contains("Destroy"));
    }
  }

  @ParameterizedTest(name = "placement dies meanwhile: {0}")
  @ValueSource(booleans = {false, true})
  void monitorsThatHoldTheNewGpuArePausedAndRestored(boolean crash) {
    given(Fleet.DEFAULT);
    label(DCGM + "=true");
    var earlier =
        Stream.of("one", "two")
            .map(name -> create(named(name).selecting("3g.20gb", BUSY)))
            .toList();
    earlier.forEach(this::running);
    var first = firstGpu().uuid();
    driver.monitor(first, true);
    int writes = driver.log().size();
    cluster.ports().arrival(HostPorts.Arrival.WITHHELD);
    var third = create(named("three").selecting("3g.20gb", BUSY));
    var card = awaitUnseen();
    driver.monitor(card.uuid(), true);
    driver.reveal(card.uuid());

    awaitMonitors("paused-for-migslot");
    if (crash) cluster.kill(PLACEMENT, null);
    List.of(first, card.uuid()).forEach(uuid -> driver.monitor(uuid, false));
    cluster.start(PLACEMENT, null);

    running(third);
    awaitMonitors("true");
    assertThat(cluster.liqid().attaches()).isOne();
    assertThat(driver.log().stream().skip(writes)).noneMatch(line -> line.startsWith(first));
    assertThat(earlier).allMatch(pod -> pod.phase().equals("Running"));
  }

  @Test
  void monitorsThatHoldAGpuOnItsWayOutArePausedAndRestored() {
    given(bare(A100));
    label(DCGM + "=true");
    var first = run(large("first", A));
    var uuid = firstGpu().uuid();
    driver.monitor(uuid, true);
    first.finish(true);

    var moved = create(large("moved", B));

    awaitMonitors("paused-for-migslot");
    await(Phase.DRAINING);
    driver.monitor(uuid, false);
    running(moved);
    awaitMonitors("true");
  }

  @Test
  void theExecutorLetsGoForADriverUpgradeAndRecovers() {
    given(Fleet.DEFAULT);
    freeInstance("3g.20gb");
    label(DCGM + "=paused-for-driver-upgrade");
    awaitFault(Reason.DRIVER_UPGRADE);
    eventually("the library to be unloaded")
        .until(() -> !cluster.memoryMap(NODE_EXECUTOR, A).contains("libnvidia-ml"));
    driver.destroy(firstGpu().uuid(), 4);
    driver.driverLoaded(false);

    var pod = create(named("pod").selecting("3g.20gb", BUSY));

    refused(pod, Reason.DRIVER_UPGRADE);
    driver.driverLoaded(true);
    label(DCGM + "=true");
    assertThat(kinds(running(pod).sees())).containsExactly(A100 + "/3g.20gb");
    assertThat(cluster.memoryMap(NODE_EXECUTOR, A)).contains("libnvidia-ml");
    assertThat(cluster.liqid().attaches()).isZero();
  }

  @Test
  void anObserverSaysWhatItWouldDoAndChangesNothing() {
    given(Fleet.DEFAULT);
    try {
      restartObserving(true);
      awaitFault(Reason.NOT_HANDED_OVER);

      var first = create(unserved("first", "7g.40gb"));
      assertThat(first.awaitEvent("WouldPlace")).contains("7g.40gb", Gpu.nameOf(firstGpu().uuid()));
      var second = create(unserved("second", "7g.40gb"));
      eventually("one of the two to need the fabric")
          .until(
              () ->
                  Stream.of(first, second)
                      .flatMap(pod -> pod.events().stream())
                      .anyMatch(event -> event.getReason().equals("WouldAttach")));
      assertThat(create(unserved("third", "7g.80gb").product("NVIDIA-A30")).awaitEvent("WouldWait"))
          .isNotEmpty();

      assertThat(driver.log()).isEmpty();
      assertThat(cluster.liqid().log()).isEmpty();
      assertThat(gpus()).allMatch(gpu -> gpu.getSpec().slots().isEmpty());
      assertThat(attachments()).extracting(GpuAttachment::phase).containsOnly(Phase.FREE);
    } finally {
      restartObserving(false);
    }
  }

  /** As with no webhook: the default scheduler gets it, and finds no node. */
  private static Workload unserved(String name, String profile) {
    return named(name)
        .requesting(profile, BUSY)
        .edit(pod -> pod.editMetadata().addToLabels(Names.IGNORE, "true").endMetadata());
  }

  private void restartObserving(boolean on) {
    cluster.observeOnly(on);
    cluster.restart(NODE_EXECUTOR, A);
    cluster.restart(PLACEMENT, null);
  }

  private void label(String... labels) {
    cluster
        .kubectl(
            Stream.concat(Stream.of("label", "node", A, "--overwrite"), Stream.of(labels))
                .toArray(String[]::new))
        .orThrow();
  }

  private void awaitMonitors(String value) {
    eventually("the monitors' label to be " + value)
        .until(
            () ->
                value.equals(
                    client.nodes().withName(A).require().getMetadata().getLabels().get(DCGM)));
  }

  private void awaitFault(Reason reason) {
    eventually("the fault " + reason).until(() -> fault() != null && fault().gives(reason));
  }

  private GpuStatus.Fault fault() {
    return client
        .resources(Gpu.class)
        .withName(Gpu.nameOf(firstGpu().uuid()))
        .require()
        .getStatus()
        .fault();
  }
}

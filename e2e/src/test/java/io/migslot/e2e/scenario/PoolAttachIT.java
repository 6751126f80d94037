package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.NODE_EXECUTOR;
import static io.migslot.e2e.cluster.Component.PLACEMENT;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Eventually.stays;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static io.migslot.e2e.workload.Workload.nameless;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.migslot.core.Reason;
import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.cluster.HostPorts;
import io.migslot.e2e.driver.SimGpu;
import io.migslot.e2e.fabric.SimLiqid;
import io.migslot.e2e.workload.PodHandle;
import io.migslot.e2e.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a GPU gets from the pool to a pod, with the default policy. */
class PoolAttachIT extends PoolScenario {
  @Test
  void roomOnAnAttachedGpuIsUsedFirstAndTwoWaitingPodsShareOneAttach() {
    given(Fleet.DEFAULT);
    run(large("built-in", A));
    assertThat(cluster.liqid().log()).isEmpty();
    var commit = cluster.liqid().hold(SimLiqid.Step.COMMIT, SimLiqid.When.BEFORE);

    var pods = burst(2, "3g.20gb");
    commit.release();

    pods.forEach(this::running);
    awaitPhases(Phase.ATTACHED, Phase.FREE);
    assertThat(cluster.liqid().attaches()).isOne();
    assertThat(cluster.kubectl("get", "gpuattachments").orThrow()).contains("Attached", "Free");
  }

  @Test
  void fourteenSmallPodsAttachTwoGpus() {
    given(fleet(List.of(), List.of(), List.of(A100, A100, A100)));
    var commit = cluster.liqid().hold(SimLiqid.Step.COMMIT, SimLiqid.When.BEFORE);

    var pods = burst(14, "1g.5gb");
    commit.release();

    assertThat(pods.stream().map(pod -> running(pod).sees())).doesNotHaveDuplicates();
    awaitPhases(Phase.ATTACHED, Phase.ATTACHED, Phase.FREE);
    assertThat(cluster.liqid().attaches()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN", "STAGE", "COMMIT"})
  void aLostReplyCausesNoSecondAttach(SimLiqid.Step step) {
    given(bare(A100, A100));
    cluster.liqid().loseReplyAfter(step);

    run(large("pod", A));

    assertThat(cluster.liqid().attaches()).isOne();
    assertThat(cluster.liqid().editOpen()).isFalse();
  }

  @Test
  void aGpuThatComesThirtySecondsLateAtIndexZeroIsFoundByUuid() {
    given(Fleet.DEFAULT);
    hideSerials();
    var first = run(large("first", A));
    int writes = driver.log().size();
    cluster.ports().arrival(HostPorts.Arrival.WITHHELD);
    var pod = create(large("second", A));
    var card = awaitWithheld(0);
    await(Phase.CONNECTED);
    eventually("half a minute to pass")
        .until(
            () -> await(Phase.CONNECTED).progress().lasted(Duration.ofSeconds(31), Instant.now()));

    driver.plugFirst(card.modelKey(), card.uuid(), card.serial());

    assertThat(running(pod).sees())
        .isEqualTo(driver.gpu(card.uuid()).instances().getFirst().uuid());
    assertThat(driver.smi("-L").output().lines().findFirst().orElseThrow()).contains(card.uuid());
    assertThat(driver.log().stream().skip(writes))
        .filteredOn(line -> !line.startsWith(card.uuid()))
        .singleElement()
        .asString()
        .contains(" rescan ");
    assertThat(await(Phase.ATTACHED).progress().link())
        .isEqualTo(
            new AttachmentStatus.Link(Gpu.nameOf(card.uuid()), AttachmentStatus.Evidence.ARRIVAL));
    assertThat(cluster.liqid().attaches()).isOne();
    assertThat(first.phase()).isEqualTo("Running");
  }

  @Test
  void aGpuThatRaisesNoHotPlugEventIsFoundByARescan() {
    given(bare(A100));
    cluster.ports().arrival(HostPorts.Arrival.AFTER_RESCAN);

    assertThat(kinds(run(large("pod", A)).sees())).containsExactly(A100 + "/7g.40gb");
  }

  @Test
  void aGpuThatArrivesWithMigOnNeedsNoModeChange() {
    given(bare(A100));
    cluster.ports().arrival(HostPorts.Arrival.WITHHELD);
    var pod = create(large("pod", A));
    var card = awaitUnseen();
    driver.setMigMode(card.uuid(), true);

    driver.reveal(card.uuid());

    running(pod);
    assertThat(driver.log()).noneMatch(line -> line.contains("SetMigMode"));
  }

  @Test
  void instancesThatAGpuArrivesWithAreKept() {
    given(bare(A100, A100));
    cluster.ports().arrival(HostPorts.Arrival.WITHHELD);
    var pod = create(large("pod", A));
    var card = awaitUnseen();
    cluster.ports().arrival(HostPorts.Arrival.AT_ONCE);
    driver.setMigMode(card.uuid(), true);
    var foreign = driver.cut(card.uuid(), "3g.20gb", 4);
    driver.reveal(card.uuid());

    running(pod);

    assertThat(driver.gpu(card.uuid()).instances())
        .extracting(SimGpu.Instance::uuid)
        .containsExactly(foreign);
    assertThat(driver.log()).noneMatch(line -> line.startsWith(card.uuid()));
    awaitPhases(Phase.ATTACHED, Phase.ATTACHED);
  }

  @Test
  void aNodeWithNoGpuAndNoDriverGetsItsFirst() {
    given(bare(A100));
    driver.driverLoaded(false);
    cluster.restart(NODE_EXECUTOR, A);
    var pod = create(large("pod", A));
    await(Phase.CONNECTED);

    driver.driverLoaded(true);

    assertThat(running(pod).node()).isEqualTo(A);
  }

  @Test
  void anAttachThatHasNotBegunIsDroppedWithItsPod() {
    given(bare(A100, A100));
    cluster.ports().arrival(HostPorts.Arrival.WITHHELD);
    create(large("first", A));
    await(Phase.CONNECTED);
    var second = create(large("second", A));
    await(Phase.PENDING);

    second.resource().delete();

    awaitPhases(Phase.CONNECTED, Phase.FREE);
    assertThat(cluster.liqid().attaches()).isOne();
  }

  @Test
  void oneEmptyGpuMovesToTheNodeThatTwoWaitingPodsCanUse() {
    given(bare(A100, A100));
    List.of(run(large("one", A)), run(large("two", A))).forEach(pod -> pod.finish(true));
    awaitPhases(Phase.IDLE, Phase.IDLE);
    double moves =
        metric(PLACEMENT, "migslot_fabric_steps_total{phase=\"Draining\",reason=\"Moving\"}");
    var commit = cluster.liqid().hold(SimLiqid.Step.COMMIT, SimLiqid.When.BEFORE);

    var pods =
        Stream.of("three", "four")
            .map(name -> create(large(name, B).product(Workload.A100 + "-MIG-3g.20gb")))
            .toList();
    pods.forEach(pod -> assertThat(pod.awaitEvent("Detaching")).contains("from " + A));
    commit.release();

    assertThat(pods).allMatch(pod -> running(pod).node().equals(B));
    awaitPhases(Phase.IDLE, Phase.ATTACHED);
    assertThat(gpus()).extracting(gpu -> gpu.getSpec().node()).containsExactlyInAnyOrder(A, B);
    assertThat(
            metric(PLACEMENT, "migslot_fabric_steps_total{phase=\"Draining\",reason=\"Moving\"}"))
        .isEqualTo(moves + 1);
  }

  @Test
  void anEmptyGpuStaysIfMovingItWouldNotHelp() {
    given(bare(A100));
    run(large("one", A)).finish(true);
    await(Phase.IDLE);

    var pod = create(large("other", B).product("NVIDIA-A30"));

    eventually("the pod to be refused").until(() -> !pod.events().isEmpty());
    stays(
        () ->
            assertThat(attachments()).extracting(GpuAttachment::phase).containsExactly(Phase.IDLE));
  }

  @Test
  void aGpuThatAnAdministratorTookFromAnotherNodeCanBeAttached() {
    given(bare(A100));
    var card = cluster.pool().getFirst();
    driver.plug(card.modelKey(), card.uuid(), card.serial());
    eventually("gpu-a to report it").until(() -> gpus().stream().anyMatch(Gpu::answered));
    driver.unplug(card.uuid());
    pulledByHand.add(card.uuid());

    assertThat(run(large("pod", B)).node()).isEqualTo(B);
  }

  @Test
  void aPodThatTheSchedulerNoLongerPlacesHoldsNoGpu() {
    given(bare(A100));
    var first = run(large("first", A));
    var stuck = create(large("stuck", A));
    refused(stuck, Reason.FABRIC_EMPTY);
    editNode(A, node -> node.editSpec().withUnschedulable(true).endSpec());
    first.finish(true);

    assertThat(run(large("later", B)).node()).isEqualTo(B);
  }

  @Test
  void aPodLeavesAStuckAttachForRoomOnAnotherNode() {
    given(fleet(List.of(), List.of(A100), List.of(A100)));
    var first = run(large("first", B));
    cluster.liqid().openAdministratorEdit(A);
    var pod = create(named("pod").selecting("7g.40gb", BUSY));
    pod.awaitEvent("FabricBusy");

    first.finish(true);

    assertThat(running(pod).node()).isEqualTo(B);
    awaitPhases(Phase.FREE);
  }

  @Test
  void aNewPasswordWorksWithoutARestartAndShowsNowhere() throws IOException {
    given(bare(A100, A100));
    var old = cluster.changeFabricPassword();
    run(large("before", A));
    cluster.liqid().requireBasic("fabric-user", "not in the Secret yet");
    await(Phase.FREE, AttachmentReason.FABRIC_UNAVAILABLE);
    var pod = create(large("after", A));
    assertThat(refused(pod, Reason.FABRIC_UNAVAILABLE)).contains("401", "credentials");
    var shown = cluster.kubectl("get", "events,pods,gpuattachments", "--output=yaml").orThrow();

    var renewed = cluster.changeFabricPassword();

    running(pod);
    var token = Base64.getEncoder().encodeToString(("fabric-user:" + old).getBytes(UTF_8));
    assertThat(shown + cluster.metrics() + Files.readString(cluster.log(PLACEMENT, null)))
        .doesNotContain(old, renewed, token);
  }

  /** Returns once every pod waits for the fabric. */
  private List<PodHandle> burst(int count, String profile) {
    var pods =
        Stream.generate(() -> create(nameless().selecting(profile, IDLE))).limit(count).toList();
    pods.forEach(pod -> pod.awaitEvent("Attaching"));
    return pods;
  }
}

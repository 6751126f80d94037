package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.NODE_EXECUTOR;
import static io.migslot.e2e.cluster.Component.PLACEMENT;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Eventually.stays;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.Gpu;
import io.migslot.e2e.cluster.HostPorts;
import io.migslot.e2e.driver.SimGpu;
import io.migslot.e2e.fabric.SimLiqid;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a GPU goes back to the pool, and when it must not. */
class PoolReturnIT extends PoolScenario {
  static final Map<String, String> QUICK = Map.of("cool-down", "1s", "drain-timeout", "12s");

  @Test
  void ourEmptyGpuIsDrainedThenReturnedAndNoOtherIsTouched() {
    given(fleet(List.of(A100, "A30"), List.of(), List.of(A100)).with(QUICK));
    var busy = run(large("busy", A));
    var pod = run(large("pod", A));
    var ours = cluster.pool().getFirst().uuid();
    driver.persistence(ours, true);
    int writes = driver.log().size();
    double timed = metric(PLACEMENT, "migslot_detach_duration_seconds_count");

    pod.finish(true);

    awaitPhases(Phase.FREE);
    assertThat(driver.log().stream().skip(writes))
        .allMatch(line -> line.startsWith(ours) && line.endsWith("SUCCESS"))
        .extracting(line -> line.split(" ", -1)[1])
        .containsExactly(
            "nvmlComputeInstanceDestroy",
            "nvmlGpuInstanceDestroy",
            "nvmlDeviceSetPersistenceMode",
            "nvmlDeviceModifyDrainState",
            "remove");
    assertThat(gpus()).hasSize(2).noneMatch(gpu -> gpu.uuid().equals(ours));
    assertThat(busy.phase()).isEqualTo("Running");
    assertThat(metric(PLACEMENT, "migslot_detach_duration_seconds_count")).isEqualTo(timed + 1);
    eventually("the pool to show in metrics")
        .until(() -> metric(PLACEMENT, "migslot_fabric_gpus{phase=\"Free\"") == 1);
  }

  @Test
  void aGpuThatAnAdministratorAttachedIsServedAndNeverReturned() {
    given(bare(A100).with(QUICK));
    cluster.liqid().attachAsAdministrator(attachments().getFirst().getSpec().device(), A);
    eventually("gpu-a to report it")
        .until(() -> attachments().isEmpty() && gpus().stream().anyMatch(Gpu::answered));

    run(large("pod", A)).finish(true);

    eventually("its slot to be free").until(() -> holders().isEmpty());
    stays(() -> assertThat(cluster.liqid().log()).isEmpty());
    assertThat(metric(PLACEMENT, "migslot_fabric_foreign_gpus")).isOne();
    assertThat(cluster.kubectl("get", "events", "--field-selector=reason=ForeignAttach").orThrow())
        .contains("node/" + A, "never detach");
    assertThat(driver.gpus()).hasSize(1);
  }

  @Test
  void aDeviceThatAnAdministratorAttachesWhileWeWaitIsNotOurs() {
    given(bare(A100).with(QUICK));
    cluster.liqid().openAdministratorEdit(A);
    var refusal = cluster.liqid().hold(SimLiqid.Step.OPEN, SimLiqid.When.AFTER);
    var pod = create(large("pod", A));
    eventually("our edit to be refused").until(refusal::waiting);
    var device = attachments().getFirst().getSpec().device();

    cluster.liqid().closeAdministratorEdit();
    cluster.liqid().attachAsAdministrator(device, A);
    refusal.release();

    running(pod);
    assertThat(attachments()).isEmpty();
  }

  @Test
  void aGpuStaysWhileItIsHeldKeptOrCordoned() {
    given(bare(A100).with(QUICK));
    var pod = run(named("idle").selecting("1g.5gb", IDLE));
    var uuid = cluster.pool().getFirst().uuid();
    stays(() -> assertThat(attachments().getFirst().phase()).isEqualTo(Phase.ATTACHED));

    patchGpu(uuid, "[{op: add, path: /spec/slots/0/keep, value: true}]");
    pod.finish(true);
    assertThat(await(Phase.IDLE, AttachmentReason.KEPT).progress().message()).contains("keep");
    patchGpu(
        uuid,
        "[{op: add, path: /spec/slots/0/keep, value: false}, {op: add, path: /spec/unschedulable, value: true}]");
    stays(() -> assertThat(attachments().getFirst().phase()).isEqualTo(Phase.IDLE));

    patchGpu(uuid, "[{op: add, path: /spec/unschedulable, value: false}]");
    awaitPhases(Phase.FREE);
  }

  @Test
  void aGpuThatMayNotBeOurDeviceIsNeverDetached() {
    given(bare(A100).with(QUICK));
    hideSerials();
    cluster.ports().arrival(HostPorts.Arrival.WITHHELD);
    var pod = create(large("pod", A));
    var ours = awaitWithheld(0);
    // Someone else's GPU comes first, and is taken for ours.
    driver.plug(A100, "GPU-" + UUID.randomUUID(), "");
    running(pod);
    driver.plug(ours.modelKey(), ours.uuid(), ours.serial());
    run(large("on-our-device", A));

    pod.finish(true);

    assertThat(await(Phase.IDLE, AttachmentReason.LINK_UNKNOWN).progress().message())
        .contains(ours.uuid());
    stays(() -> assertThat(cluster.liqid().detaches()).isZero());
  }

  @Test
  void aPodDeletedInTheMiddleOfAnAttachLeaksNothing() {
    given(bare(A100).with(QUICK));
    var commit = cluster.liqid().hold(SimLiqid.Step.COMMIT, SimLiqid.When.BEFORE);
    var pod = create(large("pod", A));
    eventually("the commit").until(commit::waiting);

    pod.resource().delete();
    commit.release();

    awaitPhases(Phase.FREE);
    assertThat(gpus()).isEmpty();
    assertThat(driver.gpus()).isEmpty();
    assertThat(List.of(cluster.liqid().attaches(), cluster.liqid().detaches())).containsOnly(1);
  }

  @Test
  void aPodThatArrivesInTheMiddleOfADetachGetsAnotherGpu() {
    given(bare(A100, A100).with(QUICK));
    var first = run(large("first", A));
    var leaving = firstGpu().uuid();
    driver.closeGate("nvmlGpuInstanceDestroy");
    first.finish(true);
    eventually("the drain").until(() -> driver.waitingAt("nvmlGpuInstanceDestroy"));

    var second = create(large("second", A));
    second.awaitEvent("Attaching");
    assertThat(holders()).isEmpty();
    driver.openGate("nvmlGpuInstanceDestroy");

    running(second);
    awaitPhases(Phase.ATTACHED, Phase.FREE);
    assertThat(driver.gpus()).extracting(SimGpu::uuid).hasSize(1).doesNotContain(leaving);
  }

  @Test
  void aGpuThatAMonitorHoldsOpenServesOnAndIsReturnedLater() {
    given(bare(A100).with(QUICK));
    var first = run(large("first", A));
    var uuid = firstGpu().uuid();
    driver.monitor(uuid, true);
    first.finish(true);

    assertThat(await(Phase.IDLE, AttachmentReason.RETURN_FAILED).progress().message())
        .containsIgnoringCase("in use");
    var second = run(large("second", A));
    assertThat(cluster.liqid().detaches()).isZero();
    assertThat(metric(PLACEMENT, "migslot_fabric_failures_total{operation=\"drain\"")).isPositive();

    driver.monitor(uuid, false);
    second.finish(true);
    awaitPhases(Phase.FREE);
  }

  @Test
  void anAdministratorsEditBringsADrainedGpuBackIntoService() {
    given(bare(A100).with(QUICK));
    var first = run(large("first", A));
    cluster.liqid().openAdministratorEdit(A);
    first.finish(true);
    await(Phase.DETACHING, AttachmentReason.FABRIC_BUSY);

    var second = run(large("second", A));

    assertThat(cluster.liqid().administratorEditCancelled()).isFalse();
    assertThat(cluster.liqid().attaches()).isOne();
    cluster.liqid().closeAdministratorEdit();
    second.finish(true);
    awaitPhases(Phase.FREE);
  }

  @Test
  void whileTheFabricIsDownAnEmptyGpuIsNotDrained() {
    given(bare(A100).with(QUICK));
    var first = run(large("first", A));
    cluster.liqid().down(true);
    first.finish(true);
    await(Phase.IDLE, AttachmentReason.FABRIC_UNAVAILABLE);
    stays(() -> assertThat(driver.log()).noneMatch(line -> line.contains("Drain")));

    var second = run(large("second", A));

    cluster.liqid().down(false);
    second.finish(true);
    awaitPhases(Phase.FREE);
  }

  @Test
  void aGpuDetachedByHandLeavesNoRecordBehind() {
    given(bare(A100).with(QUICK));
    var pod = run(large("pod", A));
    var uuid = firstGpu().uuid();
    patchGpu(uuid, "[{op: add, path: /spec/unschedulable, value: true}]");
    pod.finish(true);
    var attachment = await(Phase.IDLE, AttachmentReason.KEPT);

    cluster.liqid().detachAsAdministrator(attachment.getSpec().device());
    pulledByHand.add(uuid);

    awaitPhases(Phase.FREE);
    assertThat(gpus()).isEmpty();
  }

  @ParameterizedTest(name = "after {0}")
  @EnumSource(names = {"OPEN", "STAGE", "COMMIT"})
  void placementDiesInTheMiddleOfTheEdit(SimLiqid.Step step) {
    given(bare(A100).with(QUICK));
    var pod = run(large("pod", A));
    var gate = cluster.liqid().hold(step, SimLiqid.When.AFTER);
    pod.finish(true);
    eventually("the fabric call").until(gate::waiting);

    cluster.kill(PLACEMENT, null);
    gate.release();
    cluster.start(PLACEMENT, null);

    returnedOnce();
  }

  @Test
  void theExecutorDiesBetweenDrainAndRemoval() {
    given(bare(A100).with(QUICK));
    var pod = run(large("pod", A));
    driver.closeGate("remove");
    pod.finish(true);
    eventually("the driver call").until(() -> driver.waitingAt("remove"));

    cluster.kill(NODE_EXECUTOR, A);
    driver.openGate("remove");
    cluster.start(NODE_EXECUTOR, A);

    returnedOnce();
  }

  private void returnedOnce() {
    awaitPhases(Phase.FREE);
    assertThat(gpus()).isEmpty();
    assertThat(cluster.liqid().detaches()).isOne();
    assertThat(cluster.liqid().editOpen()).isFalse();
  }
}

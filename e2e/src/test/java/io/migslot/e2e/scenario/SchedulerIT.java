package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Eventually.stays;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClassBuilder;
import io.migslot.core.Reason;
import io.migslot.core.control.Conflicts;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.workload.PodHandle;
import io.migslot.e2e.workload.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stock scheduler still decides everything that is not about GPUs. */
class SchedulerIT extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {"cordoned", "tainted", "short of CPU"})
  void aPodPassesOverTheNodeWithAFreeInstanceWhenThatIs(String state) {
    given(fleet(List.of(Fleet.A100), List.of(Fleet.A100), List.of()));
    freeInstance("3g.20gb");
    assertThat(firstGpu().instances()).hasSize(1);

    switch (state) {
      case "cordoned" -> editNode(A, node -> node.editSpec().withUnschedulable(true).endSpec());
      case "tainted" ->
          editNode(
              A,
              node ->
                  node.editSpec()
                      .addNewTaint()
                      .withKey("repair")
                      .withEffect("NoSchedule")
                      .endTaint()
                      .endSpec());
      default -> fillCpu(A);
    }

    assertThat(run(withCpu(named("mig").selecting("3g.20gb", BUSY))).node()).isEqualTo(B);
  }

  @Test
  void aPodIsNotBoundToANodeThatAnotherSchedulerFilledDuringTheCut() {
    given(ONE_A100);
    driver.closeGate(CUT);
    var pod = create(withCpu(named("mig").selecting("3g.20gb", BUSY)));
    eventually("the cut to begin").until(() -> driver.waitingAt(CUT));
    var filler = fillCpu(A);

    driver.openGate(CUT);

    assertThat(pod.awaitEvent("NodeChanged")).contains("cpu");
    assertThat(holders()).containsExactly("mig");
    filler.resource().delete();
    running(pod);
  }

  @Test
  void podsAreEvictedOnlyWhereAGpuCouldThenServe() {
    given(ONE_A100);
    Conflicts.createIfAbsent(
        client,
        new PriorityClassBuilder()
            .withNewMetadata()
            .withName("urgent")
            .endMetadata()
            .withValue(1000)
            .build());
    var onA = fillCpu(A);
    var onB = fillCpu(B);

    var hopeless = create(urgent(named("hopeless").requesting("3g.40gb", BUSY)));
    eventually("the scheduler to give up")
        .until(() -> !hopeless.get().getStatus().getConditions().isEmpty());
    stays(
        () ->
            assertThat(List.of(onA, onB))
                .allMatch(pod -> pod.get().getMetadata().getDeletionTimestamp() == null));

    assertThat(run(urgent(named("served").requesting("3g.20gb", BUSY))).node()).isEqualTo(A);
    assertThat(onA.resource().get()).isNull();
    assertThat(onB.phase()).isEqualTo("Running");
  }

  @Test
  void aProductThatNoNodeHasWaitsAndListsWhatExists() {
    given(Fleet.DEFAULT);

    var pod =
        create(named("lost").product("NVIDIA-A30-MIG-1g.6gb").container("main", GPU, 1, BUSY));

    assertThat(refused(pod, Reason.NO_MATCH))
        .contains(Workload.A100, "3g.20gb", "NVIDIA-H100-80GB-HBM3");
    assertThat(cluster.liqid().log()).isEmpty();
  }

  @Test
  void aTaintDuringTheCutSendsThePodToAnotherNode() {
    given(fleet(List.of(Fleet.A100), List.of(Fleet.A100), List.of()));
    driver.closeGate(CUT);
    var pod = create(named("mig").selecting("3g.20gb", BUSY));
    eventually("the cut to begin").until(() -> driver.waitingAt(CUT));

    editNode(
        A,
        node ->
            node.editSpec()
                .addNewTaint()
                .withKey("repair")
                .withEffect("NoSchedule")
                .endTaint()
                .endSpec());

    assertThat(pod.awaitEvent("NodeChanged")).contains("repair");
    assertThat(running(pod).node()).isEqualTo(B);
  }

  private PodHandle fillCpu(String node) {
    var all = client.nodes().withName(node).require().getStatus().getAllocatable().get("cpu");
    return create(
            named("filler-" + node)
                .container("main", "cpu", all.getNumericalAmount().intValueExact(), IDLE)
                .edit(pod -> pod.editSpec().withNodeName(node).endSpec()))
        .awaitRunning();
  }

  private static Workload urgent(Workload workload) {
    return withCpu(workload).edit(pod -> pod.editSpec().withPriorityClassName("urgent").endSpec());
  }

  private static Workload withCpu(Workload workload) {
    return workload.edit(
        pod ->
            pod.editSpec()
                .editFirstContainer()
                .editResources()
                .addToRequests("cpu", new Quantity("100m"))
                .endResources()
                .endContainer()
                .endSpec());
  }
}

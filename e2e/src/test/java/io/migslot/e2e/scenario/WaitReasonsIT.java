package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.PLACEMENT;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.Reason;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.driver.SimDriver;
import io.migslot.e2e.driver.SimGpu;
import io.migslot.e2e.fabric.SimLiqid;
import io.migslot.e2e.workload.PodHandle;
import io.migslot.e2e.workload.Workload;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a pod's owner reads in {@code kubectl describe pod}. */
class WaitReasonsIT extends Scenario {
  @Test
  void aGpuInUse() {
    given(ONE_A100);
    var fillers =
        IntStream.range(0, 7).mapToObj(_ -> create(nameless().requesting("1g.5gb", IDLE))).toList();
    fillers.forEach(this::running);
    says(nameless().requesting("7g.40gb", IDLE), Reason.FULL);
    says(
        nameless().requesting("1g.5gb", IDLE).pinnedTo(fillers.getFirst().sees()), Reason.PIN_HELD);
    says(
        nameless().requesting("1g.5gb", IDLE).pinnedTo("MIG-" + new UUID(1, 1)),
        Reason.PIN_UNKNOWN);
    says(nameless().requesting("3g.71gb", IDLE), Reason.NO_MATCH);
    says(nameless().product("NVIDIA-B200").container("main", GPU, 1, IDLE), Reason.NO_MATCH);

    var blocking =
        firstGpu().instances().stream()
            .filter(each -> each.start() % 4 == 0)
            .map(SimGpu.Instance::uuid)
            .toList();
    fillers.stream()
        .filter(pod -> !blocking.contains(pod.sees()))
        .forEach(pod -> pod.resource().delete());
    eventually("two slots to be left").until(() -> holders().size() == 2);
    says(nameless().requesting("3g.20gb", IDLE), Reason.FRAGMENTED);
  }

  @Test
  void theFabric() {
    given(fleet(List.of(), List.of(), List.of(Fleet.A100)));
    var gate = cluster.liqid().hold(SimLiqid.Step.COMMIT, SimLiqid.When.BEFORE);
    var first = create(nameless().requesting("7g.40gb", IDLE));
    describes(first, Reason.ATTACHING);
    eventually("the commit").until(gate::waiting);
    gate.release();
    running(first);

    says(nameless().requesting("1g.5gb", IDLE), Reason.FABRIC_EMPTY);
  }

  @Test
  void aModeThatStaysPending() {
    given(ONE_A100);
    driver.modeChange(firstGpu().uuid(), SimDriver.ModeChange.STUCK);

    says(nameless().requesting("1g.5gb", IDLE), Reason.MODE_PENDING);
  }

  @Test
  void aGpuThatIsLostOrCordoned() {
    given(ONE_A100);
    var gpu = gpus().getFirst();
    driver.unreachable(gpu.uuid(), "GPU_IS_LOST");
    eventually("the fault").until(() -> gpus().getFirst().getStatus().fault() != null);
    says(nameless().requesting("1g.5gb", IDLE), Reason.UNHEALTHY);

    cluster
        .kubectl(
            "patch",
            "gpu",
            gpu.name(),
            "--type=merge",
            "--patch={\"spec\":{\"unschedulable\":true}}")
        .orThrow();
    says(nameless().requesting("1g.5gb", IDLE), Reason.CORDONED);
  }

  private void says(Workload workload, Reason reason) {
    var pod = create(workload);
    refused(pod, reason);
    describes(pod, reason);
    pod.resource().delete();
  }

  private void describes(PodHandle pod, Reason reason) {
    pod.awaitEvent(reason.code());
    assertThat(cluster.kubectl("describe", "pod", pod.name()).orThrow().lines())
        .anyMatch(
            line -> line.contains(" " + reason.code() + " ") && line.endsWith(reason.nextStep()));
    eventually("the gauge")
        .until(
            () -> metric(PLACEMENT, "migslot_waiting_pods{reason=\"" + reason.code() + "\"}") > 0);
  }
}

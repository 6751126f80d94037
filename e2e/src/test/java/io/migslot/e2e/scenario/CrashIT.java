package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.NODE_EXECUTOR;
import static io.migslot.e2e.cluster.Component.PLACEMENT;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.Reason;
import io.migslot.e2e.cluster.Component;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.driver.SimGpu;
import io.migslot.e2e.fabric.SimLiqid;
import io.migslot.e2e.workload.PodHandle;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Any one service is killed in the middle of the main job. */
class CrashIT extends Scenario {
  private String firstGpu;
  private List<PodHandle> earlier;
  private int earlierWrites;

  @BeforeEach
  void twoPodsFillTheFirstGpu() {
    given(Fleet.DEFAULT);
    firstGpu = firstGpu().uuid();
    earlier =
        Stream.of("one", "two")
            .map(name -> create(named(name).selecting("3g.20gb", BUSY)))
            .toList();
    earlier.forEach(this::running);
    earlierWrites = driver.log().size();
  }

  @ParameterizedTest(name = "{0}, {2} the fabric''s {1}")
  @CsvSource({
    "PLACEMENT, OPEN, AFTER",
    "PLACEMENT, STAGE, AFTER",
    "PLACEMENT, COMMIT, AFTER",
    "NODE_EXECUTOR, COMMIT, BEFORE",
    "WEBHOOK, COMMIT, BEFORE"
  })
  void duringTheAttach(Component victim, SimLiqid.Step step, SimLiqid.When when) {
    var gate = cluster.liqid().hold(step, when);
    var third = create(named("three").selecting("3g.20gb", BUSY));
    eventually("the fabric call").until(gate::waiting);

    killThenStart(victim, gate::release);

    endsWithThreePodsAndOneAttach(third);
  }

  @ParameterizedTest(name = "{0}, in {1}")
  @CsvSource({
    "NODE_EXECUTOR, nvmlDeviceSetMigMode",
    "NODE_EXECUTOR, nvmlGpuInstanceCreateComputeInstance",
    "PLACEMENT, " + CUT
  })
  void duringTheCut(Component victim, String driverCall) {
    driver.closeGate(driverCall);
    var third = create(named("three").selecting("3g.20gb", BUSY));
    eventually("the driver call").until(() -> driver.waitingAt(driverCall));

    killThenStart(victim, () -> driver.openGate(driverCall));

    endsWithThreePodsAndOneAttach(third);
  }

  @Test
  void aPodThatAnEarlierPlacementRefusedIsStillPrompted() {
    var pinned =
        create(named("pinned").selecting("3g.20gb", BUSY).pinnedTo(earlier.getFirst().sees()));
    refused(pinned, Reason.PIN_HELD);

    killThenStart(PLACEMENT, () -> earlier.getFirst().finish(true));

    running(pinned);
  }

  private void killThenStart(Component victim, Runnable meanwhile) {
    var node = victim == NODE_EXECUTOR ? A : null;
    cluster.kill(victim, node);
    meanwhile.run();
    cluster.start(victim, node);
  }

  private void endsWithThreePodsAndOneAttach(PodHandle third) {
    running(third);
    assertThat(earlier).allMatch(pod -> pod.phase().equals("Running"));
    assertThat(cluster.liqid().attaches()).isOne();
    assertThat(cluster.liqid().editOpen()).isFalse();
    assertThat(driver.log().stream().skip(earlierWrites))
        .noneMatch(line -> line.startsWith(firstGpu));
    assertThat(driver.gpus().stream().flatMap(gpu -> gpu.instances().stream()))
        .extracting(SimGpu.Instance::uuid)
        .containsExactlyInAnyOrder(earlier.get(0).sees(), earlier.get(1).sees(), third.sees());
  }
}

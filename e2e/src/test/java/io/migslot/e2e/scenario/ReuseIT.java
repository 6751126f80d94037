package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.NODE_EXECUTOR;
import static io.migslot.e2e.cluster.Component.PLACEMENT;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Eventually.stays;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.CRASHES;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.Life.STUBBORN;
import static io.migslot.e2e.workload.Workload.named;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.Reason;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.driver.SimGpu;
import io.migslot.e2e.workload.PodHandle;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A slot is its holder's until the holder is done, and free space afterwards. */
class ReuseIT extends Scenario {
  @Test
  void howeverAPodEndsTheNextStartsOnItsInstanceWithNoDriverWrite() {
    given(ONE_A100);
    var pods =
        IntStream.range(0, 7).mapToObj(_ -> create(nameless().selecting("1g.5gb", BUSY))).toList();
    pods.forEach(this::running);
    var writes = driver.log();
    List<Consumer<PodHandle>> endings =
        List.of(
            pod -> pod.finish(true),
            pod -> pod.finish(false),
            pod -> pod.resource().evict(),
            pod -> pod.resource().delete());

    for (int i = 0; i < endings.size(); i++) {
      var eighth = create(nameless().selecting("1g.5gb", BUSY));
      assertThat(refused(eighth, Reason.FULL)).contains("1g.5gb");
      assertThat(metric(PLACEMENT, "migslot_waiting_pods{reason=\"Full\"}")).isOne();
      var instance = pods.get(i).sees();

      endings.get(i).accept(pods.get(i));

      assertThat(running(eighth).sees()).isEqualTo(instance);
      assertThat(pods.get(i).awaitEvent("SlotReleased")).contains("1g.5gb");
    }
    assertThat(driver.log()).isEqualTo(writes);
    assertThat(metric(PLACEMENT, "migslot_waiting_pods")).isZero();
  }

  @Test
  void anIdleACrashingAndASlowlyEndingPodEachKeepTheirInstance() {
    given(ONE_A100);
    var idle = run(named("idle").selecting("1g.5gb", IDLE));
    var crashing =
        create(
            named("crashing")
                .selecting("2g.10gb", CRASHES)
                .edit(pod -> pod.editSpec().withRestartPolicy("Always").endSpec()));
    var slow = run(named("slow").selecting("3g.20gb", STUBBORN));
    eventually("a crash loop").until(() -> crashing.restarts() > 0);
    slow.resource().withGracePeriod(600).delete();
    var instances = firstGpu().instances();
    var writes = driver.log();

    var large = create(named("large").selecting("7g.40gb", BUSY));

    refused(large, Reason.FULL);
    stays(() -> assertThat(driver.log()).isEqualTo(writes));
    assertThat(firstGpu().instances()).hasSize(3).isEqualTo(instances);

    List.of(idle, crashing).forEach(pod -> pod.resource().delete());
    eventually("only the slow pod to hold a slot").until(() -> holders().equals(List.of("slow")));
    stays(() -> assertThat(driver.log()).isEqualTo(writes));

    var _ = cluster.kubectl("exec", "slow", "--", "kill", "-USR1", "1");
    running(large);
    assertThat(firstGpu().instances())
        .extracting(SimGpu.Instance::profile)
        .containsExactly("7g.40gb");
    eventually("the ledger to drop the destroyed slots")
        .until(() -> gpus().getFirst().getSpec().slots().size() == 1);
  }

  @Test
  void aRecutDestroysOnlyTheFreeInstancesInItsWay() {
    given(ONE_A100);
    var inTheWay = run(named("in-the-way").selecting("3g.20gb", IDLE));
    var aside = freeInstance("4g.20gb");
    inTheWay.finish(true);
    eventually("its slot to be free").until(() -> holders().isEmpty());

    var small = run(named("small").selecting("1g.5gb", BUSY));

    assertThat(firstGpu().instances())
        .extracting(SimGpu.Instance::uuid)
        .containsExactly(aside, small.sees());
  }

  @Test
  void aReplacementPodTakesItsPredecessorsInstanceRatherThanAnAttach() {
    given(Fleet.DEFAULT);
    var before = run(named("same-name").selecting("7g.40gb", STUBBORN));
    var instance = before.sees();

    before.resource().withGracePeriod(0).delete();
    var after = run(named("same-name").selecting("7g.40gb", BUSY));

    assertThat(after.sees()).isEqualTo(instance);
    assertThat(cluster.liqid().attaches()).isZero();
  }

  @Test
  void aGpuGoesFromSlicesToWholeAndBack() {
    given(ONE_A100);
    freeInstance("1g.5gb");

    var whole = run(named("whole").container("main", GPU, 1, BUSY));
    assertThat(whole.sees()).isEqualTo(firstGpu().uuid());
    assertThat(firstGpu().mode()).isFalse();

    var slice = create(named("slice").requesting("1g.5gb", BUSY));
    refused(slice, Reason.FULL);
    whole.finish(true);
    assertThat(running(slice).sees()).startsWith("MIG-");
  }

  @Test
  void aForeignInstanceIsUsedAsItIsAndRecutOnlyOnceAdopted() {
    given(ONE_A100);
    var uuid = firstGpu().uuid();
    driver.setMigMode(uuid, true);
    var foreign = driver.cut(uuid, "3g.20gb", 4);
    awaitEntered();
    assertThat(cluster.kubectl("get", "gpus", "--output=wide").orThrow())
        .contains(foreign + "(foreign)");

    var pod = run(named("as-it-is").selecting("3g.20gb", BUSY));
    assertThat(pod.sees()).isEqualTo(foreign);
    pod.finish(true);
    var large = create(named("large").selecting("7g.40gb", BUSY));
    assertThat(refused(large, Reason.RESERVED)).contains("foreign");
    assertThat(driver.log()).isEmpty();

    adopt(uuid);
    running(large);
  }

  @Test
  void aForeignInstanceThatAProcessUsesIsGivenToNoPod() throws IOException {
    given(ONE_A100);
    driver.setMigMode(firstGpu().uuid(), true);

    var foreign = driver.cut(firstGpu().uuid(), "3g.20gb", 4);
    awaitEntered();
    // The executor learns of the process only once placement has booked the instance.
    cluster.kill(NODE_EXECUTOR, A);
    var work =
        new ProcessBuilder("target/driver/usr/bin/gpu-work", driver.deviceDir().toString(), foreign)
            .start();
    try {
      awaitBusy(1);

      var beside = create(named("beside").selecting("3g.20gb", BUSY));
      assertThat(beside.awaitEvent("SlotBooked")).contains("needs no cut");
      cluster.start(NODE_EXECUTOR, A);

      assertThat(running(beside).sees()).isNotEqualTo(foreign);
      refused(
          create(named("pinned").selecting("3g.20gb", BUSY).pinnedTo(foreign)), Reason.PIN_HELD);
    } finally {
      work.destroyForcibly().onExit().join();
    }
  }

  private void awaitEntered() {
    eventually("the foreign instance to be in the ledger")
        .until(() -> gpus().getFirst(), gpu -> !gpu.getSpec().slots().isEmpty() && gpu.answered());
  }
}

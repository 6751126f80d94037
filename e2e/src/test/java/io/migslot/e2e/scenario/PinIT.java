package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Eventually.stays;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.Names;
import io.migslot.core.Reason;
import io.migslot.e2e.cluster.Fleet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pinned pod gets that instance or waits. */
class PinIT extends Scenario {
  @BeforeEach
  void withSpareRoomThatMustNotBeUsed() {
    given(Fleet.DEFAULT);
  }

  @Test
  void aPinToAHeldInstanceWaitsForIt() {
    var holder = run(named("holder").selecting("1g.5gb", BUSY));
    var other = freeInstance("1g.5gb");

    var pinned = create(named("pinned").selecting("1g.5gb", BUSY).pinnedTo(holder.sees()));

    assertThat(refused(pinned, Reason.PIN_HELD)).contains(holder.sees());
    holder.finish(true);
    assertThat(running(pinned).sees()).isEqualTo(holder.sees()).isNotEqualTo(other);
  }

  @Test
  void aPinToAnUnknownInstanceWaitsAndTouchesNothing() {
    var unknown = "MIG-" + new UUID(1, 1);

    var pinned = create(named("pinned").selecting("1g.5gb", BUSY).pinnedTo(unknown));

    assertThat(refused(pinned, Reason.PIN_UNKNOWN)).contains(unknown);
    assertThat(driver.log()).isEmpty();
    assertThat(cluster.liqid().log()).isEmpty();
  }

  @Test
  void ofTwoPodsPinnedToOneFreeInstanceOneRuns() {
    var instance = freeInstance("2g.10gb");
    var writes = driver.log();

    var pods =
        Stream.of(1, 2)
            .map(_ -> create(nameless().container("main", GPU, 1, BUSY).pinnedTo(instance)))
            .toList();

    eventually("one to be bound").until(() -> pods.stream().anyMatch(pod -> pod.node() != null));
    var winner = pods.stream().filter(pod -> pod.node() != null).findFirst().orElseThrow();
    assertThat(running(winner).sees()).isEqualTo(instance);
    refused(pods.get(1 - pods.indexOf(winner)), Reason.PIN_HELD);
    assertThat(driver.log()).isEqualTo(writes);
  }

  @Test
  void aPinToAnotherProfileThanRequestedSaysSo() {
    var instance = freeInstance("2g.10gb");

    var pinned = create(named("pinned").requesting("1g.5gb", BUSY).pinnedTo(instance));

    assertThat(refused(pinned, Reason.PIN_MISMATCH)).contains("2g.10gb");
  }

  @Test
  void eachContainerGetsTheInstanceThatItsOwnVariableNames() {
    var holder = run(named("holder").container("main", "nvidia.com/mig-1g.5gb", 2, IDLE));
    // The reverse of the order in which they would otherwise be handed out.
    var instances =
        Arrays.stream(holder.sees().split(",")).sorted(Comparator.reverseOrder()).toList();
    holder.finish(true);

    var pod =
        create(
                named("pinned")
                    .container("main", GPU, 1, BUSY)
                    .variable("CUDA_VISIBLE_DEVICES", instances.get(0))
                    .container("second", GPU, 1, BUSY)
                    .variable("NVIDIA_VISIBLE_DEVICES", instances.get(1)))
            .awaitRunning();

    assertThat(List.of(pod.sees(), pod.sees("second"))).isEqualTo(instances);
    assertThat(pod.get().getSpec().getContainers())
        .allMatch(container -> container.getEnv().isEmpty());
  }

  @Test
  void theSlashFormPinsAnInstanceAndWithoutItsNumbersTheParent() {
    var instance = freeInstance("2g.10gb");
    var gpu =
        gpus().stream().filter(each -> each.getSpec().node().equals(A)).findFirst().orElseThrow();
    var slashForm = "MIG-" + gpu.uuid() + "/" + gpu.getStatus().instances().getFirst().ids();
    var h100 = cluster.driver(B).gpus().getFirst().uuid();

    var exact = run(named("exact").container("main", GPU, 1, BUSY).pinnedTo(slashForm));
    // The A100 has this profile too, and is in the right mode already.
    var parent =
        run(
            named("parent")
                .requesting("1g.10gb", BUSY)
                .variable("NVIDIA_VISIBLE_DEVICES", "MIG-" + h100));

    assertThat(slashForm).matches(".*/[0-9]+/0");
    assertThat(exact.sees()).isEqualTo(instance);
    assertThat(kinds(parent.sees())).containsExactly(Fleet.H100 + "/1g.10gb");
  }

  @Test
  void aFreeInstanceIsNotRecutWhileAWaitingPodPinsItOrItIsMarkedToKeep() {
    given(ONE_A100);
    var instance = freeInstance("1g.5gb");
    var writes = driver.log();
    var pinned =
        create(
            named("pinned")
                .requesting("1g.5gb", BUSY)
                .pinnedTo(instance)
                .edit(pod -> pod.editSpec().addToNodeSelector("rack", "none").endSpec()));
    eventually("the scheduler to refuse it")
        .until(() -> !pinned.get().getStatus().getConditions().isEmpty());

    var large = create(named("large").requesting("7g.40gb", BUSY));
    refused(large, Reason.RESERVED);

    keep(true);
    pinned.resource().delete();
    stays(() -> assertThat(driver.log()).isEqualTo(writes));

    keep(false);
    running(large);
  }

  @Test
  void aGpuPinChoosesThePhysicalGpu() {
    var h100 = cluster.driver(B).gpus().getFirst().uuid();

    var pod =
        run(
            named("pinned")
                .container("main", GPU, 1, BUSY)
                .edit(
                    each ->
                        each.editMetadata().addToAnnotations(Names.GPU_PIN, h100).endMetadata()));

    assertThat(pod.sees()).isEqualTo(h100);
  }

  private void keep(boolean keep) {
    var patch = "[{\"op\":\"replace\",\"path\":\"/spec/slots/0/keep\",\"value\":" + keep + "}]";
    cluster
        .kubectl("patch", "gpu", gpus().getFirst().name(), "--type=json", "--patch=" + patch)
        .orThrow();
  }
}

package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.named;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.Reason;
import io.migslot.e2e.cluster.Fleet;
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
    assertThat(cluster.fabric().log()).isEmpty();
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
}

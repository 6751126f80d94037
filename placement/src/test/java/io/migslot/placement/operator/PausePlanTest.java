package io.migslot.placement.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.migslot.core.Reason;
import io.migslot.core.crd.Bus;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuStatus;
import io.migslot.core.crd.Slot;
import io.migslot.core.geometry.Catalogue;
import io.migslot.placement.state.Monitors;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PausePlanTest {
  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);

  @Test
  void aPauseThatDoesNotHelpEndsAndIsNotRepeatedForAnHour() {
    var plan = plan(true);
    var gpus = List.of(pending(true));
    var end = Instant.EPOCH.plus(PausePlan.LONGEST);
    var again = end.plus(Duration.ofHours(1));

    assertThat(
            Stream.of(Instant.EPOCH, end.minusMillis(1), end, again.minusMillis(1), again)
                .map(time -> plan.nodes(gpus, now.updateAndGet(_ -> time)).size()))
        .containsExactly(1, 1, 0, 0, 1);
  }

  @Test
  void nothingIsPausedIfThatIsTurnedOffOrNoPodWaitsForTheGpu() {
    assertThat(plan(false).nodes(List.of(pending(true)), now.get())).isEmpty();
    assertThat(plan(true).nodes(List.of(pending(false)), now.get())).isEmpty();
  }

  private PausePlan plan(boolean allowed) {
    var node =
        new NodeBuilder()
            .withNewMetadata()
            .addToLabels("nvidia.com/gpu.deploy.dcgm", "true")
            .endMetadata()
            .build();
    return new PausePlan(new Monitors(allowed, _ -> Optional.of(node), now::get));
  }

  private static Gpu pending(boolean held) {
    var slot =
        Slot.of("s", "1g.5gb", 0)
            .withHolder(held ? new Slot.Holder("u", "ns", "p", "r", "b", null) : null);
    return Gpu.of("GPU-a", "n")
        .withSlots(List.of(slot))
        .withStatus(
            new GpuStatus(
                1,
                Catalogue.models().getFirst(),
                null,
                Bus.at("0000:01:00.0"),
                GpuStatus.MigMode.PENDING,
                List.of(),
                List.of(),
                GpuStatus.Fault.of(Reason.MODE_PENDING, "held"),
                null));
  }
}

package io.migslot.executor.nvml;

import static io.migslot.e2e.driver.SimGpu.Presence.IN_SERVICE;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.driver.SimGpu;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** An idle GPU in persistence mode, beside a busy one. Only the idle one may get a write. */
abstract class BesideABusyGpu extends OnSimulatedNode {
  static final String ADDRESS = "0000:c0:00.0";
  static final String DRAIN = "nvmlDeviceModifyDrainState";

  private final List<SimGpu> bystanders = new ArrayList<>();

  @BeforeEach
  void fitTheNode() throws IOException {
    plugWithMig(A100, OTHER);
    workload(sim.cut(OTHER, "3g.20gb", 0));
    bystanders.add(sim.gpu(OTHER));
    sim.plug(A100, GPU, "");
    sim.persistence(GPU, true);
  }

  @AfterEach
  void noOtherGpuWasTouched() {
    assertThat(sim.log()).allMatch(line -> line.startsWith(GPU));
    assertThat(sim.gpus()).containsAll(bystanders);
  }

  void assertAsItWas() {
    assertThat(sim.gpu(GPU).presence()).isEqualTo(IN_SERVICE);
    assertThat(sim.gpu(GPU).persistent()).isTrue();
  }
}

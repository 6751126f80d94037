package io.migslot.executor.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class PlanTest {
  private static final String MOUNTS = "/var/run/nvidia-container-devices";

  @Test
  void aRuntimeInCdiModeIsGivenTheNamesInOurSpec() {
    var devices = List.of("MIG-b", "MIG-a");

    assertThat(new Plan(Strategy.ENVVAR, true, false, "").parcel(devices))
        .isEqualTo(new Parcel("migslot.io/gpu=MIG-b,migslot.io/gpu=MIG-a", List.of(), List.of()));
    assertThat(new Plan(Strategy.VOLUME_MOUNTS, true, false, "").parcel(devices).nullMounts())
        .containsExactly(
            MOUNTS + "/cdi/migslot.io/gpu/MIG-b", MOUNTS + "/cdi/migslot.io/gpu/MIG-a");
  }
}

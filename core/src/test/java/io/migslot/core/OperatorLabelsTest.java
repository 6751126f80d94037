package io.migslot.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorLabelsTest {
  private static final String DCGM = "nvidia.com/gpu.deploy.dcgm";

  @ParameterizedTest
  @CsvSource({
    "true, paused-for-migslot,",
    "false,,",
    "paused-for-driver-upgrade,,",
    "paused-for-mig-change,,",
    "paused-for-migslot,, true",
    "paused-for-migslot_paused-for-driver-upgrade,, paused-for-driver-upgrade"
  })
  void onlyARunningMonitorIsPausedAndOnlyOurPauseIsUndone(
      String value, String paused, String restored) {
    var labels = Map.of(DCGM, value, "nvidia.com/gpu.deploy.driver", "true");

    assertThat(OperatorLabels.toPause(labels))
        .isEqualTo(paused == null ? Map.of() : Map.of(DCGM, paused));
    assertThat(OperatorLabels.toRestore(labels))
        .isEqualTo(restored == null ? Map.of() : Map.of(DCGM, restored));
  }

  @ParameterizedTest
  @CsvSource({
    ",, 0",
    "false, false, 0",
    "false,, 1",
    "true, false, 1",
    "true, true, 2",
    "paused-for-mig-change, false, 1"
  })
  void bothOwnersMustBeExactlyFalse(String plugin, String manager, int left) {
    var labels = new HashMap<String, String>();
    if (plugin != null) labels.put("nvidia.com/gpu.deploy.device-plugin", plugin);
    if (manager != null) labels.put("nvidia.com/gpu.deploy.mig-manager", manager);

    assertThat(OperatorLabels.owners(labels)).hasSize(left);
  }
}

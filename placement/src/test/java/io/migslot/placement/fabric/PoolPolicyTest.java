package io.migslot.placement.fabric;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolPolicyTest {
  @ParameterizedTest(name = "{4}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0 | NVIDIA-A30 | 1  | 0  | max-gpus-per-node must be at least 1
      1 | A30        | 1  | 0  | which is not in the catalogue; use one of
      1 | NVIDIA-A30 | -1 | 0  | cool-down must not be negative
      1 | NVIDIA-A30 | 1  | -1 | spare-gpus must be 0 or more
      """)
  void aBadSettingIsNamed(int most, String model, int seconds, int spares, String message) {
    assertThatThrownBy(
            () ->
                new Stock(
                    FabricModels.BUILT_IN,
                    new PoolPolicy(most, List.of(model), Duration.ofSeconds(seconds), spares),
                    null))
        .hasMessageContainingAll("migslot.fabric.", message);
  }
}

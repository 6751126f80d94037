package io.migslot.executor.nvml;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileNamesTest {
  @ParameterizedTest(name = "{0}: {5}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                  | enum | slices | MiB   | total  | name
          A100 40 GB              | 0    | 1      | 4864  | 40960  | 1g.5gb
          A100 40 GB              | 2    | 3      | 19968 | 40960  | 3g.20gb
          H100 rounds up to 80    | 2    | 3      | 40448 | 81559  | 3g.40gb
          B200 rounds 22.5 up     | 0    | 1      | 20992 | 183359 | 1g.23gb
          GB200 rounds 46.5 up    | 9    | 1      | 46592 | 189471 | 1g.47gb
          exactly an eighth       | 0    | 1      | 5120  | 40960  | 1g.5gb
          just over an eighth     | 9    | 1      | 5121  | 40960  | 1g.10gb
          media engines           | 8    | 2      | 11968 | 24576  | 2g.12gb+me
          graphics                | 12   | 4      | 97280 | 97887  | 4g.96gb+gfx
          no media engines        | 13   | 1      | 24192 | 97887  | 1g.24gb-me
          all media engines       | 16   | 2      | 48512 | 97887  | 2g.48gb+me.all
          an enum we do not know  | 21   | 1      | 4864  | 40960  | 1g.5gb+unknown21
          """)
  void spellsProfilesAsNvidiaDoes(
      String description, int kind, int slices, long memoryMiB, long totalMiB, String name) {
    assertThat(ProfileNames.of(kind, slices, memoryMiB, totalMiB)).isEqualTo(name);
  }
}

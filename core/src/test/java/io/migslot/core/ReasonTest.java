package io.migslot.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReasonTest {
  @ParameterizedTest
  @EnumSource
  void everyReasonHasARowInTheTroubleshootingPage(Reason reason) {
    assertThat(Path.of("../docs/troubleshooting.md"))
        .content()
        .contains("\n| `" + reason.code() + "` |");
  }
}

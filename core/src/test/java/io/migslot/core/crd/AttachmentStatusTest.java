package io.migslot.core.crd;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

class AttachmentStatusTest {
  private static final Path PAGE = Path.of("../docs/fabric.md");

  @ParameterizedTest
  @EnumSource
  void everyReasonIsDocumented(AttachmentReason reason) {
    assertThat(PAGE).content().contains("`" + reason.code() + "`");
  }

  @ParameterizedTest
  @EnumSource
  void everyPhaseIsDocumentedAsTheApiSpellsIt(AttachmentStatus.Phase phase) {
    assertThat(JsonMapper.shared().writeValueAsString(phase)).isEqualTo('"' + phase.code() + '"');
    assertThat(PAGE).content().contains("| `" + phase.code() + "` |");
  }

  @Test
  void aCoolDownRunsFromTheFirstMomentOfThePhase() {
    var idle =
        AttachmentStatus.of(AttachmentStatus.Phase.ATTACHED)
            .in(AttachmentStatus.Phase.IDLE, Instant.EPOCH)
            .in(AttachmentStatus.Phase.IDLE, Instant.EPOCH.plusSeconds(59));

    assertThat(idle.lasted(Duration.ofMinutes(1), Instant.EPOCH.plusMillis(59_999))).isFalse();
    assertThat(idle.lasted(Duration.ofMinutes(1), Instant.EPOCH.plusSeconds(60))).isTrue();
  }
}

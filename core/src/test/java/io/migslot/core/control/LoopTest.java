package io.migslot.core.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LoopTest {
  private static final Duration NEVER = Duration.ofDays(1);

  @Test
  void aSignalDuringAPassCausesAnother() throws InterruptedException {
    var signal = new Signal();
    var passes = new CountDownLatch(2);
    Loop.Pass pass =
        () -> {
          passes.countDown();
          if (passes.getCount() == 1) signal.raise();
          return NEVER;
        };

    try (var _ = Loop.start("test", signal, pass)) {
      assertThat(passes.await(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  @Test
  void aFailedPassIsRetriedWithNoSignal() throws InterruptedException {
    var passes = new CountDownLatch(3);
    Loop.Pass pass =
        () -> {
          passes.countDown();
          throw new IllegalStateException("planted");
        };

    try (var _ = Loop.start("test", new Signal(), pass)) {
      assertThat(passes.await(1, TimeUnit.MINUTES)).isTrue();
    }
  }
}

package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.liqid.LiqidFabric;
import io.migslot.placement.fabric.liqid.LiqidSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** The shipped client, a relay, and a Director with one spare that machines a and b can reach. */
@Timeout(120)
abstract class LiqidRig {
  static final Card CARD = new Card("a100-40gb", "20f1", "GPU-1", "1320001");
  static final Duration AMPLE = Duration.ofSeconds(60);

  /** Only for a wait that must run out. */
  static final Duration BRIEF = Duration.ofMillis(500);

  static final String OPEN = "POST fabric/edit";
  static final String STAGE = "POST relate/gpu";
  static final String COMMIT = "POST fabric/reprogram";
  static final String CANCEL = "POST fabric/edit/cancel";

  /** A journal that outlives the client, with a hook that runs in place of each write. */
  static final class MemoryJournal implements Fabric.Journal {
    interface Hook {
      void write(boolean value, Runnable store);
    }

    static final Hook PLAIN = (_, store) -> store.run();

    volatile boolean open;
    volatile Hook hook = PLAIN;

    @Override
    public @Nullable String edit() {
      return open ? "machine" : null;
    }

    @Override
    public void edit(@Nullable String note) {
      boolean value = note != null;
      hook.write(value, () -> open = value);
    }
  }

  final List<String> plugged = new CopyOnWriteArrayList<>();
  final MemoryJournal journal = new MemoryJournal();
  SimLiqid sim;
  Relay relay;
  Fabric fabric;
  String gpu;

  @BeforeEach
  void start() throws IOException {
    sim = SimLiqid.start(0, new RecordingHosts(plugged, new CopyOnWriteArrayList<>()));
    sim.addMachine("a");
    sim.addMachine("b");
    sim.addMachineInOtherGroup("far");
    gpu = sim.addSpare(CARD);
    relay = new Relay(sim.url());
    restart();
  }

  @AfterEach
  void stop() {
    relay.close();
    sim.close();
  }

  /** A new client, which knows only the journal. */
  void restart() {
    restart(AMPLE, AMPLE);
  }

  void restart(Duration requestTimeout, Duration commitTimeout) {
    fabric =
        new LiqidFabric(
            new LiqidSettings(relay.url(), 7, null, requestTimeout, commitTimeout, Duration.ZERO));
  }

  void attach() {
    fabric.attach(new Fabric.Change(gpu, "a", null), journal);
  }

  FabricException attachFails(Kind kind) {
    return fails(kind, this::attach);
  }

  static FabricException fails(Kind kind, Runnable action) {
    var failure = assertThrows(FabricException.class, action::run);
    assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind);
    assertThat(failure.getMessage()).hasSizeLessThanOrEqualTo(500).hasLineCount(1);
    return failure;
  }

  /** One attach, nothing left open, and one more pass writes nothing. */
  void assertAttachedOnce() {
    var log = sim.log();
    assertThat(plugged).as("%s", log).containsExactly("a GPU-1");
    assertThat(sim.attaches()).isEqualTo(1);
    assertNothingOpen();
    attach();
    assertThat(sim.log()).isEqualTo(log);
  }

  void assertNothingOpen() {
    assertThat(sim.editOpen()).as("edit open after %s", sim.log()).isFalse();
    assertThat(journal.open).as("journal set after %s", sim.log()).isFalse();
  }
}

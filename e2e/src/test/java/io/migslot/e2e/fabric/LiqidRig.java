package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.liqid.LiqidFabric;
import io.migslot.placement.fabric.liqid.LiqidSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** The shipped client, a relay, and a Director with one spare that machines a and b can reach. */
@Timeout(120)
abstract class LiqidRig {
  static final Card CARD = new Card("a100-40gb", "20f1", "GPU-1", "1320001");
  static final Duration AMPLE = Duration.ofSeconds(60);

  /** Only for a wait that must run out. */
  static final String BRIEF = "500ms";

  static final String OPEN = "POST fabric/edit";
  static final String STAGE = "POST relate/gpu";
  static final String COMMIT = "POST fabric/reprogram";
  static final String CANCEL = "POST fabric/edit/cancel";

  /** A Director also has calls that erase, reset and power off. */
  private static final String HARMLESS =
      "GET .*|POST (fabric/(edit|edit/cancel|reprogram)|pool/(edit|done|cancel))"
          + "|(POST|DELETE) (relate/gpu|predevice/gpu|digest/[^/]+)";

  /** What a test asks of the client, for machine a. */
  enum Trip {
    ATTACH(true, null),
    DETACH(false, null),
    BORROW_AND_ATTACH(true, "system"),
    DETACH_AND_RETURN(false, "system");

    final boolean attaches;
    final String pool;

    Trip(boolean attaches, String pool) {
      this.attaches = attaches;
      this.pool = pool;
    }
  }

  /** A journal that outlives the client, with a hook that runs in place of each write. */
  static final class MemoryJournal implements Fabric.Journal {
    interface Hook {
      void write(String note, Runnable store);
    }

    static final Hook PLAIN = (_, store) -> store.run();

    volatile String note;
    volatile Hook hook = PLAIN;

    @Override
    public @Nullable String edit() {
      return note;
    }

    @Override
    public void edit(@Nullable String next) {
      hook.write(next, () -> note = next);
    }
  }

  final List<String> plugged = new CopyOnWriteArrayList<>();
  final List<String> unplugged = new CopyOnWriteArrayList<>();
  final MemoryJournal journal = new MemoryJournal();
  private final Map<String, String> settings = new HashMap<>();
  private final List<LiqidFabric> clients = new ArrayList<>();
  SimLiqid sim;
  Relay relay;
  LiqidFabric fabric;
  String gpu;
  Trip trip;

  @BeforeEach
  void start() throws IOException {
    sim = SimLiqid.start(0, new RecordingHosts(plugged, unplugged));
    sim.addMachine("a");
    sim.addMachine("b");
    sim.addMachineInOtherGroup("far");
    relay = new Relay(sim.url());
    restart("url=" + relay.url(), "fabric-id=7");
    prepare(Trip.ATTACH);
  }

  @AfterEach
  void stop() {
    relay.heal();
    clients.forEach(LiqidFabric::close);
    relay.close();
    sim.close();
    assertThat(relay.calls).extracting(call -> call.name).allMatch(name -> name.matches(HARMLESS));
  }

  /** Starts afresh with one GPU, where this trip begins. It resets the simulator's switches. */
  void prepare(Trip next) {
    trip = next;
    sim.clear();
    gpu = trip == Trip.BORROW_AND_ATTACH ? sim.addToSystemPool(CARD) : sim.addSpare(CARD);
    if (!trip.attaches) sim.attachAsAdministrator(gpu, "a");
    plugged.clear();
    unplugged.clear();
    if (trip.pool != null) restart("system-pool=true");
  }

  /** A new client, which knows only the journal. Each change is name=value, and stays. */
  void restart(String... changes) {
    for (var change : changes) {
      var parts = change.split("=", 2);
      settings.put("liqid." + parts[0], parts[1]);
    }
    var binder = new Binder(new MapConfigurationPropertySource(settings));
    fabric = new LiqidFabric(binder.bindOrCreate("liqid", LiqidSettings.class));
    clients.add(fabric);
  }

  Change change() {
    return new Change(gpu, "a", trip.pool);
  }

  void go() {
    if (trip.attaches) fabric.attach(change(), journal);
    else fabric.detach(change(), journal);
  }

  void settle() {
    fabric.settle(change(), journal);
  }

  FabricException goFails(Kind kind) {
    return fails(kind, this::go);
  }

  static FabricException fails(Kind kind, Runnable action) {
    var failure = assertThrows(FabricException.class, action::run);
    assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind);
    assertThat(failure.getMessage()).hasSizeLessThanOrEqualTo(500).hasLineCount(1);
    return failure;
  }

  static CompletableFuture<Void> inBackground(Runnable work) {
    return CompletableFuture.runAsync(work, Thread::startVirtualThread);
  }

  /** From the gate on, the old client reaches neither the Director nor the journal. */
  void crashAt(Gate gate) throws Exception {
    var dying = inBackground(() -> goFails(Kind.UNAVAILABLE));
    gate.awaitCaller(AMPLE);
    cutOff();
    gate.drop();
    dying.get();
    revive();
  }

  void cutOff() {
    relay.rule = _ -> {};
    journal.hook =
        (_, _) -> {
          throw new IllegalStateException("the process is dead");
        };
  }

  void revive() {
    relay.heal();
    journal.hook = MemoryJournal.PLAIN;
    restart();
  }

  /** The trip was made once, nothing is left open, and one more pass writes nothing. */
  void assertDoneOnce() {
    var log = sim.log();
    assertThat(trip.attaches ? plugged : unplugged).as("%s", log).containsExactly("a GPU-1");
    assertThat(trip.attaches ? unplugged : plugged).isEmpty();
    assertThat(trip.attaches ? sim.attaches() : sim.detaches()).isOne();
    assertThat(sim.inSystemPool(gpu)).isEqualTo(trip == Trip.DETACH_AND_RETURN);
    assertThat(sim.administratorEditCancelled()).isFalse();
    assertNothingOpen();
    go();
    assertThat(sim.log()).isEqualTo(log);
  }

  void assertNothingOpen() {
    assertThat(sim.editOpen()).as("edit open after %s", sim.log()).isFalse();
    assertThat(journal.note).as("journal after %s", sim.log()).isNull();
  }
}

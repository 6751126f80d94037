package io.migslot.e2e.fabric.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.net.httpserver.HttpsConfigurator;
import io.migslot.e2e.fabric.Card;
import io.migslot.e2e.fabric.Hosts;
import io.migslot.e2e.fabric.SimFabric;
import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A shipped client, a tap, and a simulator with one spare that machines a and b can reach. */
@Timeout(120)
public abstract class FabricRig<S extends SimFabric> {
  protected static final Card CARD = new Card("a100-40gb", "20f1", "GPU-1", "1320001");
  protected static final String USER = "operator7";
  protected static final String PASSWORD = "first-pässword";
  protected static final Duration AMPLE = Duration.ofSeconds(60);

  /** Only for a wait that must run out. */
  protected static final Duration BRIEF = Duration.ofMillis(200);

  /** The settings that every back end has. The CA file may be null. */
  public record Connection(
      URI url, String credentialsDir, String caFile, Duration request, Duration commit) {}

  /** What the hosts saw: {@code +a} for a plug and {@code -a} for an unplug. */
  protected final List<String> plugs = new CopyOnWriteArrayList<>();

  protected final MemoryJournal journal = new MemoryJournal();
  @TempDir protected Path secret;
  protected S sim;
  protected Tap tap;
  protected Fabric fabric;
  protected String gpu;

  private final List<AutoCloseable> opened = new ArrayList<>();

  /** Plain HTTP if the configurator is null. */
  protected abstract S simulator(Hosts hosts, HttpsConfigurator tls);

  protected abstract Fabric client(Connection connection);

  @BeforeEach
  final void start() throws IOException {
    startSimulator(null);
    tap = anotherTap();
    writeSecret(PASSWORD);
    restart(AMPLE, AMPLE);
  }

  @AfterEach
  final void stop() throws Exception {
    tap.heal();
    for (var each : opened.reversed()) each.close();
  }

  protected final void startSimulator(HttpsConfigurator tls) {
    var hosts =
        new Hosts() {
          @Override
          public void plug(String machine, Card card) {
            plugs.add("+" + machine);
          }

          @Override
          public void unplug(String machine, Card card) {
            plugs.add("-" + machine);
          }
        };
    sim = simulator(hosts, tls);
    opened.add(sim);
    sim.addMachine("a");
    sim.addMachine("b");
    sim.requireBasic(USER, PASSWORD);
    gpu = sim.addSpare(CARD);
  }

  protected final Tap anotherTap() throws IOException {
    var another = new Tap(sim.url());
    opened.add(another);
    return another;
  }

  protected final void writeSecret(String password) throws IOException {
    Files.writeString(secret.resolve("username"), USER);
    Files.writeString(secret.resolve("password"), password + "\n");
  }

  /** A new client, which knows only the journal. The old one gets no chance to clean up. */
  protected final void restart(Duration request, Duration commit) {
    use(client(new Connection(tap.url(), secret.toString(), null, request, commit)));
  }

  protected final void use(Fabric client) {
    fabric = client;
    if (client instanceof AutoCloseable closeable) opened.add(closeable);
  }

  protected final Change change(String machine) {
    return new Change(gpu, machine, null);
  }

  protected final void attach() {
    fabric.attach(change("a"), journal);
  }

  protected final void detach() {
    fabric.detach(change("a"), journal);
  }

  protected final void settle() {
    fabric.settle(change("a"), journal);
  }

  protected final Device device() {
    return fabric.inventory().stream().filter(d -> d.id().equals(gpu)).findFirst().orElseThrow();
  }

  protected static FabricException fails(Kind kind, Runnable action) {
    var failure = assertThrows(FabricException.class, action::run);
    assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind);
    assertThat(failure.getMessage()).hasSizeLessThanOrEqualTo(500).hasLineCount(1);
    return failure;
  }

  /** The hosts saw just this, and the journal is clear. */
  protected final void assertSettled(String... expected) {
    assertThat(plugs).as("after %s", sim.log()).containsExactly(expected);
    assertThat(journal.edit()).as("the journal after %s", sim.log()).isNull();
  }
}
